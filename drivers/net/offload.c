// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Transmit offloads: docs/abi/vmxnet3-device.md, section 12. */

#include <linux/bitfield.h>
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <net/ip6_checksum.h>
#include <net/tcp.h>

#include "compat/net.h"
#include "hw/vmxnet3_hw.h"
#include "net/offload.h"

static u32 pvrdma_offload_csum_field(const struct sk_buff *skb)
{
	return skb_checksum_start_offset(skb) + skb->csum_offset;
}

/* The protocol of the header to be summed, if it directly follows the outermost IP header. */
static u8 pvrdma_offload_l4_protocol(const struct sk_buff *skb)
{
	int l3_len = skb_checksum_start_offset(skb) - skb_network_offset(skb);
	__be16 protocol = vlan_get_protocol(skb);

	if (protocol == htons(ETH_P_IP) && l3_len >= (int)sizeof(struct iphdr) &&
	    l3_len == ip_hdr(skb)->ihl * 4)
		return ip_hdr(skb)->protocol;
	if (protocol == htons(ETH_P_IPV6) && l3_len == sizeof(struct ipv6hdr))
		return ipv6_hdr(skb)->nexthdr;
	return IPPROTO_RAW;
}

static bool pvrdma_offload_can_csum(const struct sk_buff *skb)
{
	u8 protocol = pvrdma_offload_l4_protocol(skb);

	return (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP) &&
	       pvrdma_offload_csum_field(skb) < VMXNET3_MAX_CSUM_OFFSET;
}

static bool pvrdma_offload_can_segment(const struct sk_buff *skb, u32 mtu)
{
	u32 l3_offset = skb_network_offset(skb);
	u32 headers;

	if (skb->ip_summed != CHECKSUM_PARTIAL || !skb_is_gso_tcp(skb) ||
	    skb_transport_offset(skb) != skb_checksum_start_offset(skb))
		return false;

	headers = skb_tcp_all_headers(skb);
	return headers <= min_t(u32, skb_headlen(skb), VMXNET3_HDR_COPY_SIZE) &&
	       headers < skb->len && headers - l3_offset + skb_shinfo(skb)->gso_size <= mtu &&
	       skb->len - l3_offset <= U16_MAX && !tcp_hdr(skb)->cwr;
}

/* Leaves to the stack whatever some host is not known to get right. */
netdev_features_t pvrdma_offload_check(struct sk_buff *skb, struct net_device *netdev,
				       netdev_features_t features)
{
	features = vlan_features_check(skb, features);

	/* The device may overwrite a tag that is already in the frame. */
	if (skb_vlan_tagged_multi(skb))
		features &= ~NETIF_F_HW_VLAN_CTAG_TX;

	if (skb->ip_summed == CHECKSUM_PARTIAL && !pvrdma_offload_can_csum(skb))
		return features & ~(NETIF_F_CSUM_MASK | NETIF_F_GSO_MASK);
	if (skb_is_gso(skb) && !pvrdma_offload_can_segment(skb, READ_ONCE(netdev->mtu)))
		return features & ~NETIF_F_GSO_MASK;
	return features;
}

/* The device adds each segment's length to the pseudo-header's sum, so ours has none. */
static int pvrdma_offload_prepare_tso(struct sk_buff *skb, struct pvrdma_offload *offload)
{
	u32 headers = skb_tcp_all_headers(skb);
	u32 mss = skb_shinfo(skb)->gso_size;
	int err;

	err = skb_cow_head(skb, 0);
	if (err)
		return err;

	if (vlan_get_protocol(skb) == htons(ETH_P_IPV6)) {
		tcp_v6_gso_csum_prep(skb);
	} else {
		struct iphdr *ip = ip_hdr(skb);

		ip->check = 0;
		tcp_hdr(skb)->check = ~tcp_v4_check(0, ip->saddr, ip->daddr, 0);
	}

	offload->word2 = FIELD_PREP(VMXNET3_TXD_MSSCOF, mss);
	offload->word3 = FIELD_PREP(VMXNET3_TXD_OM, VMXNET3_OM_TSO) |
			 FIELD_PREP(VMXNET3_TXD_HLEN, headers);
	offload->wire_packets = DIV_ROUND_UP(skb->len - headers, mss);
	return 0;
}

/* For a packet that has been through pvrdma_offload_check(). May edit its headers. */
int pvrdma_offload_prepare(struct sk_buff *skb, struct pvrdma_offload *offload)
{
	int err = 0;

	*offload = (struct pvrdma_offload){ .wire_packets = 1 };

	if (skb_is_gso(skb)) {
		err = pvrdma_offload_prepare_tso(skb, offload);
	} else if (skb->ip_summed == CHECKSUM_PARTIAL) {
		offload->word2 = FIELD_PREP(VMXNET3_TXD_MSSCOF, pvrdma_offload_csum_field(skb));
		offload->word3 = FIELD_PREP(VMXNET3_TXD_OM, VMXNET3_OM_CSUM) |
				 FIELD_PREP(VMXNET3_TXD_HLEN, skb_checksum_start_offset(skb));
	}

	if (skb_vlan_tag_present(skb))
		offload->word3 |= VMXNET3_TXD_TI |
				  FIELD_PREP(VMXNET3_TXD_TCI, skb_vlan_tag_get(skb));
	return err;
}
