// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Transmit offloads: what is asked of the device, and what is left to the stack. */

#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <linux/unaligned.h>

#include "net/offload.h"
#include "net_tx_host.h"

#define SEGMENTATION (NETIF_F_TSO | NETIF_F_TSO6 | PVRDMA_TUNNEL_OFFLOADS)
#define OFFLOADS (NETIF_F_HW_CSUM | SEGMENTATION | NETIF_F_HW_VLAN_CTAG_TX)

static void expect_request(struct kunit *test, const struct host_packet *packet, u32 mode, u32 hlen,
			   u32 msscof)
{
	KUNIT_EXPECT_EQ(test, FIELD_GET(VMXNET3_TXD_OM, packet->word3), mode);
	KUNIT_EXPECT_EQ(test, FIELD_GET(VMXNET3_TXD_HLEN, packet->word3), hlen);
	KUNIT_EXPECT_EQ(test, FIELD_GET(VMXNET3_TXD_MSSCOF, packet->word2), msscof);
}

/* Returns the offloads that pvrdma_offload_check() leaves to the stack, and frees the packet. */
static netdev_features_t withheld_from(struct sk_buff *skb)
{
	netdev_features_t allowed = pvrdma_offload_check(skb, fixture.netdev, OFFLOADS);

	consume_skb(skb);
	return OFFLOADS & ~allowed;
}

static void checksum_offload_gives_the_offsets_and_keeps_the_seed(struct kunit *test)
{
	struct sk_buff *skb = make_tcp(test, false, 1, 1000);
	const struct host_packet *packet;

	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), 0xe123);
	packet = send_through(test, skb);
	expect_request(test, packet, VMXNET3_OM_CSUM, 34, 50);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(packet->data + 50), 0x1234);
	KUNIT_EXPECT_EQ(test, packet->word3 >> 15, 0xe123 << 1 | 1);

	/* The checksum of a frame that needs padding is not offloaded. */
	packet = send_through(test, make_tcp(test, false, 1, ETH_ZLEN - 1 - TCP4_HEADERS));
	expect_request(test, packet, VMXNET3_OM_NONE, 0, 0);
	KUNIT_EXPECT_NE(test, get_unaligned_be16(packet->data + 50), 0x1234);
}

static void tso_prepares_the_headers(struct kunit *test)
{
	const struct host_packet *packet = send_through(test, make_tso(test, false, 17, 3000));

	expect_request(test, packet, VMXNET3_OM_TSO, TCP4_HEADERS, MSS);
	KUNIT_EXPECT_EQ(test, packet->ndescs, 18);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(packet->data + 16), packet->len - ETH_HLEN);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(packet->data + 24), 0);
	/* c000 + 0201 + c000 + 0202 + 0006, folded */
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(packet->data + 50), 0x840a);

	packet = send_through(test, make_tso(test, true, 2, 30000));
	expect_request(test, packet, VMXNET3_OM_TSO, TCP6_HEADERS, MSS);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(packet->data + 18), 0);
	/* 2 x (2001 + 0db8) + 0001 + 0002 + 0006 */
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(packet->data + 70), 0x5b7b);
}

static void doubtful_segmentation_is_left_to_the_stack(struct kunit *test)
{
	struct sk_buff *skb;

	KUNIT_EXPECT_EQ(test, withheld_from(make_tso(test, false, 1, 5000)), 0);
	KUNIT_EXPECT_EQ(test, withheld_from(make_tso(test, true, 1, 5000)), 0);

	skb = make_tso(test, false, 1, 5000);
	tcp_hdr(skb)->cwr = 1;
	KUNIT_EXPECT_EQ(test, withheld_from(skb), SEGMENTATION);

	skb = make_tso(test, false, 1, 5000);
	tcp_hdr(skb)->doff = 8; /* the options are in a fragment */
	KUNIT_EXPECT_EQ(test, withheld_from(skb), SEGMENTATION);

	skb = make_tso(test, true, 1, 5000);
	skb_shinfo(skb)->gso_size = 1441;
	KUNIT_EXPECT_EQ(test, withheld_from(skb), SEGMENTATION);

	KUNIT_EXPECT_EQ(test, withheld_from(make_tso(test, false, 0, 0)), SEGMENTATION);
}

static void distant_checksums_and_second_tags_are_left_to_the_stack(struct kunit *test)
{
	struct sk_buff *skb = make_tso(test, true, 1, 5000);

	ipv6_hdr(skb)->nexthdr = IPPROTO_DSTOPTS;
	KUNIT_EXPECT_EQ(test, withheld_from(skb), NETIF_F_HW_CSUM | SEGMENTATION);

	skb = make_tcp(test, false, 1, 500);
	skb->csum_start += 8;
	KUNIT_EXPECT_EQ(test, withheld_from(skb), NETIF_F_HW_CSUM | SEGMENTATION);

	skb = make_skb(test, 100, 0, 0);
	skb->protocol = htons(ETH_P_8021Q);
	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), 1);
	KUNIT_EXPECT_EQ(test, withheld_from(skb), NETIF_F_HW_VLAN_CTAG_TX | SEGMENTATION);
}

/* Makes a tunnelled packet whose inner checksum is left to the device. */
static struct sk_buff *make_tunnelled(struct kunit *test, u16 port, bool v6, u8 protocol,
				      u32 payload)
{
	u32 l4_offset = TUNNEL_HEADERS + (v6 ? TCP6_HEADERS : TCP4_HEADERS) - sizeof(struct tcphdr);
	bool tcp = protocol == IPPROTO_TCP;
	u32 headers = l4_offset + (tcp ? sizeof(struct tcphdr) : sizeof(struct udphdr));
	struct sk_buff *skb;

	write_tunnel_headers(port, v6, protocol, headers + payload);
	skb = make_skb(test, headers, 1, payload);
	skb_partial_csum_set(skb, l4_offset,
			     tcp ? offsetof(struct tcphdr, check) : offsetof(struct udphdr, check));

	skb->encapsulation = true;
	skb_set_transport_header(skb, OUTER_UDP_OFFSET);
	skb_set_inner_protocol(skb, htons(ETH_P_TEB));
	skb_set_inner_mac_header(skb, TUNNEL_HEADERS);
	skb_set_inner_network_header(skb, TUNNEL_HEADERS + ETH_HLEN);
	skb_set_inner_transport_header(skb, l4_offset);
	return skb;
}

static struct sk_buff *make_tunnelled_tso(struct kunit *test, u16 port, bool v6, u32 tunnel_type)
{
	struct sk_buff *skb = make_tunnelled(test, port, v6, IPPROTO_TCP, 5000);

	skb_shinfo(skb)->gso_size = 1300;
	skb_shinfo(skb)->gso_type = tunnel_type | (v6 ? SKB_GSO_TCPV6 : SKB_GSO_TCPV4);
	return skb;
}

static void a_tunnelled_checksum_gives_the_end_of_the_inner_headers(struct kunit *test)
{
	const struct host_packet *packet;

	packet = send_through(test, make_tunnelled(test, VXLAN_PORT, false, IPPROTO_TCP, 500));
	expect_request(test, packet, VMXNET3_OM_ENCAP, TUNNEL_HEADERS + TCP4_HEADERS, 0);
	KUNIT_EXPECT_EQ(test, memcmp(packet->data, fixture.frame, packet->len), 0);

	packet = send_through(test, make_tunnelled(test, VXLAN_PORT, true, IPPROTO_UDP, 500));
	expect_request(test, packet, VMXNET3_OM_ENCAP, TUNNEL_HEADERS + 14 + 40 + 8, 0);
	KUNIT_EXPECT_FALSE(test, packet->word2 & VMXNET3_TXD_OCO);
}

static void tunnelled_tso_prepares_only_the_inner_headers(struct kunit *test)
{
	const struct host_packet *packet;
	const u8 *inner;

	packet = send_through(test,
			      make_tunnelled_tso(test, VXLAN_PORT, false, SKB_GSO_UDP_TUNNEL));
	inner = packet->data + TUNNEL_HEADERS;
	expect_request(test, packet, VMXNET3_OM_ENCAP, TUNNEL_HEADERS + TCP4_HEADERS, 1300);
	KUNIT_EXPECT_FALSE(test, packet->word2 & VMXNET3_TXD_OCO);
	KUNIT_EXPECT_MEMEQ(test, packet->data, fixture.frame, TUNNEL_HEADERS);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(inner + 24), 0);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(inner + 50), 0x840a);

	packet = send_through(test,
			      make_tunnelled_tso(test, VXLAN_PORT, true, SKB_GSO_UDP_TUNNEL_CSUM));
	expect_request(test, packet, VMXNET3_OM_ENCAP, TUNNEL_HEADERS + TCP6_HEADERS, 1300);
	KUNIT_EXPECT_TRUE(test, packet->word2 & VMXNET3_TXD_OCO);
	/* Unlike the length of an outer IPv6 header, this one stays. */
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(inner + 18), sizeof(struct tcphdr) + 5000);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(inner + 70), 0x5b7b);
}

static void only_tunnels_that_the_host_knows_are_offloaded(struct kunit *test)
{
	static const u16 ports[] = { VXLAN_PORT, 8472, 6081 };
	const u32 type = SKB_GSO_UDP_TUNNEL;
	struct sk_buff *skb;

	for (u32 i = 0; i < ARRAY_SIZE(ports); i++)
		KUNIT_EXPECT_EQ(test, withheld_from(make_tunnelled_tso(test, ports[i], true, type)),
				0);
	KUNIT_EXPECT_EQ(test, withheld_from(make_tunnelled_tso(test, 4790, false, type)),
			NETIF_F_HW_CSUM | SEGMENTATION);

	skb = make_tunnelled_tso(test, VXLAN_PORT, false, type);
	skb_set_inner_protocol(skb, htons(ETH_P_IP));
	KUNIT_EXPECT_EQ(test, withheld_from(skb), NETIF_F_HW_CSUM | SEGMENTATION);

	skb = make_tunnelled_tso(test, VXLAN_PORT, false, type);
	inner_tcp_hdr(skb)->doff = 8; /* the options are in a fragment */
	KUNIT_EXPECT_EQ(test, withheld_from(skb), NETIF_F_HW_CSUM | SEGMENTATION);

	skb = make_tunnelled_tso(test, VXLAN_PORT, false, type);
	skb_shinfo(skb)->gso_size = 1411;
	KUNIT_EXPECT_EQ(test, withheld_from(skb), SEGMENTATION);
}

/* The stack does not check again the segments that it has made, so the driver may get one. */
static void expect_summed_by_the_driver(struct kunit *test, u16 port)
{
	const u32 l4_offset = TUNNEL_HEADERS + TCP4_HEADERS - sizeof(struct tcphdr);
	const struct host_packet *packet =
		send_through(test, make_tunnelled(test, port, false, IPPROTO_TCP, 500));
	/* The seed stands for the pseudo-header. */
	__wsum sum = csum_partial(packet->data + l4_offset, packet->len - l4_offset,
				  (__force __wsum)htons(0x1234));

	expect_request(test, packet, VMXNET3_OM_NONE, 0, 0);
	KUNIT_EXPECT_EQ(test, csum_fold(sum), 0);
}

static void a_checksum_that_the_device_cannot_do_is_done_by_the_driver(struct kunit *test)
{
	expect_summed_by_the_driver(test, 4790);
}

static void no_tunnel_is_offloaded_while_those_features_are_off(struct kunit *test)
{
	struct sk_buff *skb = make_tunnelled(test, VXLAN_PORT, false, IPPROTO_TCP, 500);

	fixture.netdev->features &= ~PVRDMA_TUNNEL_OFFLOADS;
	KUNIT_EXPECT_EQ(test, pvrdma_offload_check(skb, fixture.netdev, NETIF_F_HW_CSUM), 0);
	consume_skb(skb);
	expect_summed_by_the_driver(test, VXLAN_PORT);
}

static void a_frame_whose_type_and_ip_version_disagree_is_left_to_the_stack(struct kunit *test)
{
	for (int v6 = 0; v6 <= 1; v6++) {
		struct sk_buff *skb = make_tso(test, v6, 1, 5000);

		skb->protocol = htons(v6 ? ETH_P_IP : ETH_P_IPV6);
		KUNIT_EXPECT_EQ(test, withheld_from(skb), NETIF_F_HW_CSUM | SEGMENTATION);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(checksum_offload_gives_the_offsets_and_keeps_the_seed),
	KUNIT_CASE(tso_prepares_the_headers),
	KUNIT_CASE(doubtful_segmentation_is_left_to_the_stack),
	KUNIT_CASE(distant_checksums_and_second_tags_are_left_to_the_stack),
	KUNIT_CASE(a_tunnelled_checksum_gives_the_end_of_the_inner_headers),
	KUNIT_CASE(tunnelled_tso_prepares_only_the_inner_headers),
	KUNIT_CASE(only_tunnels_that_the_host_knows_are_offloaded),
	KUNIT_CASE(no_tunnel_is_offloaded_while_those_features_are_off),
	KUNIT_CASE(a_checksum_that_the_device_cannot_do_is_done_by_the_driver),
	KUNIT_CASE(a_frame_whose_type_and_ip_version_disagree_is_left_to_the_stack),
	{},
};

static struct kunit_suite suite = {
	.name = "pvrdma_net_tx_offload",
	.init = tx_init,
	.exit = tx_exit,
	.test_cases = cases,
};
kunit_test_suite(suite);
