// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Stands in for the rest of this directory on a kernel that cannot carry it: see Kbuild. */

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
