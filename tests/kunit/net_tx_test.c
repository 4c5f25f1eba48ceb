// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The transmit ring: descriptors, doorbells and completions. */

#include <linux/hw_breakpoint.h>

#include "net_tx_host.h"

struct shape {
	u32 linear, nfrags, frag_size;
	u32 ndescs;
	bool copied;
};

static bool queue_is_stopped(void)
{
	return netif_tx_queue_stopped(tx.txq.stack_queue);
}

static void transmit_short(struct kunit *test, bool more)
{
	transmit(test, make_skb(test, ETH_ZLEN, 0, 0), more);
}

static void expect_shape(struct kunit *test, const struct shape *shape)
{
	const struct host_packet *packet =
		send_through(test, make_skb(test, shape->linear, shape->nfrags, shape->frag_size));

	KUNIT_ASSERT_EQ(test, packet->len, shape->linear + shape->nfrags * shape->frag_size);
	KUNIT_ASSERT_EQ(test, memcmp(packet->data, fixture.frame, packet->len), 0);
	KUNIT_ASSERT_EQ(test, packet->ndescs, shape->ndescs);
	KUNIT_ASSERT_EQ(test, packet->from_data_ring, shape->copied);
	KUNIT_ASSERT_EQ(test, packet->word3 & ~(VMXNET3_TXD_EOP | VMXNET3_TXD_CQ), 0);
}

static void a_transmit_queue_describes_its_rings(struct kunit *test)
{
	const struct Vmxnet3_TxQueueConf *conf = &tx.desc->conf;

	KUNIT_EXPECT_EQ(test, tx.ring.size, RING_SIZE);
	KUNIT_EXPECT_EQ(test, tx.comp.size, RING_SIZE);
	KUNIT_EXPECT_EQ(test, host_ring_open(test, conf->dataRingBasePA, conf->dataRingSize).size,
			RING_SIZE);
	KUNIT_EXPECT_EQ(test, le16_to_cpu(conf->txDataRingDescSize), VMXNET3_HDR_COPY_SIZE);
	KUNIT_EXPECT_EQ(test, conf->intrIdx, QUEUE + 1);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(conf->ddPA), 0);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(conf->ddLen), 0);
}

/*
 * A round takes 29 descriptors, which is coprime with the ring's size, so each shape of packet
 * starts at each slot in turn.
 */
static void frames_of_every_shape_are_sent_whole_across_many_wraps(struct kunit *test)
{
	static const struct shape shapes[] = {
		{ 60, 0, 0, 1, true },	   { 14, 2, 57, 1, true },    { 128, 1, 1, 2, true },
		{ 129, 0, 0, 1, false },   { 16384, 0, 0, 1, false }, { 16385, 0, 0, 2, false },
		{ 66, 1, 32768, 3, true }, { 200, 3, 0, 1, false },   { 66, 15, 100, 16, true },
		{ 66, 16, 100, 1, false },
	};

	for (u32 n = 0; n < RING_SIZE * ARRAY_SIZE(shapes); n++)
		expect_shape(test, &shapes[n % ARRAY_SIZE(shapes)]);
	KUNIT_EXPECT_EQ(test, count_of(PVRDMA_TX_LINEARIZED), RING_SIZE);
}

static void short_frames_are_padded_with_zeros(struct kunit *test)
{
	const struct host_packet *packet;

	for (int i = 0; i < RING_SIZE; i++)
		send_through(test, make_skb(test, 128, 0, 0));
	packet = send_through(test, make_skb(test, 42, 0, 0));
	KUNIT_EXPECT_EQ(test, packet->len, ETH_ZLEN);
	KUNIT_EXPECT_NULL(test, memchr_inv(packet->data + 42, 0, ETH_ZLEN - 42));
}

static u32 nbarriers;
static bool ready_but_for_the_first;

static void look_at_three_descs(void)
{
	const struct Vmxnet3_TxDesc *descs = tx.ring.entries;

	ready_but_for_the_first = !host_has_packet() && descs[0].addr &&
				  le32_get_bits(descs[2].word2, VMXNET3_TXD_GEN) &&
				  hooks.bytes_in_flight && take_tx_doorbell() == NOT_WRITTEN;
	nbarriers++;
}

static void a_polling_host_sees_a_packet_only_after_the_barrier(struct kunit *test)
{
	nbarriers = 0;
	hooks.on_write_barrier = look_at_three_descs;
	transmit(test, make_skb(test, 100, 2, 100), false);
	KUNIT_ASSERT_EQ(test, nbarriers, 1);
	KUNIT_EXPECT_TRUE(test, ready_but_for_the_first);
	KUNIT_EXPECT_EQ(test, host_take_packet(test)->ndescs, 3);
}

static void a_batch_rings_once(struct kunit *test)
{
	for (int i = 0; i < 9; i++)
		transmit_short(test, true);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), NOT_WRITTEN);

	transmit_short(test, false);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 10);
	KUNIT_EXPECT_EQ(test, count_of(PVRDMA_TX_DOORBELLS), 1);
}

static void plug(const struct pvrdma_nic *nic)
{
	migrate_disable();
	pvrdma_tx_plug(nic);
}

static unsigned long unplug(void)
{
	unsigned long waiting = pvrdma_tx_unplug();

	migrate_enable();
	return waiting;
}

static void the_packets_of_a_plug_are_valid_at_once_and_share_a_doorbell(struct kunit *test)
{
	plug(tx.txq.nic);
	for (int i = 0; i < 3; i++) {
		transmit_short(test, false);
		KUNIT_EXPECT_EQ(test, host_take_packet(test)->len, ETH_ZLEN);
	}
	KUNIT_EXPECT_EQ(test, unplug(), BIT(QUEUE));
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), NOT_WRITTEN);

	local_bh_disable();
	pvrdma_txq_lock_and_end_batch(&tx.txq);
	local_bh_enable();
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 3);

	plug(tx.txq.nic);
	KUNIT_EXPECT_EQ(test, unplug(), 0);
	transmit_short(test, false);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 4);
}

/* With PREEMPT_RT one poll can preempt another. It must not use or end the other poll's plug. */
static long poll_and_transmit(void *skb)
{
	plug(tx.txq.nic);
	try_transmit(skb, false);
	return unplug();
}

static void a_plug_holds_no_packet_of_netpoll_another_task_or_another_nic(struct kunit *test)
{
	struct sk_buff *skb = make_skb(test, ETH_ZLEN, 0, 0);

	plug(tx.txq.nic);
	local_irq_disable();
	netdev_xmit_set_more(false);
	pvrdma_txq_xmit(&tx.txq, skb);
	local_irq_enable();
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 1);

	skb = make_skb(test, ETH_ZLEN, 0, 0);
	KUNIT_EXPECT_EQ(test, work_on_cpu(smp_processor_id(), poll_and_transmit, skb), 0);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 2);
	transmit_short(test, false);
	KUNIT_EXPECT_EQ(test, unplug(), BIT(QUEUE));

	plug(NULL);
	transmit_short(test, false);
	KUNIT_EXPECT_EQ(test, unplug(), 0);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 4);
}

static void the_doorbell_waits_for_the_threshold_and_is_never_lost(struct kunit *test)
{
	struct Vmxnet3_TxQueueCtrl *ctrl = &tx.desc->ctrl;

	ctrl->txThreshold = cpu_to_le32(6);
	transmit_short(test, false);
	transmit(test, make_tso(test, false, 1, 3 * MSS + 1), false);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(ctrl->txNumDeferred), 5);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), NOT_WRITTEN);

	/* The host clears the count just as it reaches the threshold, in the middle of a batch. */
	transmit_short(test, true);
	ctrl->txNumDeferred = 0;
	transmit_short(test, false);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 5);
}

static void stop_polling(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	tx.desc->ctrl.txThreshold = cpu_to_le32(1);
}

/*
 * A host that stops polling lowers the threshold and looks at the ring once more. If that look
 * just misses a packet, only a doorbell sends it. A hardware watchpoint on the store that makes
 * the descriptor valid lowers the threshold at the last moment that the driver must notice.
 */
static void the_threshold_is_read_after_the_descriptor_is_valid(struct kunit *test)
{
	struct Vmxnet3_TxDesc *first = tx.ring.entries;
	struct perf_event *__percpu *watchpoint;
	struct perf_event_attr attr;

	hw_breakpoint_init(&attr);
	attr.bp_addr = (unsigned long)&first->word2;
	attr.bp_len = HW_BREAKPOINT_LEN_4;
	attr.bp_type = HW_BREAKPOINT_W;
	tx.desc->ctrl.txThreshold = cpu_to_le32(64);

	watchpoint = register_wide_hw_breakpoint(&attr, stop_polling, NULL);
	KUNIT_ASSERT_FALSE(test, IS_ERR((void __force *)watchpoint));
	KUNIT_EXPECT_EQ(test, try_transmit(make_skb(test, 100, 2, 100), false), NETDEV_TX_OK);
	unregister_wide_hw_breakpoint(watchpoint);

	KUNIT_ASSERT_EQ(test, le32_to_cpu(tx.desc->ctrl.txThreshold), 1);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 3);
}

static void a_full_ring_stops_the_queue_and_keeps_its_buffers(struct kunit *test)
{
	u32 sent = 0;

	tx.desc->ctrl.txThreshold = cpu_to_le32(1000);
	for (; !queue_is_stopped(); sent++)
		transmit(test, make_skb(test, 100, 4, 1000), true);
	KUNIT_ASSERT_EQ(test, sent, 15);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 15 * 5);
	KUNIT_EXPECT_EQ(test, count_of(PVRDMA_TX_DOORBELLS), 1);

	tx_poll();
	KUNIT_EXPECT_TRUE(test, queue_is_stopped());
	for (u32 i = 0; i < sent; i++)
		KUNIT_EXPECT_EQ(test, memcmp(host_take_packet(test)->data, fixture.frame, 4100), 0);

	/* One completion may stand for several packets. Stopping the queue frees the last. */
	host_complete_tx(14 * 5 - 1);
	tx_poll();
	KUNIT_EXPECT_FALSE(test, queue_is_stopped());
	KUNIT_EXPECT_EQ(test, tx.live_skbs, 1);
	KUNIT_EXPECT_EQ(test, hooks.bytes_in_flight, 4100);
}

/* With every slot in use, the ring's indices would be those of an empty one. */
static void the_queue_stops_before_a_packet_could_fill_the_ring(struct kunit *test)
{
	struct sk_buff *skb = make_skb(test, ETH_ZLEN, 0, 0);
	u32 sent = 0;

	for (; !queue_is_stopped(); sent++)
		transmit_short(test, false);
	KUNIT_EXPECT_EQ(test, sent, RING_SIZE - VMXNET3_MAX_TSO_TXD_PER_PKT);

	/* A poll's wake-up can come after the ring has filled again. */
	netif_tx_start_queue(tx.txq.stack_queue);
	KUNIT_ASSERT_EQ(test, try_transmit(skb, false), NETDEV_TX_BUSY);
	KUNIT_EXPECT_TRUE(test, queue_is_stopped());
	consume_skb(skb);
}

static void a_failed_mapping_drops_the_packet_and_ends_the_batch(struct kunit *test)
{
	for (u32 failing = 1; failing <= 4; failing++) {
		transmit_short(test, true);
		hooks.failing_allocation = failing;
		transmit(test, make_skb(test, 200, 3, 100), true);

		KUNIT_EXPECT_EQ(test, count_of(PVRDMA_TX_DROPPED), failing);
		KUNIT_EXPECT_EQ(test, take_tx_doorbell(), failing);
		KUNIT_EXPECT_EQ(test, tx.live_skbs, failing);
		KUNIT_EXPECT_EQ(test, host_take_packet(test)->len, ETH_ZLEN);
		KUNIT_EXPECT_FALSE(test, host_has_packet());
	}
}

static void malformed_completions_free_nothing(struct kunit *test)
{
	/* The bad indices are: outside the ring, unsent, inside a packet, and already completed. */
	static const u32 indices[] = { 4095, RING_SIZE, 4, 2, 0 };

	send_through(test, make_skb(test, ETH_ZLEN, 0, 0));
	transmit(test, make_skb(test, 100, 2, 100), false);
	for (u32 i = 0; i < ARRAY_SIZE(indices); i++) {
		host_complete_tx(indices[i]);
		tx_poll();
		KUNIT_EXPECT_EQ(test, count_of(PVRDMA_TX_BAD_COMPLETIONS), i + 1);
		KUNIT_EXPECT_EQ(test, tx.live_skbs, 1);
		KUNIT_EXPECT_EQ(test, hooks.bytes_in_flight, 300);
	}

	host_complete_tx(3);
	tx_poll();
	KUNIT_EXPECT_EQ(test, tx.live_skbs, 0);
	KUNIT_EXPECT_EQ(test, hooks.bytes_in_flight, 0);
}

static void stop_polling_if_the_packet_is_valid(void)
{
	if (host_has_packet())
		tx.desc->ctrl.txThreshold = cpu_to_le32(1);
}

/*
 * Without a full barrier, the CPU may load the threshold while the descriptor is still in its store
 * buffer.
 */
static void a_full_barrier_comes_between_the_descriptor_and_the_threshold(struct kunit *test)
{
	tx.desc->ctrl.txThreshold = cpu_to_le32(64);
	hooks.on_full_barrier = stop_polling_if_the_packet_is_valid;
	transmit_short(test, false);
	KUNIT_EXPECT_EQ(test, take_tx_doorbell(), 1);
}

static void larger_slots_take_longer_frames_and_headers(struct kunit *test)
{
	static const struct shape shapes[] = {
		{ 129, 0, 0, 1, true },	 { 320, 0, 0, 1, true }, { 20, 3, 100, 1, true },
		{ 321, 0, 0, 1, false }, { 320, 1, 1, 2, true }, { 60, 0, 0, 1, true },
	};

	fixture.config.tx_slot_size = 320;
	tx_rebuild(test);
	KUNIT_ASSERT_EQ(test, le16_to_cpu(tx.desc->conf.txDataRingDescSize), 320);
	for (u32 n = 0; n < RING_SIZE * ARRAY_SIZE(shapes); n++)
		expect_shape(test, &shapes[n % ARRAY_SIZE(shapes)]);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_transmit_queue_describes_its_rings),
	KUNIT_CASE(frames_of_every_shape_are_sent_whole_across_many_wraps),
	KUNIT_CASE(short_frames_are_padded_with_zeros),
	KUNIT_CASE(a_polling_host_sees_a_packet_only_after_the_barrier),
	KUNIT_CASE(a_batch_rings_once),
	KUNIT_CASE(the_packets_of_a_plug_are_valid_at_once_and_share_a_doorbell),
	KUNIT_CASE(a_plug_holds_no_packet_of_netpoll_another_task_or_another_nic),
	KUNIT_CASE(the_doorbell_waits_for_the_threshold_and_is_never_lost),
	KUNIT_CASE(the_threshold_is_read_after_the_descriptor_is_valid),
	KUNIT_CASE(a_full_ring_stops_the_queue_and_keeps_its_buffers),
	KUNIT_CASE(the_queue_stops_before_a_packet_could_fill_the_ring),
	KUNIT_CASE(a_failed_mapping_drops_the_packet_and_ends_the_batch),
	KUNIT_CASE(malformed_completions_free_nothing),
	KUNIT_CASE(a_full_barrier_comes_between_the_descriptor_and_the_threshold),
	KUNIT_CASE(larger_slots_take_longer_frames_and_headers),
	{},
};

static struct kunit_suite suite = {
	.name = "pvrdma_net_tx",
	.init = tx_init,
	.exit = tx_exit,
	.test_cases = cases,
};
kunit_test_suite(suite);
