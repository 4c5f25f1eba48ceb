// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Registers the provider with libibverbs, and tells it which devices the provider serves. */

#include "provider.h"

#include <pvrdma/abi.h>

static struct verbs_device *pvrdma_alloc_device(struct verbs_sysfs_dev *sysfs_dev)
{
	return calloc(1, sizeof(struct verbs_device));
}

static void pvrdma_uninit_device(struct verbs_device *device)
{
	free(device);
}

static const struct verbs_match_ent pvrdma_match_table[] = {
	{ .kind = VERBS_MATCH_DRIVER_ID, .u.driver_id = RDMA_DRIVER_VMW_PVRDMA },
	/* libibverbs gets the driver's ID by netlink, which a container may lack. */
	{ .kind = VERBS_MATCH_PCI, .vendor = 0x15ad, .device = 0x0820 },
	{},
};

const struct verbs_device_ops verbs_provider_pvrdma = {
	.name = "pvrdma",
	.match_min_abi_version = PVRDMA_UVERBS_ABI_VERSION,
	.match_max_abi_version = PVRDMA_UVERBS_ABI_VERSION,
	.match_table = pvrdma_match_table,
	.alloc_device = pvrdma_alloc_device,
	.uninit_device = pvrdma_uninit_device,
	.alloc_context = pvrdma_alloc_context,
};

__attribute__((constructor)) static void pvrdma_register(void)
{
	pvrdma_verbs_register(&verbs_provider_pvrdma);
}
