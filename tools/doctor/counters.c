// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The driver's counters. */

#include <glob.h>
#include <stdlib.h>

#include "nldev.h"

static void read_from_sysfs(struct adapter *adapter, const char *device_dir)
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

static int take_counters(struct nl_msg *message, void *data)
{
	struct nlattr *entry, *table;
	struct adapter *adapter = data;
	int left;

	table = nlmsg_find_attr(nlmsg_hdr(message), 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!table)
		return NL_OK;
	nla_for_each_nested(entry, table, left) {
		struct nlattr *name, *value;

		name = nldev_member(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
		value = nldev_member(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
		if (name && value)
			*APPEND(adapter->counters) = (struct counter){
				text("%s", nla_get_string(name)), nla_get_u64(value)
			};
	}
	return NL_OK;
}

/* Only the sysfs of the device's own network namespace has them. Netlink serves the others. */
void counters_read(struct adapter *adapter, const char *device_dir)
{
	read_from_sysfs(adapter, device_dir);
	if (!adapter->counters.count && adapter->device_index != NLDEV_NO_DEVICE)
		nldev_ask_port(RDMA_NLDEV_CMD_STAT_GET, adapter->device_index, take_counters,
			       adapter);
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
