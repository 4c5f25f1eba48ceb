// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Replaces the Ethernet driver on a kernel whose page pool cannot safely recycle fragments; Kbuild
 * makes that choice. Stock vmxnet3 then drives function 0. The parameter "ethernet" still exists,
 * so that the same module options work on every kernel.
 */

#include <linux/module.h>

#include "net/driver.h"

static bool ethernet;
module_param(ethernet, bool, 0444);
MODULE_PARM_DESC(ethernet, "No effect: on this kernel vmxnet3 drives the Ethernet function");

int pvrdma_net_register(void)
{
	if (ethernet)
		pr_info(KBUILD_MODNAME ": ignoring ethernet=1, which this kernel cannot support\n");
	ethernet = false;
	return 0;
}

void pvrdma_net_unregister(void)
{
}
