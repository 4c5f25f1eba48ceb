/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The hand-over gives function 0 to stock vmxnet3 when this driver cannot make it work, or is being
 * unloaded. The interface may be the only way to log in to the guest, so it must not be left
 * without a working driver.
 */
#ifndef PVRDMA_NET_HANDOVER_H
#define PVRDMA_NET_HANDOVER_H

#include <linux/pci.h>

int pvrdma_handover_init(void);
/* Waits for every hand-over that has been requested. */
void pvrdma_handover_exit(void);

/*
 * Request a hand-over of one function, or of every function that @driver has bound. Both calls only
 * queue a work item, so the caller may hold the RTNL or the device's lock. @reason is logged later,
 * so it must be a string constant.
 */
void pvrdma_handover_request(struct pci_dev *pdev, const char *reason);
void pvrdma_handover_request_all(struct pci_driver *driver);

/* While a hand-over is pending, our probe must decline the function so that vmxnet3 gets it. */
bool pvrdma_handover_is_pending(const struct pci_dev *pdev);

#endif
