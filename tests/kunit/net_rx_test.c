// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The receive rings: the completions that are accepted, and the buffers that are offered. */

#include "net_rx_host.h"

#define HEAD PVRDMA_RX_HEAD
#define BODY PVRDMA_RX_BODY

/* A frame that takes a buffer from each ring. */
static void receive_from_both_rings(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, skb_shinfo(receive(test, 3000, WORDS()))->nr_frags, 1);
}

/*
 * Expects a poll to deliver nothing, and @counter to stand at @count. Then receives for two laps of
 * both rings, which fails if any slot has been lost.
 */
static void expect_dropped(struct kunit *test, enum pvrdma_eth_counter counter, u32 count)
{
	KUNIT_EXPECT_EQ(test, rx_poll(test), 0);
	KUNIT_EXPECT_EQ(test, count_of(counter), count);
	for (int i = 0; i < 2 * RING_SIZE; i++)
		receive_from_both_rings(test);
}

/* Uses up a ring's next buffer without writing to it. Returns word 0 of a completion for it. */
static u32 skip_buffer(struct kunit *test, u32 ring)
{
	u32 none = 0;

	return host_fill(test, ring, 0, &none);
}

static void a_receive_queue_describes_its_rings(struct kunit *test)
{
	fixture.config.rx_size[BODY] = 32;
	rx_rebuild(test);
	KUNIT_EXPECT_EQ(test, rx.rings[HEAD].size, RING_SIZE);
	KUNIT_EXPECT_EQ(test, rx.rings[BODY].size, 32);
	KUNIT_EXPECT_EQ(test, rx.comp.size, RING_SIZE + 32);
	KUNIT_EXPECT_EQ(test, rx.desc->conf.intrIdx, QUEUE + 1);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(rx.desc->conf.ddPA), 0);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(rx.desc->conf.ddLen), 0);
}

static void frames_of_every_size_arrive_whole(struct kunit *test)
{
	for (u32 len = ETH_HLEN; len < MAX_FRAME; len += len < 2000 ? 1 : 997)
		receive(test, len, WORDS());
	receive(test, MAX_FRAME, WORDS());
	KUNIT_EXPECT_FALSE(test, skb_is_nonlinear(receive(test, VLAN_ETH_FRAME_LEN, WORDS())));
	KUNIT_EXPECT_EQ(test, count_of(PVRDMA_RX_BAD_COMPLETIONS), 0);
}

static void a_full_ring_is_drained_within_the_budget(struct kunit *test)
{
	for (int lap = 0; lap < 3; lap++) {
		for (int i = 0; i < RING_SIZE - 1; i++)
			host_post_frame(test, 100, WORDS(), WORDS());
		KUNIT_ASSERT_EQ(test, rx_poll(test), RING_SIZE - 1);
	}
}

static void a_packet_may_span_polls_or_be_cut_off_by_a_stop(struct kunit *test)
{
	host_complete_buffer(test, HEAD, SOP, 1000);
	KUNIT_ASSERT_EQ(test, rx_poll(test), 0);
	host_complete_buffer(test, BODY, EOP, 500);
	KUNIT_ASSERT_EQ(test, rx_poll(test), 1);
	KUNIT_EXPECT_EQ(test, hooks.received->len, 1500 - ETH_HLEN);

	host_complete_buffer(test, HEAD, SOP, 1000);
	KUNIT_EXPECT_EQ(test, rx_poll(test), 0);
}

static void empty_completions_carry_no_data(struct kunit *test)
{
	host_complete_buffer(test, HEAD, SOP | EOP, 0);
	KUNIT_ASSERT_EQ(test, rx_poll(test), 0);

	host_complete_buffer(test, HEAD, SOP, 1000);
	host_complete_buffer(test, BODY, 0, 0);
	host_complete_rx(WORDS(.word0 = skip_buffer(test, BODY) | EOP, .word3 = TCP4_GOOD));
	KUNIT_EXPECT_EQ(test, (u8)expect_frame(test, 1000)->ip_summed, CHECKSUM_UNNECESSARY);
	expect_dropped(test, PVRDMA_RX_BAD_COMPLETIONS, 0);
}

static void skipped_buffers_are_armed_again(struct kunit *test)
{
	for (int i = 0; i < RING_SIZE; i++) {
		for (int skipped = 0; skipped < 6; skipped++)
			skip_buffer(test, skipped % 2);
		receive_from_both_rings(test);
	}
}

static void expect_doorbells(struct kunit *test, u32 head, u32 body)
{
	KUNIT_EXPECT_EQ(test, take_pt_reg(VMXNET3_REG_RXPROD, QUEUE), head);
	KUNIT_EXPECT_EQ(test, take_pt_reg(VMXNET3_REG_RXPROD2, QUEUE), body);
}

static void doorbells_ring_at_the_start_and_then_on_request(struct kunit *test)
{
	expect_doorbells(test, RING_SIZE - 1, RING_SIZE - 1);
	receive_from_both_rings(test);
	expect_doorbells(test, NOT_WRITTEN, NOT_WRITTEN);

	rx.desc->ctrl.updateRxProd = 1;
	receive_from_both_rings(test);
	expect_doorbells(test, 1, 1);
	receive(test, 100, WORDS());
	expect_doorbells(test, 2, NOT_WRITTEN);
}

static u32 nbarriers;
static bool address_came_first;

static void look_at_the_spare_slot(void)
{
	const struct Vmxnet3_RxDesc *descs = rx.rings[HEAD].entries;

	address_came_first = descs[RING_SIZE - 1].addr && !descs[RING_SIZE - 1].word2;
	nbarriers++;
}

static void finish_writing_the_length(void)
{
	struct Vmxnet3_RxCompDesc *comp = rx.comp.entries;

	comp->word2 = cpu_to_le32(77);
}

static void barriers_separate_the_generation_from_the_rest(struct kunit *test)
{
	nbarriers = 0;
	hooks.on_write_barrier = look_at_the_spare_slot;
	hooks.on_read_barrier = finish_writing_the_length;
	host_complete_buffer(test, HEAD, SOP | EOP, 100);
	expect_frame(test, 77);
	KUNIT_ASSERT_EQ(test, nbarriers, 1);
	KUNIT_EXPECT_TRUE(test, address_came_first);
}

static void frames_with_errors_are_dropped(struct kunit *test)
{
	host_post_frame(test, 100, WORDS(), WORDS(.word2 = VMXNET3_RCD_ERR));
	host_post_frame(test, 9000, WORDS(), WORDS(.word2 = VMXNET3_RCD_ERR));
	expect_dropped(test, PVRDMA_RX_FRAME_ERRORS, 2);
}

static void a_bad_index_or_queue_is_dropped(struct kunit *test)
{
	static const u32 places[] = {
		QUEUE << 16 | (RING_SIZE - 1), /* the slot that is not armed */
		QUEUE << 16 | RING_SIZE,
		QUEUE << 16 | 4095,
		(QUEUE + 1) << 16,
		(QUEUE + 2 * QUEUES) << 16, /* a data ring, of which there is none */
		1023 << 16,
	};

	for (u32 i = 0; i < ARRAY_SIZE(places); i++) {
		skip_buffer(test, HEAD);
		host_complete_rx(WORDS(.word0 = places[i] | SOP | EOP, .word2 = 100));
	}
	expect_dropped(test, PVRDMA_RX_BAD_COMPLETIONS, ARRAY_SIZE(places));
}

static void a_bad_length_is_dropped_with_the_rest_of_its_packet(struct kunit *test)
{
	const struct Vmxnet3_RxDesc *head = rx.rings[HEAD].entries;

	host_complete_buffer(test, HEAD, SOP | EOP,
			     le32_get_bits(head->word2, VMXNET3_RXD_LEN) + 1);
	host_complete_buffer(test, HEAD, SOP | EOP, ETH_HLEN - 1);

	host_complete_buffer(test, HEAD, SOP, 0);
	host_complete_buffer(test, BODY, EOP, 100);

	host_complete_buffer(test, HEAD, SOP, 100);
	host_complete_buffer(test, BODY, 0, SZ_4K + 1);
	host_complete_buffer(test, BODY, EOP, 100);
	expect_dropped(test, PVRDMA_RX_BAD_COMPLETIONS, 4);
}

static void a_bad_sequence_is_dropped(struct kunit *test)
{
	host_complete_buffer(test, BODY, EOP, 100);
	host_complete_buffer(test, BODY, SOP | EOP, 100);
	host_complete_buffer(test, HEAD, SOP, 100);
	host_complete_buffer(test, HEAD, EOP, 100);
	expect_dropped(test, PVRDMA_RX_BAD_COMPLETIONS, 3);

	host_complete_buffer(test, HEAD, SOP, 100);
	for (int n = 2; n <= 19; n++)
		host_complete_buffer(test, BODY, n == 19 ? EOP : 0, 100);
	expect_dropped(test, PVRDMA_RX_BAD_COMPLETIONS, 4);

	/* A packet that never ends is dropped, but the next packet is still received. */
	host_complete_buffer(test, HEAD, SOP, 100);
	receive(test, 200, WORDS());
	KUNIT_EXPECT_EQ(test, count_of(PVRDMA_RX_BAD_COMPLETIONS), 5);
}

static void a_shortage_of_memory_drops_packets_and_passes(struct kunit *test)
{
	/* A frame of three buffers needs their three replacements and an skb. */
	for (u32 n = 0; n < 4 * RING_SIZE; n++) {
		hooks.failing_allocation = 1 + n % 4;
		host_post_frame(test, 9000, WORDS(), WORDS());
		KUNIT_ASSERT_EQ(test, rx_poll(test), 0);
	}
	expect_dropped(test, PVRDMA_RX_ALLOC_FAILURES, 4 * RING_SIZE);
	KUNIT_EXPECT_EQ(test, count_of(PVRDMA_RX_BAD_COMPLETIONS), 0);
}

static void add_data_ring(struct kunit *test, u32 slot_size)
{
	fixture.config.rx_slot_size = slot_size;
	rx_rebuild(test);
	KUNIT_ASSERT_EQ(test, le16_to_cpu(rx.desc->conf.rxDataRingDescSize), slot_size);
}

/* Uses up a head buffer without writing to it. The length need not fit the slot. */
static void complete_slot(struct kunit *test, u32 ends, u32 len)
{
	const struct Vmxnet3_RxQueueConf *conf = &rx.desc->conf;
	u32 index = FIELD_GET(VMXNET3_RCD_RXDIDX, skip_buffer(test, HEAD));
	u32 slot_size = le16_to_cpu(conf->rxDataRingDescSize);

	memcpy(host_pointer(conf->rxDataRingBasePA) + index * slot_size, fixture.frame,
	       min(len, slot_size));
	host_complete_rx(WORDS(.word0 = (QUEUE + 2 * QUEUES) << 16 | index | ends, .word2 = len));
}

static void short_frames_are_copied_from_the_data_ring(struct kunit *test)
{
	const struct Vmxnet3_RxDesc *descs;
	__le64 first_buffer;

	add_data_ring(test, 320);
	descs = rx.rings[HEAD].entries;
	first_buffer = descs->addr;

	for (u32 len = ETH_HLEN; len <= 320; len++) {
		/* Each frame differs, so that a stale slot would show. */
		fixture.frame[0] = len;
		complete_slot(test, SOP | EOP, len);
		expect_frame(test, len);
	}
	KUNIT_EXPECT_EQ(test, count_of(PVRDMA_RX_DATA_RING), 320 - ETH_HLEN + 1);
	KUNIT_EXPECT_EQ(test, descs->addr, first_buffer);

	/* A merged packet ends with an empty buffer, wherever it starts. */
	complete_slot(test, SOP, 200);
	host_complete_buffer(test, BODY, EOP, 0);
	expect_frame(test, 200);
	expect_dropped(test, PVRDMA_RX_BAD_COMPLETIONS, 0);
}

static void a_bad_completion_in_the_data_ring_is_dropped(struct kunit *test)
{
	add_data_ring(test, 128);
	complete_slot(test, SOP | EOP, 129);
	complete_slot(test, SOP | EOP, ETH_HLEN - 1);

	host_complete_buffer(test, HEAD, SOP, 100);
	complete_slot(test, EOP, 100);

	skip_buffer(test, HEAD);
	host_complete_rx(
		WORDS(.word0 = (QUEUE + 2 * QUEUES) << 16 | RING_SIZE | SOP | EOP, .word2 = 100));
	expect_dropped(test, PVRDMA_RX_BAD_COMPLETIONS, 4);
}

static void a_frame_in_the_data_ring_is_dropped_for_want_of_an_skb(struct kunit *test)
{
	add_data_ring(test, 128);
	hooks.failing_allocation = 1;
	complete_slot(test, SOP | EOP, 100);
	expect_dropped(test, PVRDMA_RX_ALLOC_FAILURES, 1);
}

/*
 * The health check restarts a queue after too many bad completions in a row. Frames with errors
 * must not count as such, or a remote sender could cause restarts.
 */
static void bad_completions_in_a_row_are_counted_and_bad_frames_are_not(struct kunit *test)
{
	for (int i = 0; i < 3; i++) {
		host_complete_buffer(test, BODY, SOP | EOP, 100);
		host_post_frame(test, 100, WORDS(), WORDS(.word2 = VMXNET3_RCD_ERR));
	}
	rx_poll(test);
	KUNIT_EXPECT_EQ(test, rx.rxq.bad_in_a_row, 3);
	KUNIT_EXPECT_EQ(test, rx.rxq.completed, 0);

	receive(test, 100, WORDS());
	KUNIT_EXPECT_EQ(test, rx.rxq.bad_in_a_row, 0);
	KUNIT_EXPECT_EQ(test, rx.rxq.completed, 1);
}

static void rings_are_numbered_by_the_count_of_receive_queues(struct kunit *test)
{
	fixture.nic.max_txqs = 1;
	pvrdma_nic_write_config(&fixture.nic, &fixture.config, 0);
	add_data_ring(test, 128);

	receive_from_both_rings(test);
	complete_slot(test, SOP | EOP, 100);
	expect_frame(test, 100);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_receive_queue_describes_its_rings),
	KUNIT_CASE(frames_of_every_size_arrive_whole),
	KUNIT_CASE(a_full_ring_is_drained_within_the_budget),
	KUNIT_CASE(a_packet_may_span_polls_or_be_cut_off_by_a_stop),
	KUNIT_CASE(empty_completions_carry_no_data),
	KUNIT_CASE(skipped_buffers_are_armed_again),
	KUNIT_CASE(doorbells_ring_at_the_start_and_then_on_request),
	KUNIT_CASE(barriers_separate_the_generation_from_the_rest),
	KUNIT_CASE(frames_with_errors_are_dropped),
	KUNIT_CASE(a_bad_index_or_queue_is_dropped),
	KUNIT_CASE(a_bad_length_is_dropped_with_the_rest_of_its_packet),
	KUNIT_CASE(a_bad_sequence_is_dropped),
	KUNIT_CASE(a_shortage_of_memory_drops_packets_and_passes),
	KUNIT_CASE(short_frames_are_copied_from_the_data_ring),
	KUNIT_CASE(a_bad_completion_in_the_data_ring_is_dropped),
	KUNIT_CASE(a_frame_in_the_data_ring_is_dropped_for_want_of_an_skb),
	KUNIT_CASE(bad_completions_in_a_row_are_counted_and_bad_frames_are_not),
	KUNIT_CASE(rings_are_numbered_by_the_count_of_receive_queues),
	{},
};

static struct kunit_suite suite = {
	.name = "pvrdma_net_rx",
	.init = rx_init,
	.exit = rx_exit,
	.test_cases = cases,
};
kunit_test_suite(suite);
