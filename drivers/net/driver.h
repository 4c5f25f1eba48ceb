/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The Ethernet driver's entry points, which module.c calls. */
#ifndef PVRDMA_NET_DRIVER_H
#define PVRDMA_NET_DRIVER_H

/**
 * pvrdma_net_register() - register the PCI driver for function 0
 *
 * Registers nothing if the module parameter "ethernet" is 0, or if the module was built without the
 * Ethernet driver (see absent.c). Stock vmxnet3 then drives function 0.
 *
 * Context: Module initialisation. May sleep.
 * Return: 0, or a negative errno.
 */
int pvrdma_net_register(void);

/**
 * pvrdma_net_unregister() - undo pvrdma_net_register()
 *
 * Hands each function 0 that the driver has bound over to stock vmxnet3, so that the guest keeps
 * its network, and waits for those hand-overs to finish.
 *
 * Context: Module exit, or a failed module initialisation. May sleep.
 */
void pvrdma_net_unregister(void);

#endif
