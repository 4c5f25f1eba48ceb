// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Transmit offloads: checksums, TSO and VLAN tags (docs/abi/vmxnet3-device.md, section 12), and
 * from revision 4 the same inside UDP tunnels (docs/abi/vmxnet3-revisions.md, section 5).
 */

#include <linux/bitfield.h>
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/geneve.h>
#include <net/ip6_checksum.h>
#include <net/tcp.h>
#include <net/vxlan.h>

#include "compat/net.h"
#include "hw/vmxnet3_hw.h"
#include "net/offload.h"

/* The default of "ip link add type vxlan", which is older than the assigned port. */
#define LINUX_VXLAN_UDP_PORT 8472

static u32 pvrdma_offload_csum_field(const struct sk_buff *skb)
{
	return skb_checksum_start_offset(skb) + skb->csum_offset;
}

/*
 * Returns the protocol of the header at @l4 if it directly follows the IP header at @l3, and
 * otherwise IPPROTO_RAW.
 */
static u8 pvrdma_offload_l4_protocol(const void *l3, const void *l4)
{
	const struct ipv6hdr *ipv6 = l3;
	const struct iphdr *ip = l3;

	if (l4 < l3 + sizeof(*ip))
		return IPPROTO_RAW;
	if (ip->version == 4 && l4 == l3 + ip->ihl * 4)
		return ip->protocol;
	if (ip->version == 6 && l4 == l3 + sizeof(*ipv6))
		return ipv6->nexthdr;
	return IPPROTO_RAW;
}

/* Like pvrdma_offload_l4_protocol(), where the IP header is the packet's outermost one. */
static u8 pvrdma_offload_outer_protocol(const struct sk_buff *skb, const void *l4)
{
	u8 protocol = pvrdma_offload_l4_protocol(skb_network_header(skb), l4);
	u16 type;

	if (protocol == IPPROTO_RAW)
		return IPPROTO_RAW;

	/* A packet socket or a tap can send a frame whose type and IP version disagree. */
	type = ip_hdr(skb)->version == 6 ? ETH_P_IPV6 : ETH_P_IP;
	return vlan_get_protocol(skb) == htons(type) ? protocol : IPPROTO_RAW;
}

/* The host recognises a tunnel by its UDP port, and has no command to add other ports. */
static bool pvrdma_offload_is_known_tunnel(const struct sk_buff *skb)
{
	u16 port;

	if (!skb->encapsulation || skb->inner_protocol_type != ENCAP_TYPE_ETHER ||
	    skb->inner_protocol != htons(ETH_P_TEB) ||
	    skb_checksum_start(skb) != skb_inner_transport_header(skb) ||
	    pvrdma_offload_outer_protocol(skb, skb_transport_header(skb)) != IPPROTO_UDP)
		return false;

	port = ntohs(udp_hdr(skb)->dest);
	return port == GENEVE_UDP_PORT || port == IANA_VXLAN_UDP_PORT ||
	       port == LINUX_VXLAN_UDP_PORT;
}

/*
 * Returns the offset at which the inner TCP or UDP header ends, or 0 if the device cannot offload
 * the checksum inside this tunnel.
 */
static u32 pvrdma_offload_tunnel_headers(const struct sk_buff *skb)
{
	u32 end;

	if (!pvrdma_offload_is_known_tunnel(skb))
		return 0;

	end = skb_checksum_start_offset(skb);
	switch (pvrdma_offload_l4_protocol(skb_inner_network_header(skb),
					   skb_checksum_start(skb))) {
	case IPPROTO_TCP:
		if (end + sizeof(struct tcphdr) > skb_headlen(skb))
			return 0;
		end += inner_tcp_hdrlen(skb);
		break;
	case IPPROTO_UDP:
		end += sizeof(struct udphdr);
		break;
	default:
		return 0;
	}
	return end <= skb_headlen(skb) && FIELD_FIT(VMXNET3_TXD_HLEN, end) ? end : 0;
}

static bool pvrdma_offload_can_csum(const struct sk_buff *skb)
{
	u8 protocol = pvrdma_offload_outer_protocol(skb, skb_checksum_start(skb));

	return (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP) &&
	       pvrdma_offload_csum_field(skb) < VMXNET3_MAX_CSUM_OFFSET;
}

/*
 * Whether the device can segment this packet. @headers is the length of all its headers, up to the
 * end of the TCP header at which the checksum starts.
 */
static bool pvrdma_offload_segments_fit(const struct sk_buff *skb, u32 headers, u32 mtu)
{
	const struct tcphdr *tcp = (const struct tcphdr *)skb_checksum_start(skb);
	u32 l3_offset = skb_network_offset(skb);

	return headers < skb->len && headers - l3_offset + skb_shinfo(skb)->gso_size <= mtu &&
	       skb->len - l3_offset <= U16_MAX && !tcp->cwr;
}

static bool pvrdma_offload_can_segment(const struct sk_buff *skb, u32 tunnel_headers, u32 mtu)
{
	u32 headers;

	if (skb->ip_summed != CHECKSUM_PARTIAL || !skb_is_gso_tcp(skb))
		return false;
	if (tunnel_headers)
		return pvrdma_offload_segments_fit(skb, tunnel_headers, mtu);
	if (skb->encapsulation || skb_transport_header(skb) != skb_checksum_start(skb))
		return false;

	headers = skb_tcp_all_headers(skb);
	return headers <= min_t(u32, skb_headlen(skb), VMXNET3_HDR_COPY_SIZE) &&
	       pvrdma_offload_segments_fit(skb, headers, mtu);
}

/*
 * The ndo_features_check op. It leaves an offload set only if all hosts are known to perform it
 * correctly for this packet. The stack does the remaining work in software.
 */
netdev_features_t pvrdma_offload_check(struct sk_buff *skb, struct net_device *netdev,
				       netdev_features_t features)
{
	u32 tunnel_headers = 0;

	features = vlan_features_check(skb, features);

	/* The device may overwrite a tag that is already in the frame. */
	if (skb_vlan_tagged_multi(skb))
		features &= ~NETIF_F_HW_VLAN_CTAG_TX;

	if (skb->ip_summed == CHECKSUM_PARTIAL && !pvrdma_offload_can_csum(skb)) {
		if (features & PVRDMA_TUNNEL_OFFLOADS)
			tunnel_headers = pvrdma_offload_tunnel_headers(skb);
		if (!tunnel_headers)
			return features & ~(NETIF_F_CSUM_MASK | NETIF_F_GSO_MASK);
	}
	if (skb_is_gso(skb) &&
	    !pvrdma_offload_can_segment(skb, tunnel_headers, READ_ONCE(netdev->mtu)))
		return features & ~NETIF_F_GSO_MASK;
	return features;
}

/*
 * For TSO the device adds each segment's length to the checksum of the pseudo-header, so the seed
 * in the TCP header is computed with a length of 0.
 */
static void pvrdma_offload_seed_tcp(void *l3, struct tcphdr *tcp)
{
	const struct ipv6hdr *ipv6 = l3;
	struct iphdr *ip = l3;

	if (ip->version == 6) {
		tcp->check = ~tcp_v6_check(0, &ipv6->saddr, &ipv6->daddr, 0);
	} else {
		ip->check = 0;
		tcp->check = ~tcp_v4_check(0, ip->saddr, ip->daddr, 0);
	}
}

static void pvrdma_offload_set_segments(const struct sk_buff *skb, enum vmxnet3_offload_mode mode,
					u32 headers, struct pvrdma_offload *offload)
{
	u32 mss = skb_shinfo(skb)->gso_size;

	offload->word2 = FIELD_PREP(VMXNET3_TXD_MSSCOF, mss);
	offload->word3 = FIELD_PREP(VMXNET3_TXD_OM, mode) | FIELD_PREP(VMXNET3_TXD_HLEN, headers);
	offload->wire_packets = DIV_ROUND_UP(skb->len - headers, mss);
}

static int pvrdma_offload_prepare_tso(struct sk_buff *skb, struct pvrdma_offload *offload)
{
	int err = skb_cow_head(skb, 0);

	if (err)
		return err;

	if (skb->encapsulation) {
		pvrdma_offload_seed_tcp(skb_inner_network_header(skb), inner_tcp_hdr(skb));
		pvrdma_offload_set_segments(skb, VMXNET3_OM_ENCAP, skb_inner_tcp_all_headers(skb),
					    offload);
		if (skb_shinfo(skb)->gso_type & SKB_GSO_UDP_TUNNEL_CSUM)
			offload->word2 |= VMXNET3_TXD_OCO;
		return 0;
	}

	if (ip_hdr(skb)->version == 6)
		ipv6_hdr(skb)->payload_len = 0;
	pvrdma_offload_seed_tcp(skb_network_header(skb), tcp_hdr(skb));
	pvrdma_offload_set_segments(skb, VMXNET3_OM_TSO, skb_tcp_all_headers(skb), offload);
	return 0;
}

static int pvrdma_offload_prepare_csum(struct sk_buff *skb, struct pvrdma_offload *offload)
{
	u32 tunnel_headers = 0;

	/*
	 * The driver pads a short frame, and QEMU would count the padding in the length of the
	 * pseudo-header. So such a frame gets its checksum in software.
	 */
	if (skb->len < ETH_ZLEN)
		return skb_checksum_help(skb);

	if (likely(pvrdma_offload_can_csum(skb))) {
		offload->word2 = FIELD_PREP(VMXNET3_TXD_MSSCOF, pvrdma_offload_csum_field(skb));
		offload->word3 = FIELD_PREP(VMXNET3_TXD_OM, VMXNET3_OM_CSUM) |
				 FIELD_PREP(VMXNET3_TXD_HLEN, skb_checksum_start_offset(skb));
		return 0;
	}

	/*
	 * After segmenting a packet in software, the stack does not pass the segments to
	 * pvrdma_offload_check(). So a segment can still ask for a checksum that the device cannot
	 * compute, as happens with GRE.
	 */
	if (skb->dev->features & PVRDMA_TUNNEL_OFFLOADS)
		tunnel_headers = pvrdma_offload_tunnel_headers(skb);
	if (!tunnel_headers)
		return skb_checksum_help(skb);

	offload->word3 = FIELD_PREP(VMXNET3_TXD_OM, VMXNET3_OM_ENCAP) |
			 FIELD_PREP(VMXNET3_TXD_HLEN, tunnel_headers);
	return 0;
}

/* Fills in @offload for a packet that pvrdma_offload_check() has seen. May edit its headers. */
int pvrdma_offload_prepare(struct sk_buff *skb, struct pvrdma_offload *offload)
{
	int err = 0;

	*offload = (struct pvrdma_offload){ .wire_packets = 1 };

	if (skb_is_gso(skb))
		err = pvrdma_offload_prepare_tso(skb, offload);
	else if (skb->ip_summed == CHECKSUM_PARTIAL)
		err = pvrdma_offload_prepare_csum(skb, offload);

	if (skb_vlan_tag_present(skb))
		offload->word3 |= VMXNET3_TXD_TI |
				  FIELD_PREP(VMXNET3_TXD_TCI, skb_vlan_tag_get(skb));
	return err;
}
