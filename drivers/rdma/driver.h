/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the module's entry points need of the PCI driver for the RDMA function. */
#ifndef PVRDMA_RDMA_DRIVER_H
#define PVRDMA_RDMA_DRIVER_H

/**
 * pvrdma_rdma_register() - register the PCI driver for the RDMA function
 *
 * Context: Process context, when the module is loaded.
 * Return: 0, or a negative errno from the PCI core.
 */
int pvrdma_rdma_register(void);

/**
 * pvrdma_rdma_unregister() - unregister the PCI driver, and so remove every RDMA device
 *
 * This does not wait for applications to close their user contexts.
 *
 * Context: Process context, when the module is unloaded.
 */
void pvrdma_rdma_unregister(void);

#endif
