// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds the adapters, and reads what sysfs has on each. This needs no provider. */

#include <glob.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#include "facts.h"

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

static void examine_netdev(struct netdev *netdev, const char *dir)
{
	netdev->name = last_part(dir);
	netdev->mac = read_line(dir, "address");
	netdev->mtu = read_number(dir, "mtu");
	netdev->up = read_number(dir, "flags") & IFF_UP;
	netdev->carrier = read_number(dir, "carrier") == 1;
}

static void read_counters(struct adapter *adapter, const char *device_dir)
{
	const char *dir = text("%s/ports/%d/hw_counters", device_dir, PORT_NUMBER);
	glob_t files;

	if (glob(text("%s/*", dir), 0, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *name = text("%s", last_part(files.gl_pathv[i]));
		const char *value = read_line(dir, name);

		/* The core keeps a setting of its own among the counters. */
		if (value && !equal(name, "lifespan"))
			*APPEND(adapter->counters) = (struct counter){ name,
								       strtoull(value, NULL, 10) };
	}
	globfree(&files);
}

static const struct counter *find_counter(const struct adapter *adapter, const char *name)
{
	for (size_t i = 0; i < adapter->counters.count; i++)
		if (equal(adapter->counters.at[i].name, name))
			return &adapter->counters.at[i];
	return NULL;
}

uint64_t adapter_counter(const struct adapter *adapter, const char *name)
{
	const struct counter *counter = find_counter(adapter, name);

	return counter ? counter->value : 0;
}

bool adapter_has_backstop(const struct adapter *adapter)
{
	return find_counter(adapter, "backstop_ticks");
}

static void examine_adapter(struct adapter *adapter, const char *rdma_dir)
{
	const char *ethernet_dir = sibling(rdma_dir, 0);
	const char *netdev_dir = first_match(text("%s/net/*", ethernet_dir));
	const char *device_dir = first_match(text("%s/infiniband/*", rdma_dir));

	*adapter = (struct adapter){
		.ethernet = function_at(ethernet_dir),
		.rdma = function_at(rdma_dir),
		.device = last_part(device_dir),
		.version = -1,
		.dma_bytes = -1,
	};
	if (netdev_dir)
		examine_netdev(&adapter->netdev, netdev_dir);
	if (!device_dir)
		return;

	/* First, since opening the device takes memory and commands. */
	adapter->version = read_number(device_dir, "device_version");
	adapter->dma_bytes = read_number(device_dir, "dma_bytes");
	read_counters(adapter, device_dir);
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
			examine_adapter(APPEND(machine->adapters), dir);
		if (is_function(dir, DEVICE_ETHERNET) && !is_function(sibling(dir, 1), DEVICE_RDMA))
			machine->plain_nics++;
	}
	globfree(&functions);
}
