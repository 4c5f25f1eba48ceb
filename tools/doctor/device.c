// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a program sees of an adapter through libibverbs. */

#include <arpa/inet.h>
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

static struct gid describe_gid(const struct ibv_gid_entry *entry)
{
	char address[INET6_ADDRSTRLEN];
	enum gid_kind kind;
	struct in6_addr ip;

	memcpy(&ip, entry->gid.raw, sizeof(ip));
	if (IN6_IS_ADDR_V4MAPPED(&ip)) {
		kind = GID_IPV4;
		inet_ntop(AF_INET, entry->gid.raw + IPV4_IN_GID, address, sizeof(address));
	} else {
		kind = IN6_IS_ADDR_LINKLOCAL(&ip) ? GID_LINK_LOCAL : GID_IPV6;
		inet_ntop(AF_INET6, &ip, address, sizeof(address));
	}
	return (struct gid){
		.kind = kind,
		.index = entry->gid_index,
		.roce_version = entry->gid_type == IBV_GID_TYPE_ROCE_V2 ? 2 : 1,
		.address = text("%s", address),
	};
}

static void choose_gid(struct gid *best, struct ibv_context *context)
{
	struct ibv_gid_entry entries[MAX_GIDS];
	ssize_t count = ibv_query_gid_table(context, entries, MAX_GIDS, 0);

	for (ssize_t i = 0; i < count; i++) {
		struct gid gid = describe_gid(&entries[i]);

		if (gid.kind > best->kind)
			*best = gid;
	}
}

/* Its index, or -1. */
int device_find_gid(const char *name, const union ibv_gid *gid)
{
	struct ibv_context *context = device_open(name);
	struct ibv_gid_entry entries[MAX_GIDS];
	ssize_t count;

	if (!context)
		return -1;
	count = ibv_query_gid_table(context, entries, MAX_GIDS, 0);
	ibv_close_device(context);

	for (ssize_t i = 0; i < count; i++)
		if (!memcmp(&entries[i].gid, gid, sizeof(*gid)))
			return entries[i].gid_index;
	return -1;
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
	holders_find(adapter, ibv_get_device_index(context->device));
	ibv_close_device(context);
}

int mtu_bytes(enum ibv_mtu mtu)
{
	return mtu >= IBV_MTU_256 && mtu <= IBV_MTU_4096 ? 256 << (mtu - IBV_MTU_256) : 0;
}
