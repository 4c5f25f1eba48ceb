// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a program sees of an adapter through libibverbs. */

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "facts.h"

#define MAX_GIDS 256
#define IPV4_IN_GID 12

/* libibverbs tries several ways to open the node, and keeps only the last one's error. */
static int open_error(const struct ibv_device *device, int reported)
{
	if (access(text("/dev/infiniband/%s", device->dev_name), R_OK | W_OK))
		return errno;
	return reported ?: EIO;
}

/* Sets errno to 0 if no provider lists the device. */
struct ibv_context *device_open(const char *name)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;
	int error = 0;

	for (struct ibv_device **device = devices; device && *device; device++) {
		if (equal(ibv_get_device_name(*device), name)) {
			context = ibv_open_device(*device);
			error = context ? 0 : open_error(*device, errno);
		}
	}
	if (devices)
		ibv_free_device_list(devices);
	errno = error;
	return context;
}

static struct gid describe_gid(struct ibv_context *context, int index, const union ibv_gid *gid)
{
	const char *type = read_line(context->device->ibdev_path,
				     text("ports/%d/gid_attrs/types/%d", PORT_NUMBER, index));
	char address[INET6_ADDRSTRLEN];
	enum gid_kind kind;
	struct in6_addr ip;

	memcpy(&ip, gid->raw, sizeof(ip));
	if (IN6_IS_ADDR_V4MAPPED(&ip)) {
		kind = GID_IPV4;
		inet_ntop(AF_INET, gid->raw + IPV4_IN_GID, address, sizeof(address));
	} else {
		kind = IN6_IS_ADDR_LINKLOCAL(&ip) ? GID_LINK_LOCAL : GID_IPV6;
		inet_ntop(AF_INET6, &ip, address, sizeof(address));
	}
	return (struct gid){
		.kind = kind,
		.index = index,
		.roce_version = equal(type, "RoCE v2") ? 2 : 1,
		.address = text("%s", address),
	};
}

/*
 * The index of the first GID in use from this one on, or -1.
 * ibv_query_gid_table() would keep the doctor from running before rdma-core 32.
 */
static int next_gid(struct ibv_context *context, int index, union ibv_gid *gid)
{
	for (; index < MAX_GIDS; index++)
		if (!ibv_query_gid(context, PORT_NUMBER, index, gid) &&
		    (gid->global.subnet_prefix || gid->global.interface_id))
			return index;
	return -1;
}

static void choose_gid(struct gid *best, struct ibv_context *context)
{
	union ibv_gid raw;

	for (int i = 0; (i = next_gid(context, i, &raw)) >= 0; i++) {
		struct gid gid = describe_gid(context, i, &raw);

		if (gid.kind > best->kind)
			*best = gid;
	}
}

/* Its index, or -1. */
int device_find_gid(const char *name, const union ibv_gid *gid)
{
	struct ibv_context *context = device_open(name);
	union ibv_gid entry;
	int index = 0;

	if (!context)
		return -1;
	while ((index = next_gid(context, index, &entry)) >= 0 &&
	       memcmp(&entry, gid, sizeof(entry)))
		index++;
	ibv_close_device(context);
	return index;
}

/* The kernel's number for the device, or -1 with a libibverbs too old to give it. */
static int device_index(struct ibv_device *device)
{
	int (*get_index)(struct ibv_device *device) = dlsym(RTLD_DEFAULT, "ibv_get_device_index");

	return get_index ? get_index(device) : -1;
}

void device_examine(struct adapter *adapter)
{
	struct ibv_context *context = device_open(adapter->device);

	if (!context) {
		adapter->open_error = errno;
		return;
	}

	adapter->open_error = ibv_query_device(context, &adapter->limits) ?:
				      ibv_query_port(context, PORT_NUMBER, &adapter->port);
	adapter->opened = !adapter->open_error;
	provider_examine(&adapter->provider, context);
	choose_gid(&adapter->gid, context);
	holders_find(adapter, device_index(context->device));
	ibv_close_device(context);
}

int mtu_bytes(enum ibv_mtu mtu)
{
	return mtu >= IBV_MTU_256 && mtu <= IBV_MTU_4096 ? 256 << (mtu - IBV_MTU_256) : 0;
}
