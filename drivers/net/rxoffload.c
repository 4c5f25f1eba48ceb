// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Receive offloads: checksums, the hash, the VLAN tag, and packets that the host has merged. */

#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>

#include "compat/net.h"
#include "net/rxoffload.h"

static bool pvrdma_rx_csum_verified(const struct pvrdma_rx_comp *comp)
{
	u32 flags = comp->word3;

	if ((comp->word0 & VMXNET3_RCD_CNC) || !(flags & VMXNET3_RCD_TUC))
		return false;
	/* For a packet in a tunnel, hosts do not reliably set the FRG, TCP and UDP flags. */
	if (!comp->inner &&
	    ((flags & VMXNET3_RCD_FRG) || !(flags & (VMXNET3_RCD_TCP | VMXNET3_RCD_UDP))))
		return false;
	return (flags & VMXNET3_RCD_V6) || ((flags & VMXNET3_RCD_V4) && (flags & VMXNET3_RCD_IPC));
}

static void pvrdma_rx_set_hash(struct sk_buff *skb, const struct pvrdma_rx_comp *comp)
{
	switch (FIELD_GET(VMXNET3_RCD_RSSTYPE, comp->word0)) {
	case VMXNET3_RCD_RSS_TYPE_NONE:
		break;
	case VMXNET3_RCD_RSS_TYPE_TCPIPV4:
	case VMXNET3_RCD_RSS_TYPE_TCPIPV6:
	case VMXNET3_RCD_RSS_TYPE_UDPIPV4:
	case VMXNET3_RCD_RSS_TYPE_UDPIPV6:
		skb_set_hash(skb, comp->word1, PKT_HASH_TYPE_L4);
		break;
	default:
		skb_set_hash(skb, comp->word1, PKT_HASH_TYPE_L3);
	}
}

static void pvrdma_rx_set_gso(struct sk_buff *skb, const struct pvrdma_rx_comp *comp, u32 mss,
			      u32 segments)
{
	struct skb_shared_info *info = skb_shinfo(skb);

	info->gso_type = comp->word3 & VMXNET3_RCD_V6 ? SKB_GSO_TCPV6 : SKB_GSO_TCPV4;
	info->gso_size = mss;
	info->gso_segs = segments;
}

/* Returns the GSO type of a merged packet's UDP tunnel: with an outer checksum, or without. */
static u32 pvrdma_rx_tunnel_gso_type(struct sk_buff *skb)
{
	int offset = eth_type_vlan(skb->protocol) ? VLAN_HLEN : 0;
	struct udphdr udp;
	struct iphdr ip;

	if (skb_copy_bits(skb, offset, &ip, sizeof(ip)))
		return SKB_GSO_UDP_TUNNEL;

	offset += ip.version == 6 ? sizeof(struct ipv6hdr) : ip.ihl * 4;
	if (skb_copy_bits(skb, offset, &udp, sizeof(udp)) || !udp.check)
		return SKB_GSO_UDP_TUNNEL;
	return SKB_GSO_UDP_TUNNEL_CSUM;
}

/*
 * Estimates the segment size of a merged packet for which the host gave none, since TCP needs one.
 * The payload is divided by the number of @segments. If @segments is 0, the number is unknown, and
 * a packet longer than the MTU is assumed to consist of segments that each fill the MTU.
 */
static void pvrdma_rx_estimate_mss(struct sk_buff *skb, const struct pvrdma_rx_comp *comp,
				   u32 segments)
{
	u32 mtu = READ_ONCE(skb->dev->mtu);
	u32 headers, payload;

	if (!segments && skb->len <= mtu + VLAN_HLEN)
		return;

	headers = eth_get_headlen(skb->dev, skb_mac_header(skb), skb_headlen(skb) + ETH_HLEN) -
		  ETH_HLEN;
	if (headers >= min(mtu, skb->len))
		return;

	payload = skb->len - headers;
	if (segments)
		pvrdma_rx_set_gso(skb, comp, DIV_ROUND_UP(payload, segments), segments);
	else
		pvrdma_rx_set_gso(skb, comp, mtu - headers, DIV_ROUND_UP(payload, mtu - headers));
}

static void pvrdma_rx_mark_merged(struct sk_buff *skb, const struct pvrdma_rx_comp *comp,
				  const struct pvrdma_rx_merge *merge)
{
	bool inner = merge->inner || comp->inner;

	if (merge->segments == 1 || !(inner || (comp->word3 & VMXNET3_RCD_TCP)))
		return;

	if (merge->segments && merge->mss && merge->mss < skb->len) {
		pvrdma_rx_set_gso(skb, comp, merge->mss, merge->segments);
		if (inner)
			skb_shinfo(skb)->gso_type |= pvrdma_rx_tunnel_gso_type(skb);
	} else if (!inner) {
		pvrdma_rx_estimate_mss(skb, comp, merge->segments);
	}
}

void pvrdma_rx_apply_offloads(struct sk_buff *skb, const struct pvrdma_rx_comp *last,
			      const struct pvrdma_rx_merge *merge)
{
	netdev_features_t features = skb->dev->features;

	if ((features & NETIF_F_RXCSUM) && pvrdma_rx_csum_verified(last)) {
		skb->ip_summed = CHECKSUM_UNNECESSARY;
		skb->csum_level = last->inner;
	}
	/* Merged packets can still be in the ring just after LRO has been turned off. */
	if (merge->segments || (features & NETIF_F_LRO))
		pvrdma_rx_mark_merged(skb, last, merge);
	if ((features & NETIF_F_RXHASH) && !last->merged)
		pvrdma_rx_set_hash(skb, last);
	if (last->word2 & VMXNET3_RCD_TS)
		__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q),
				       FIELD_GET(VMXNET3_RCD_TCI, last->word2));
}
