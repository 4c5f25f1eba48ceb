// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Registers the provider with libibverbs, and decides whether it takes a device. */

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "provider.h"

#include <pvrdma/abi.h>

static bool pvrdma_ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(string + length - suffix_length, suffix);
}

/*
 * Releases have moved the ops table without changing the private ABI's number, after which
 * libibverbs would call the wrong functions. Only its file name tells which release it is.
 */
static bool pvrdma_library_matches(void)
{
	char path[PATH_MAX] = "an unknown libibverbs";
	Dl_info library;

	if (dladdr(verbs_set_ops, &library) && realpath(library.dli_fname, path) &&
	    pvrdma_ends_with(path, "." PACKAGE_VERSION))
		return true;

	fprintf(stderr, "libpvrdma: built for rdma-core %s and not used with %s; rebuild it\n",
		PACKAGE_VERSION, path);
	return false;
}

static bool pvrdma_match_device(struct verbs_sysfs_dev *sysfs_dev)
{
	return sysfs_dev->match && pvrdma_library_matches();
}

static struct verbs_device *pvrdma_alloc_device(struct verbs_sysfs_dev *sysfs_dev)
{
	return calloc(1, sizeof(struct verbs_device));
}

static void pvrdma_uninit_device(struct verbs_device *device)
{
	free(device);
}

static const struct verbs_match_ent pvrdma_match_table[] = {
	VERBS_DRIVER_ID(RDMA_DRIVER_VMW_PVRDMA),
	/* The driver's id comes by netlink, which a container may lack. */
	VERBS_PCI_MATCH(0x15ad, 0x0820, NULL),
	{},
};

static const struct verbs_device_ops pvrdma_device_ops = {
	.name = "pvrdma",
	.match_min_abi_version = PVRDMA_UVERBS_ABI_VERSION,
	.match_max_abi_version = PVRDMA_UVERBS_ABI_VERSION,
	.match_table = pvrdma_match_table,
	.match_device = pvrdma_match_device,
	.alloc_device = pvrdma_alloc_device,
	.uninit_device = pvrdma_uninit_device,
	.alloc_context = pvrdma_alloc_context,
};
PROVIDER_DRIVER(pvrdma, pvrdma_device_ops);
