// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The completions that we accept, and the buffers that we offer. */

#include "fixture.h"

#define SOP VMXNET3_RCD_SOP
#define EOP VMXNET3_RCD_EOP
#define TCP4_GOOD (VMXNET3_RCD_TUC | VMXNET3_RCD_TCP | VMXNET3_RCD_V4 | VMXNET3_RCD_IPC)
#define HASH 0x12345678

/* What a packet's last completion says of it. */
struct flags {
	u32 word0, word2, word3;
};

static struct host_queue *const queue = &host.queues[QUEUE];

/* Puts up to @len bytes in a ring's next buffer. Returns word 0 of a completion for it. */
static u32 fill(u32 ring, const u8 *data, u32 *len)
{
	u32 capacity, index;
	u8 *buffer;

	index = host_take_buffer(QUEUE, ring, &buffer, &capacity);
	*len = min_t(u32, *len, capacity);
	memcpy(buffer, data, *len);
	return index | FIELD_PREP(VMXNET3_RCD_RQID, QUEUE + ring * QUEUES);
}

/* Completes a ring's next buffer with any length, whether or not it fits. */
static void complete(u32 ring, u32 ends, u32 len)
{
	u32 written = len;

	host_complete_rx(QUEUE, fill(ring, pattern, &written) | ends, 0, len, 0);
}

static void post_frame(u32 frame_len, struct flags flags)
{
	for (u32 done = 0, len; done < frame_len; done += len) {
		u32 word0;

		len = frame_len - done;
		word0 = fill(done ? PVRDMA_RX_BODY : PVRDMA_RX_HEAD, pattern + done, &len);
		word0 |= done ? 0 : SOP;
		if (done + len < frame_len)
			host_complete_rx(QUEUE, word0, 0, len, 0);
		else
			host_complete_rx(QUEUE, word0 | EOP | flags.word0, HASH, len | flags.word2,
					 flags.word3);
	}
}

static u32 poll_queue(void)
{
	u32 before = stack.nreceived;

	interrupt_queue(QUEUE);
	return stack.nreceived - before;
}

static const struct sk_buff *receive(u32 len, struct flags flags)
{
	static u8 frame[HOST_MAX_FRAME];

	post_frame(len, flags);
	assert_int_equal(poll_queue(), 1);
	assert_int_equal(stack.received->len, len);
	skb_copy_bits(stack.received, 0, frame, len);
	assert_memory_equal(frame, pattern, len);
	assert_int_equal(stack.received->rx_queue, QUEUE);
	return stack.received;
}

/* Goes twice round both rings, which fails if any slot has been lost. */
static void expect_intact_rings(void)
{
	for (int i = 0; i < 2 * RING_SIZE; i++)
		receive(3000, (struct flags){});
}

static void expect_dropped(enum pvrdma_eth_counter counter, u32 count)
{
	assert_int_equal(poll_queue(), 0);
	assert_int_equal(count_of(counter), count);
	expect_intact_rings();
}

static void frames_of_every_size_arrive_whole(void **state)
{
	for (u32 len = ETH_HLEN; len < HOST_MAX_FRAME; len += len < 2000 ? 1 : 997)
		receive(len, (struct flags){});
	receive(HOST_MAX_FRAME, (struct flags){});
	assert_int_equal(receive(ETH_FRAME_LEN + VLAN_HLEN, (struct flags){})->info.nr_frags, 0);
	assert_int_equal(count_of(PVRDMA_RX_BAD_COMPLETIONS), 0);
}

static void a_full_ring_is_drained_within_the_budget(void **state)
{
	for (int lap = 0; lap < 3; lap++) {
		for (int i = 0; i < RING_SIZE - 1; i++)
			post_frame(100, (struct flags){});
		assert_int_equal(poll_queue(), RING_SIZE - 1);
	}
}

static void a_packet_may_span_polls_or_be_cut_off_by_a_stop(void **state)
{
	complete(PVRDMA_RX_HEAD, SOP, 1000);
	assert_int_equal(poll_queue(), 0);
	complete(PVRDMA_RX_BODY, EOP, 500);
	assert_int_equal(poll_queue(), 1);
	assert_int_equal(stack.received->len, 1500);

	complete(PVRDMA_RX_HEAD, SOP, 1000);
	assert_int_equal(poll_queue(), 0);
}

static void empty_completions_carry_no_data(void **state)
{
	u32 none = 0;

	complete(PVRDMA_RX_HEAD, SOP | EOP, 0);
	assert_int_equal(poll_queue(), 0);

	complete(PVRDMA_RX_HEAD, SOP, 1000);
	complete(PVRDMA_RX_BODY, 0, 0);
	host_complete_rx(QUEUE, fill(PVRDMA_RX_BODY, pattern, &none) | EOP, 0, 0, TCP4_GOOD);
	assert_int_equal(poll_queue(), 1);
	assert_int_equal(stack.received->len, 1000);
	assert_int_equal(stack.received->ip_summed, CHECKSUM_UNNECESSARY);
	expect_dropped(PVRDMA_RX_BAD_COMPLETIONS, 0);
}

static void skipped_buffers_are_armed_again(void **state)
{
	for (int i = 0; i < RING_SIZE; i++) {
		u32 none = 0;

		for (int skipped = 0; skipped < 6; skipped++)
			fill(skipped % 2, pattern, &none);
		receive(3000, (struct flags){});
	}
}

static void doorbells_ring_at_the_start_and_then_on_request(void **state)
{
	receive(3000, (struct flags){});
	for (int ring = 0; ring < 2; ring++) {
		assert_int_equal(queue->rx_doorbells[ring], 1);
		assert_int_equal(queue->rx_prod[ring], RING_SIZE - 1);
	}

	queue->rx_desc->ctrl.updateRxProd = 1;
	receive(3000, (struct flags){});
	receive(100, (struct flags){});
	assert_true(queue->rx_doorbells[0] == 3 && queue->rx_prod[0] == 2);
	assert_true(queue->rx_doorbells[1] == 2 && queue->rx_prod[1] == 1);
}

static u32 barriers;

static void expect_address_without_generation(void)
{
	const struct Vmxnet3_RxDesc *spare = (struct Vmxnet3_RxDesc *)queue->rx[0].entries +
					     RING_SIZE - 1;

	assert_true(spare->addr && !spare->word2);
	barriers++;
}

static void finish_writing_the_length(void)
{
	struct Vmxnet3_RxCompDesc *comp = queue->rx_comp.entries;

	comp->word2 = htole32(100);
}

static void barriers_separate_the_generation_from_the_rest(void **state)
{
	kernel.on_write_barrier = expect_address_without_generation;
	kernel.on_read_barrier = finish_writing_the_length;
	complete(PVRDMA_RX_HEAD, SOP | EOP, 77);
	assert_int_equal(poll_queue(), 1);
	assert_int_equal(stack.received->len, 100);
	assert_int_equal(barriers, 1);
}

static void only_verified_checksums_are_trusted(void **state)
{
	static const struct {
		struct flags flags;
		bool trusted;
	} cases[] = {
		{ { .word3 = TCP4_GOOD }, true },
		{ { .word3 = VMXNET3_RCD_TUC | VMXNET3_RCD_UDP | VMXNET3_RCD_V6 }, true },
		{ { .word0 = VMXNET3_RCD_CNC, .word3 = TCP4_GOOD }, false },
		{ { .word3 = TCP4_GOOD | VMXNET3_RCD_FRG }, false },
		{ { .word3 = TCP4_GOOD & ~VMXNET3_RCD_TUC }, false },
		{ { .word3 = TCP4_GOOD & ~VMXNET3_RCD_TCP }, false },
		{ { .word3 = TCP4_GOOD & ~VMXNET3_RCD_V4 }, false },
		{ { .word3 = TCP4_GOOD & ~VMXNET3_RCD_IPC }, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct sk_buff *skb = receive(100, cases[i].flags);

		assert_int_equal(skb->ip_summed == CHECKSUM_UNNECESSARY, cases[i].trusted);
	}

	netdev.features &= ~NETIF_F_RXCSUM;
	assert_int_equal(receive(100, cases[0].flags)->ip_summed, CHECKSUM_NONE);
}

static void hashes_and_tags_are_passed_up(void **state)
{
	static const enum pkt_hash_types types[] = {
		PKT_HASH_TYPE_NONE, PKT_HASH_TYPE_L3, PKT_HASH_TYPE_L4,
		PKT_HASH_TYPE_L3,   PKT_HASH_TYPE_L4, PKT_HASH_TYPE_L3,
	};
	const struct sk_buff *skb;

	for (u32 type = 0; type < ARRAY_SIZE(types); type++) {
		skb = receive(100, (struct flags){ .word0 = type << 26, .word2 = 7 << 16 });
		assert_int_equal(skb->hash_type, types[type]);
		assert_int_equal(skb->hash, type ? HASH : 0);
		assert_false(skb->vlan_present);
	}

	netdev.features &= ~NETIF_F_RXHASH;
	skb = receive(100, (struct flags){ .word0 = 2 << 26, .word2 = 0xe1238000 });
	assert_true(!skb->hash && skb->vlan_present && skb->vlan_tci == 0xe123);
}

static void merged_packets_get_a_segment_size(void **state)
{
	const struct sk_buff *skb = receive(54 + 3 * 1460, (struct flags){ .word3 = TCP4_GOOD });

	assert_int_equal(skb->info.gso_type, SKB_GSO_TCPV4);
	assert_int_equal(skb->info.gso_size, 1460);
	assert_int_equal(skb->info.gso_segs, 3);
	assert_false(skb_is_gso(receive(1518, (struct flags){ .word3 = TCP4_GOOD })));
	assert_false(skb_is_gso(receive(5000, (struct flags){})));
}

static void frames_with_errors_are_dropped(void **state)
{
	post_frame(100, (struct flags){ .word2 = VMXNET3_RCD_ERR });
	post_frame(9000, (struct flags){ .word2 = VMXNET3_RCD_ERR });
	expect_dropped(PVRDMA_RX_FRAME_ERRORS, 2);
}

static void a_bad_index_or_queue_is_dropped(void **state)
{
	static const u32 places[] = {
		QUEUE << 16 | (RING_SIZE - 1), /* the slot that is not armed */
		QUEUE << 16 | RING_SIZE,       QUEUE << 16 | 4095, (QUEUE + 1) << 16,
		(QUEUE + 2 * QUEUES) << 16,    1023 << 16,
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		u32 len = 100;

		fill(PVRDMA_RX_HEAD, pattern, &len);
		host_complete_rx(QUEUE, places[i] | SOP | EOP, 0, len, 0);
	}
	expect_dropped(PVRDMA_RX_BAD_COMPLETIONS, ARRAY_SIZE(places));
}

static void a_bad_length_is_dropped_with_the_rest_of_its_packet(void **state)
{
	const struct Vmxnet3_RxDesc *head = queue->rx[0].entries;

	complete(PVRDMA_RX_HEAD, SOP | EOP, le32_get_bits(head->word2, VMXNET3_RXD_LEN) + 1);
	complete(PVRDMA_RX_HEAD, SOP | EOP, ETH_HLEN - 1);

	complete(PVRDMA_RX_HEAD, SOP, 0);
	complete(PVRDMA_RX_BODY, EOP, 100);

	complete(PVRDMA_RX_HEAD, SOP, 100);
	complete(PVRDMA_RX_BODY, 0, SZ_4K + 1);
	complete(PVRDMA_RX_BODY, EOP, 100);
	expect_dropped(PVRDMA_RX_BAD_COMPLETIONS, 4);
}

static void a_bad_sequence_is_dropped(void **state)
{
	complete(PVRDMA_RX_BODY, EOP, 100);
	complete(PVRDMA_RX_BODY, SOP | EOP, 100);
	complete(PVRDMA_RX_HEAD, SOP, 100);
	complete(PVRDMA_RX_HEAD, EOP, 100);
	expect_dropped(PVRDMA_RX_BAD_COMPLETIONS, 3);

	complete(PVRDMA_RX_HEAD, SOP, 100);
	for (int n = 2; n <= 19; n++)
		complete(PVRDMA_RX_BODY, n == 19 ? EOP : 0, 100);
	expect_dropped(PVRDMA_RX_BAD_COMPLETIONS, 4);

	/* A packet without an end does not take the next one with it. */
	complete(PVRDMA_RX_HEAD, SOP, 100);
	receive(200, (struct flags){});
	assert_int_equal(count_of(PVRDMA_RX_BAD_COMPLETIONS), 5);
}

static void a_shortage_of_memory_drops_packets_and_passes(void **state)
{
	/* A frame of three buffers needs their three replacements and an skb. */
	for (u32 n = 0; n < 4 * RING_SIZE; n++) {
		kernel.failing_allocation = 1 + n % 4;
		post_frame(9000, (struct flags){});
		assert_int_equal(poll_queue(), 0);
	}
	expect_dropped(PVRDMA_RX_ALLOC_FAILURES, 4 * RING_SIZE);
	assert_int_equal(count_of(PVRDMA_RX_BAD_COMPLETIONS), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUNNING_TEST(frames_of_every_size_arrive_whole),
		RUNNING_TEST(a_full_ring_is_drained_within_the_budget),
		RUNNING_TEST(a_packet_may_span_polls_or_be_cut_off_by_a_stop),
		RUNNING_TEST(empty_completions_carry_no_data),
		RUNNING_TEST(skipped_buffers_are_armed_again),
		RUNNING_TEST(doorbells_ring_at_the_start_and_then_on_request),
		RUNNING_TEST(barriers_separate_the_generation_from_the_rest),
		RUNNING_TEST(only_verified_checksums_are_trusted),
		RUNNING_TEST(hashes_and_tags_are_passed_up),
		RUNNING_TEST(merged_packets_get_a_segment_size),
		RUNNING_TEST(frames_with_errors_are_dropped),
		RUNNING_TEST(a_bad_index_or_queue_is_dropped),
		RUNNING_TEST(a_bad_length_is_dropped_with_the_rest_of_its_packet),
		RUNNING_TEST(a_bad_sequence_is_dropped),
		RUNNING_TEST(a_shortage_of_memory_drops_packets_and_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
