// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Works out on which VLAN a MAD has arrived.
 *
 * To answer a MAD, the RDMA core looks for a GID that matches both the MAD's destination address
 * and the VLAN ID in its completion. If there is no such GID, the MAD is dropped. But the device's
 * CQE has no VLAN ID. So this file reads the destination address from the MAD's network header, and
 * reports the VLAN of the netdev that has that address.
 */

#include <net/arp.h>
#include <net/ipv6.h>
#include <net/ndisc.h>
#include <rdma/ib_cache.h>

#include "dev/peek.h"
#include "rdma/ulp/vlan.h"

/* What rdma_read_gid_l2_fields() gives for a GID that is on no VLAN. */
#define PVRDMA_NO_VLAN 0xffff

/**
 * enum pvrdma_vlan_reason - why a MAD may have arrived on a GID's netdev, weakest reason first
 * @PVRDMA_VLAN_NO_REASON: the GID is not the MAD's destination, or its netdev has gone
 * @PVRDMA_VLAN_HAS_ADDRESS: the GID is the MAD's destination
 * @PVRDMA_VLAN_KNOWS_SENDER: the netdev also has a neighbour entry for the sender. The sender had
 *	to resolve our MAC address before it could send, which leaves such an entry on that netdev.
 * @PVRDMA_VLAN_IS_UNTAGGED: the netdev is not a VLAN. Except in a loopback, it is preferred to
 *	every VLAN, so that adding a VLAN cannot cut off the peers of the VLAN's parent.
 * @PVRDMA_VLAN_IS_SENDER: the MAD is a loopback, and this GID was the last to send one to itself
 *
 * Several netdevs can have the same address. For example, a VLAN has its parent's link-local
 * address unless it has been given another MAC address. The GID with the strongest reason wins.
 */
enum pvrdma_vlan_reason {
	PVRDMA_VLAN_NO_REASON,
	PVRDMA_VLAN_HAS_ADDRESS,
	PVRDMA_VLAN_KNOWS_SENDER,
	PVRDMA_VLAN_IS_UNTAGGED,
	PVRDMA_VLAN_IS_SENDER,
};

static bool pvrdma_vlan_knows_sender(const struct ib_gid_attr *gid, const union ib_gid *sender)
{
	const struct in6_addr *address = (const struct in6_addr *)sender->raw;
	const struct neighbour *neighbour = NULL;
	struct net_device *netdev;
	bool is_known;

	rcu_read_lock();
	netdev = rcu_dereference(gid->ndev);
	if (netdev && ipv6_addr_v4mapped(address))
		neighbour = __ipv4_neigh_lookup_noref(netdev, (__force u32)address->s6_addr32[3]);
	else if (netdev && IS_BUILTIN(CONFIG_IPV6) && ipv6_mod_enabled())
		neighbour = __ipv6_neigh_lookup_noref(netdev, address);
	is_known = neighbour && READ_ONCE(neighbour->nud_state) & NUD_VALID;
	rcu_read_unlock();
	return is_known;
}

/* Ranks @gid, which equals the MAD's destination address, and stores its VLAN ID in @id. */
static enum pvrdma_vlan_reason pvrdma_vlan_assess(const struct ib_gid_attr *gid,
						  const union ib_gid *sender, u16 *id)
{
	const struct pvrdma_gids *gids = &to_adapter(gid->device)->port.gids;

	if (rdma_read_gid_l2_fields(gid, id, NULL))
		return PVRDMA_VLAN_NO_REASON;
	if (gid->index == READ_ONCE(gids->loopback_index) &&
	    !memcmp(sender, &gid->gid, sizeof(*sender)))
		return PVRDMA_VLAN_IS_SENDER;
	if (*id == PVRDMA_NO_VLAN)
		return PVRDMA_VLAN_IS_UNTAGGED;
	return pvrdma_vlan_knows_sender(gid, sender) ? PVRDMA_VLAN_KNOWS_SENDER :
						       PVRDMA_VLAN_HAS_ADDRESS;
}

/* If two VLANs tie, neither is chosen, since the wrong one could belong to another tenant. */
static u16 pvrdma_vlan_choose(struct pvrdma_adapter *adapter, const union ib_gid *sender,
			      const union ib_gid *destination)
{
	enum pvrdma_vlan_reason best_reason = PVRDMA_VLAN_NO_REASON;
	u16 best_id = PVRDMA_NO_VLAN;
	bool is_tied = false;

	for (u32 i = 0; i < adapter->port.gids.len; i++) {
		const struct ib_gid_attr *gid = rdma_get_gid_attr(&adapter->ibdev, PVRDMA_PORT_NUM,
								  i);
		enum pvrdma_vlan_reason reason = PVRDMA_VLAN_NO_REASON;
		u16 id = PVRDMA_NO_VLAN;

		if (IS_ERR(gid))
			continue;
		if (!memcmp(&gid->gid, destination, sizeof(*destination)))
			reason = pvrdma_vlan_assess(gid, sender, &id);
		rdma_put_gid_attr(gid);

		if (reason > best_reason) {
			best_reason = reason;
			best_id = id;
			is_tied = false;
		} else if (reason != PVRDMA_VLAN_NO_REASON && reason == best_reason) {
			is_tied |= id != best_id;
		}
	}
	if (!is_tied)
		return best_id;

	dev_notice_ratelimited(&adapter->dev.pdev->dev,
			       "no answer to a connection message: several VLANs have %pI6c\n",
			       destination->raw);
	return PVRDMA_NO_VLAN;
}

/* The answer is not cached, since a bond or bridge can change its VLAN and keep its GIDs. */
static bool pvrdma_port_has_vlans(struct pvrdma_adapter *adapter)
{
	u16 id = PVRDMA_NO_VLAN;

	for (u32 i = 0; id == PVRDMA_NO_VLAN && i < adapter->port.gids.len; i++) {
		const struct ib_gid_attr *gid = rdma_get_gid_attr(&adapter->ibdev, PVRDMA_PORT_NUM,
								  i);

		if (IS_ERR(gid))
			continue;

		rdma_read_gid_l2_fields(gid, &id, NULL);
		rdma_put_gid_attr(gid);
	}
	return id != PVRDMA_NO_VLAN;
}

/* A RoCE v1 GRH can be treated as an IPv6 header, which has its addresses in the same place. */
static enum rdma_network_type pvrdma_header_type(const struct ib_wc *wc,
						 const union rdma_network_hdr *header)
{
	if (wc->wc_flags & IB_WC_WITH_NETWORK_HDR_TYPE)
		return wc->network_hdr_type;
	return ib_get_rdma_header_version(header) == 4 ? RDMA_NETWORK_IPV4 : RDMA_NETWORK_IPV6;
}

void pvrdma_vlan_complete(struct pvrdma_adapter *adapter, struct ib_wc *wc,
			  const struct ib_sge *buffer)
{
	union ib_gid sender, destination;
	union rdma_network_hdr header;
	u16 id;

	if (!(wc->wc_flags & IB_WC_GRH) || buffer->lkey != PVRDMA_DMA_LKEY ||
	    buffer->length < sizeof(header) || !pvrdma_port_has_vlans(adapter))
		return;

	if (!pvrdma_peek(&adapter->dev, &header, buffer->addr, sizeof(header)) ||
	    ib_get_gids_from_rdma_hdr(&header, pvrdma_header_type(wc, &header), &sender,
				      &destination))
		return;

	id = pvrdma_vlan_choose(adapter, &sender, &destination);
	if (id != PVRDMA_NO_VLAN) {
		wc->wc_flags |= IB_WC_WITH_VLAN;
		wc->vlan_id = id;
	}
}
