/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The PCI driver for function 1. */
#ifndef PVRDMA_RDMA_DRIVER_H
#define PVRDMA_RDMA_DRIVER_H

int pvrdma_rdma_register(void);
void pvrdma_rdma_unregister(void);

#endif
