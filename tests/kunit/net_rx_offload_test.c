// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a packet's completions say of it: checksums, hashes, tags and merging. */

#include "net_rx_host.h"

#define INNER VMXNET3_RCD_HDR_INNER
#define TCP6_GOOD (VMXNET3_RCD_TUC | VMXNET3_RCD_TCP | VMXNET3_RCD_V6)

static bool is_trusted(struct kunit *test, u32 word0, u32 word3)
{
	const struct sk_buff *skb = receive(test, 100, WORDS(.word0 = word0, .word3 = word3));

	return skb->ip_summed == CHECKSUM_UNNECESSARY;
}

static void only_verified_checksums_are_trusted(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, is_trusted(test, 0, TCP4_GOOD));
	KUNIT_EXPECT_TRUE(test,
			  is_trusted(test, 0, VMXNET3_RCD_TUC | VMXNET3_RCD_UDP | VMXNET3_RCD_V6));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, VMXNET3_RCD_CNC, TCP4_GOOD));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, 0, TCP4_GOOD | VMXNET3_RCD_FRG));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, 0, TCP4_GOOD & ~VMXNET3_RCD_TUC));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, 0, TCP4_GOOD & ~VMXNET3_RCD_TCP));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, 0, TCP4_GOOD & ~VMXNET3_RCD_V4));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, 0, TCP4_GOOD & ~VMXNET3_RCD_IPC));

	fixture.netdev->features &= ~NETIF_F_RXCSUM;
	KUNIT_EXPECT_FALSE(test, is_trusted(test, 0, TCP4_GOOD));
}

static void hashes_and_tags_are_passed_up(struct kunit *test)
{
	/* Indexed by rssType. The last entry is for a type that no host is known to give. */
	static const bool covers_ports[] = {
		[2] = true, [4] = true, [5] = true, [6] = true, [9] = false
	};
	const struct sk_buff *skb;

	for (u32 type = 0; type < ARRAY_SIZE(covers_ports); type++) {
		skb = receive(test, 100, WORDS(type << 26, HASH, 7 << 16));
		KUNIT_EXPECT_EQ(test, (bool)skb->l4_hash, covers_ports[type]);
		KUNIT_EXPECT_EQ(test, skb->hash, type ? HASH : 0);
		KUNIT_EXPECT_FALSE(test, skb_vlan_tag_present(skb));
	}

	fixture.netdev->features &= ~NETIF_F_RXHASH;
	skb = receive(test, 100, WORDS(2 << 26, HASH, 0xe123 << 16 | VMXNET3_RCD_TS));
	KUNIT_EXPECT_EQ(test, skb->hash, 0);
	KUNIT_EXPECT_TRUE(test, skb_vlan_tag_present(skb));
	KUNIT_EXPECT_EQ(test, skb_vlan_tag_get(skb), 0xe123);
}

static void expect_merged(struct kunit *test, const struct sk_buff *skb, u32 type, u32 mss,
			  u32 nsegments)
{
	KUNIT_EXPECT_EQ(test, skb_shinfo(skb)->gso_type, type);
	KUNIT_EXPECT_EQ(test, skb_shinfo(skb)->gso_size, mss);
	KUNIT_EXPECT_EQ(test, skb_shinfo(skb)->gso_segs, nsegments);
}

static void tcp_over_the_mtu_gets_an_estimated_segment_size(struct kunit *test)
{
	u32 len = TCP4_HEADERS + 3 * 1460;

	write_headers(0, false, IPPROTO_TCP, len);
	expect_merged(test, receive(test, len, WORDS(.word3 = TCP4_GOOD)), SKB_GSO_TCPV4, 1460, 3);
	KUNIT_EXPECT_FALSE(test, skb_is_gso(receive(test, 1518, WORDS(.word3 = TCP4_GOOD))));
	KUNIT_EXPECT_FALSE(test, skb_is_gso(receive(test, 5000, WORDS())));
}

static void an_inner_checksum_vouches_for_both_levels(struct kunit *test)
{
	u32 vague = (TCP4_GOOD & ~VMXNET3_RCD_TCP) | VMXNET3_RCD_FRG;

	KUNIT_EXPECT_TRUE(test, is_trusted(test, INNER, TCP4_GOOD));
	KUNIT_EXPECT_EQ(test, (u8)hooks.received->csum_level, 1);
	KUNIT_EXPECT_TRUE(test, is_trusted(test, 0, TCP4_GOOD));
	KUNIT_EXPECT_EQ(test, (u8)hooks.received->csum_level, 0);

	KUNIT_EXPECT_TRUE(test, is_trusted(test, INNER, vague));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, INNER, TCP4_GOOD & ~VMXNET3_RCD_TUC));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, INNER, TCP4_GOOD & ~VMXNET3_RCD_IPC));
	KUNIT_EXPECT_FALSE(test, is_trusted(test, INNER | VMXNET3_RCD_CNC, TCP4_GOOD));

	/* Before revision 4 the bit means nothing. */
	fixture.nic.revision = 3;
	KUNIT_EXPECT_FALSE(test, is_trusted(test, INNER, vague));
	KUNIT_EXPECT_TRUE(test, is_trusted(test, INNER, TCP4_GOOD));
	KUNIT_EXPECT_EQ(test, (u8)hooks.received->csum_level, 0);
}

/* The first completion of a merged packet. The rest of word 1 is of no use to a driver. */
static struct words merge_of(u32 nsegments, u32 mss)
{
	return WORDS(.word1 = 0xffffff00 | nsegments,
		     .word3 = FIELD_PREP(VMXNET3_RCD_TYPE, VMXNET3_CDTYPE_RXCOMP_LRO) | mss);
}

/* The frame must be longer than a head buffer, so that it has more than one completion. */
static const struct sk_buff *receive_merged(struct kunit *test, u32 len, struct words first,
					    u32 flags)
{
	host_post_frame(test, len, first, WORDS(first.word0, .word3 = flags));
	return expect_frame(test, len);
}

static void a_merged_packet_has_the_segment_size_that_the_host_gives(struct kunit *test)
{
	const struct sk_buff *skb;

	skb = receive_merged(test, TCP4_HEADERS + 9500, merge_of(10, 1000), TCP4_GOOD);
	expect_merged(test, skb, SKB_GSO_TCPV4, 1000, 10);
	skb = receive_merged(test, TCP6_HEADERS + 60000, merge_of(250, 240), TCP6_GOOD);
	expect_merged(test, skb, SKB_GSO_TCPV6, 240, 250);
	KUNIT_EXPECT_FALSE(test, skb_is_gso(receive(test, 1000, WORDS(.word3 = TCP4_GOOD))));

	skb = receive_merged(test, 5000, merge_of(1, 1000), TCP4_GOOD);
	KUNIT_EXPECT_FALSE(test, skb_is_gso(skb));

	/* A merged packet that was already in the ring when LRO was turned off. */
	fixture.netdev->features &= ~NETIF_F_LRO;
	skb = receive_merged(test, TCP4_HEADERS + 9500, merge_of(10, 1000), TCP4_GOOD);
	expect_merged(test, skb, SKB_GSO_TCPV4, 1000, 10);
}

static void a_short_merged_packet_keeps_its_segment_size_between_polls(struct kunit *test)
{
	struct words first = merge_of(3, 100);
	u32 len = TCP4_HEADERS + 300, none = 0;
	const struct sk_buff *skb;

	first.word0 = host_fill(test, PVRDMA_RX_HEAD, 0, &len) | SOP;
	first.word2 = len;
	host_complete_rx(first);
	KUNIT_ASSERT_EQ(test, rx_poll(test), 0);

	host_complete_rx(WORDS(host_fill(test, PVRDMA_RX_BODY, 0, &none) | EOP | 2 << 26, HASH, 0,
			       TCP4_GOOD));
	skb = expect_frame(test, len);
	expect_merged(test, skb, SKB_GSO_TCPV4, 100, 3);
	KUNIT_EXPECT_EQ(test, skb->hash, HASH);
}

static void a_missing_or_impossible_segment_size_is_worked_out(struct kunit *test)
{
	u32 len = TCP4_HEADERS + 4001;

	write_headers(0, false, IPPROTO_TCP, len);
	expect_merged(test, receive_merged(test, len, merge_of(4, 0), TCP4_GOOD), SKB_GSO_TCPV4,
		      1001, 4);
	/* This value is GSO_BY_FRAGS to the stack. */
	expect_merged(test, receive_merged(test, len, merge_of(4, 0xffff), TCP4_GOOD),
		      SKB_GSO_TCPV4, 1001, 4);
	expect_merged(test, receive_merged(test, len, merge_of(0, 0), TCP4_GOOD), SKB_GSO_TCPV4,
		      1460, 3);

	/* Before revision 2 the type means nothing. */
	fixture.nic.revision = 1;
	expect_merged(test, receive_merged(test, len, merge_of(5, 900), TCP4_GOOD), SKB_GSO_TCPV4,
		      1460, 3);
}

static void a_packet_merged_inside_a_tunnel_says_which_kind(struct kunit *test)
{
	u32 len = TUNNEL_HEADERS + TCP6_HEADERS + 4000;
	struct words first = merge_of(4, 1000);

	first.word0 = INNER;
	write_tunnel_headers(VXLAN_PORT, true, IPPROTO_TCP, len);
	expect_merged(test, receive_merged(test, len, first, TCP6_GOOD),
		      SKB_GSO_TCPV6 | SKB_GSO_UDP_TUNNEL_CSUM, 1000, 4);

	outer_udp_header()->check = 0;
	expect_merged(test, receive_merged(test, len, first, TCP6_GOOD),
		      SKB_GSO_TCPV6 | SKB_GSO_UDP_TUNNEL, 1000, 4);

	/* The MSS is not estimated: the estimate would mistake the outer headers for TCP's. */
	KUNIT_EXPECT_FALSE(test, skb_is_gso(receive(test, len, WORDS(INNER, .word3 = TCP6_GOOD))));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_verified_checksums_are_trusted),
	KUNIT_CASE(hashes_and_tags_are_passed_up),
	KUNIT_CASE(tcp_over_the_mtu_gets_an_estimated_segment_size),
	KUNIT_CASE(an_inner_checksum_vouches_for_both_levels),
	KUNIT_CASE(a_merged_packet_has_the_segment_size_that_the_host_gives),
	KUNIT_CASE(a_short_merged_packet_keeps_its_segment_size_between_polls),
	KUNIT_CASE(a_missing_or_impossible_segment_size_is_worked_out),
	KUNIT_CASE(a_packet_merged_inside_a_tunnel_says_which_kind),
	{},
};

static struct kunit_suite suite = {
	.name = "pvrdma_net_rx_offload",
	.init = rx_init,
	.exit = rx_exit,
	.test_cases = cases,
};
kunit_test_suite(suite);
