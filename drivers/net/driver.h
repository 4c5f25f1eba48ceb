/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The Ethernet function's entry points. */
#ifndef PVRDMA_NET_DRIVER_H
#define PVRDMA_NET_DRIVER_H

int pvrdma_net_register(void);
void pvrdma_net_unregister(void);

#endif
