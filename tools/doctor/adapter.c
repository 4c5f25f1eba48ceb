// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds the adapters, and reads what sysfs has on each. This needs no provider. */

#include <glob.h>
#include <string.h>

#include "nldev.h"

#define VENDOR_VMWARE 0x15ad
#define DEVICE_ETHERNET 0x07b0
#define DEVICE_RDMA 0x0820

static bool is_function(const char *dir, int device)
{
	return read_number(dir, "vendor") == VENDOR_VMWARE && read_number(dir, "device") == device;
}

static const char *sibling(const char *dir, int function)
{
	return text("%.*s%d", (int)strlen(dir) - 1, dir, function);
}

static struct function function_at(const char *dir)
{
	return (struct function){
		.address = last_part(text("%s", dir)),
		.driver = last_part(resolve(text("%s/driver", dir))),
	};
}

static void examine_adapter(struct adapter *adapter, const struct machine *machine,
			    const char *rdma_dir)
{
	const char *ethernet_dir = sibling(rdma_dir, 0);
	const char *device_dir = first_match(text("%s/infiniband/*", rdma_dir));

	*adapter = (struct adapter){
		.ethernet = function_at(ethernet_dir),
		.rdma = function_at(rdma_dir),
		.device = last_part(device_dir),
		.version = -1,
		.dma_bytes = -1,
		.connected_qps = -1,
	};
	netdevs_attach(adapter, machine, ethernet_dir);

	/* The sysfs that we see may be another network namespace's, with a device that ours lacks.
	 */
	if (device_dir && nldev_find_device(adapter->device, &adapter->device_index) &&
	    adapter->device_index == NLDEV_NO_DEVICE)
		adapter->device = NULL;
	if (!adapter->device)
		return;

	/* First, since opening the device takes memory and commands. */
	adapter->version = read_number(device_dir, "device_version");
	adapter->dma_bytes = read_number(device_dir, "dma_bytes");
	counters_read(adapter, device_dir);
	device_examine(adapter);
}

void adapters_find(struct machine *machine)
{
	glob_t functions;

	if (glob("/sys/bus/pci/devices/*", 0, NULL, &functions))
		return;
	for (size_t i = 0; i < functions.gl_pathc; i++) {
		const char *dir = functions.gl_pathv[i];

		if (is_function(dir, DEVICE_RDMA))
			examine_adapter(APPEND(machine->adapters), machine, dir);
		if (is_function(dir, DEVICE_ETHERNET) && !is_function(sibling(dir, 1), DEVICE_RDMA))
			machine->plain_nics++;
	}
	globfree(&functions);
}
