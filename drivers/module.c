// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Registers a PCI driver for each of the adapter's two functions. */

#include <linux/module.h>

#include "net/driver.h"
#include "rdma/driver.h"

static int __init pvrdma_init(void)
{
	int err;

	err = pvrdma_net_register();
	if (err)
		return err;

	err = pvrdma_rdma_register();
	if (err)
		pvrdma_net_unregister();
	return err;
}

static void __exit pvrdma_exit(void)
{
	pvrdma_rdma_unregister();
	pvrdma_net_unregister();
}

module_init(pvrdma_init);
module_exit(pvrdma_exit);

MODULE_DESCRIPTION("Ethernet and RDMA driver for VMware's paravirtual RDMA adapter");
MODULE_LICENSE("Dual BSD/GPL");
MODULE_VERSION(PVRDMA_MODULE_VERSION);
