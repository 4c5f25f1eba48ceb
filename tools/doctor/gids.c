// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The GIDs that a program in this network namespace can use. A device has one table for all
 * namespaces, which does not say whose an entry is.
 */

#include <arpa/inet.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/param.h>

#include "facts.h"

#define MAX_GIDS 256
#define IPV4_IN_GID 12

union ibv_gid gid_of_address(int family, const void *address)
{
	union ibv_gid gid = { .raw = { [10] = 0xff, [11] = 0xff } };
	size_t start = family == AF_INET ? IPV4_IN_GID : 0;

	memcpy(gid.raw + start, address, sizeof(gid) - start);
	return gid;
}

enum gid_kind gid_kind_of(const union ibv_gid *gid)
{
	struct in6_addr ip;

	memcpy(&ip, gid->raw, sizeof(ip));
	if (IN6_IS_ADDR_UNSPECIFIED(&ip))
		return GID_NONE;
	if (IN6_IS_ADDR_V4MAPPED(&ip))
		return GID_IPV4;
	return IN6_IS_ADDR_LINKLOCAL(&ip) ? GID_LINK_LOCAL : GID_IPV6;
}

static const char *read_attribute(struct ibv_context *context, const char *name, int index)
{
	return read_line(context->device->ibdev_path,
			 text("ports/%d/gid_attrs/%s/%d", PORT_NUMBER, name, index));
}

/* Or 0 if unknown. Linking this call would keep the doctor from running before rdma-core 32. */
static int interface_index(struct ibv_context *context, int index)
{
	typeof(_ibv_query_gid_ex) *query = dlsym(RTLD_DEFAULT, "_ibv_query_gid_ex");
	struct ibv_gid_entry entry;

	if (!query || query(context, PORT_NUMBER, index, &entry, 0, sizeof(entry)))
		return 0;
	return entry.ndev_ifindex;
}

static bool has_address(const struct netdev *netdev, const union ibv_gid *gid)
{
	for (size_t i = 0; i < netdev->addresses.count; i++)
		if (!memcmp(&netdev->addresses.at[i], gid, sizeof(*gid)))
			return true;
	return false;
}

/* Names, indices and addresses all repeat across namespaces, so each of them must agree. */
static const struct netdev *find_owner(const struct adapter *adapter, struct ibv_context *context,
				       const struct gid *gid)
{
	const char *name = read_attribute(context, "ndevs", gid->index);
	int index = interface_index(context, gid->index);
	/* The port's default GID is made of the MAC, and need not be an address. */
	bool may_be_default = adapter->nic && gid->kind == GID_LINK_LOCAL;

	/* Without netlink only the adapter's own interface is known, and not its addresses. */
	if (!adapter->netdevs.count)
		return adapter->nic;

	for (size_t i = 0; i < adapter->netdevs.count; i++) {
		const struct netdev *netdev = adapter->netdevs.at[i];

		if (equal(name, netdev->name) && (!index || index == netdev->index) &&
		    (may_be_default || has_address(netdev, &gid->raw)))
			return netdev;
	}
	return NULL;
}

static const char *address_text(const struct gid *gid)
{
	char address[INET6_ADDRSTRLEN];

	if (gid->kind == GID_IPV4)
		inet_ntop(AF_INET, gid->raw.raw + IPV4_IN_GID, address, sizeof(address));
	else
		inet_ntop(AF_INET6, gid->raw.raw, address, sizeof(address));
	return text("%s", address);
}

/* An IPv4 address keeps its GID while its interface is down. */
static bool is_live(const struct gid *gid)
{
	return gid->kind > GID_LINK_LOCAL && gid->netdev->up && gid->netdev->carrier;
}

static bool is_better(const struct gid *gid, const struct gid *best)
{
	return is_live(gid) == is_live(best) ? gid->kind > best->kind : is_live(gid);
}

void gids_find(struct adapter *adapter, struct ibv_context *context)
{
	int length = MIN(adapter->port.gid_tbl_len, MAX_GIDS), used = 0;

	for (int i = 0; i < length; i++) {
		struct gid gid = { .index = i };

		if (!ibv_query_gid(context, PORT_NUMBER, i, &gid.raw))
			gid.kind = gid_kind_of(&gid.raw);
		if (gid.kind == GID_NONE)
			continue;
		used++;
		gid.netdev = find_owner(adapter, context, &gid);
		if (!gid.netdev)
			continue;

		gid.address = address_text(&gid);
		gid.roce_version = equal(read_attribute(context, "types", i), "RoCE v2") ? 2 : 1;
		*APPEND(adapter->gids) = gid;
		if (is_better(&gid, &adapter->gid))
			adapter->gid = gid;
	}
	adapter->gid_table_full = used && used == length;
}

/* Or -1. */
int adapter_gid_index(const struct adapter *adapter, const union ibv_gid *gid)
{
	for (size_t i = 0; i < adapter->gids.count; i++)
		if (!memcmp(&adapter->gids.at[i].raw, gid, sizeof(*gid)))
			return adapter->gids.at[i].index;
	return -1;
}
