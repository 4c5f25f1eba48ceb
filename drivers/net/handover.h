/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Gives function 0 to vmxnet3 when we cannot serve it, since it may be the guest's only login. */
#ifndef PVRDMA_NET_HANDOVER_H
#define PVRDMA_NET_HANDOVER_H

#include <linux/pci.h>

int pvrdma_handover_init(void);
/* Waits for every hand-over that has been requested. */
void pvrdma_handover_exit(void);

/* These only queue the work, so the caller may hold the RTNL or the device's lock. */
void pvrdma_handover_request(struct pci_dev *pdev, const char *reason);
void pvrdma_handover_request_all(struct pci_driver *driver);

/* While this holds, our probe must decline the function. */
bool pvrdma_handover_is_pending(const struct pci_dev *pdev);

#endif
