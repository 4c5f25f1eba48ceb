// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Fills the buffers of a receive queue, completes them, and polls. */

#include "net_rx_host.h"

struct rx_host rx;

static void rx_start(struct kunit *test)
{
	const struct Vmxnet3_RxQueueConf *conf;

	rx = (struct rx_host){ .desc = pvrdma_nic_rx_desc(&fixture.nic, QUEUE) };
	rx.rxq = (struct pvrdma_rxq){
		.nic = &fixture.nic,
		.index = QUEUE,
		.napi = &rx.napi,
		.counters = &fixture.counters,
	};
	/* The NAPI instance is never enabled, so it needs no poll function. */
	netif_napi_add(fixture.netdev, &rx.napi, NULL);
	KUNIT_ASSERT_EQ(test, pvrdma_rxq_alloc(&rx.rxq, &fixture.config), 0);
	pvrdma_rxq_start(&rx.rxq);
	pvrdma_rxq_ring_doorbells(&rx.rxq);

	conf = &rx.desc->conf;
	for (int i = 0; i < PVRDMA_RX_RINGS; i++)
		rx.rings[i] = host_ring_open(test, conf->rxRingBasePA[i], conf->rxRingSize[i]);
	rx.comp = host_ring_open(test, conf->compRingBasePA, conf->compRingSize);
}

static void rx_stop(void)
{
	consume_skb(hooks.received);
	hooks.received = NULL;
	pvrdma_rxq_stop(&rx.rxq);
	pvrdma_rxq_free(&rx.rxq);
	netif_napi_del(&rx.napi);
}

int rx_init(struct kunit *test)
{
	net_fixture_init(test);
	rx_start(test);
	return 0;
}

void rx_exit(struct kunit *test)
{
	rx_stop();
	net_fixture_exit(test);
}

void rx_rebuild(struct kunit *test)
{
	rx_stop();
	rx_start(test);
}

/*
 * Puts up to @len bytes of the frame, from @offset on, in a ring's next buffer, which must be
 * armed. Returns word 0 of a completion for it.
 */
u32 host_fill(struct kunit *test, u32 ring_id, u32 offset, u32 *len)
{
	struct host_ring *ring = &rx.rings[ring_id];
	const struct Vmxnet3_RxDesc *desc = (struct Vmxnet3_RxDesc *)ring->entries + ring->next;
	u32 capacity = le32_get_bits(desc->word2, VMXNET3_RXD_LEN);
	u32 index = ring->next;

	KUNIT_ASSERT_EQ(test, le32_get_bits(desc->word2, VMXNET3_RXD_GEN), ring->gen);
	KUNIT_ASSERT_EQ(test, le32_get_bits(desc->word2, VMXNET3_RXD_BTYPE), ring_id);
	KUNIT_ASSERT_GE(test, capacity, VMXNET3_MIN_T0_BUF_SIZE);

	*len = min(*len, capacity);
	memcpy(host_pointer(desc->addr), fixture.frame + offset, *len);
	host_ring_advance(ring);
	return index | FIELD_PREP(VMXNET3_RCD_RQID, QUEUE + ring_id * QUEUES);
}

void host_complete_rx(struct words words)
{
	struct Vmxnet3_RxCompDesc *descs = rx.comp.entries;

	descs[rx.comp.next] = (struct Vmxnet3_RxCompDesc){
		cpu_to_le32(words.word0),
		cpu_to_le32(words.word1),
		cpu_to_le32(words.word2),
		cpu_to_le32(words.word3 | FIELD_PREP(VMXNET3_RCD_GEN, rx.comp.gen)),
	};
	host_ring_advance(&rx.comp);
}

/* Completes a ring's next buffer with any length, whether or not it fits. */
void host_complete_buffer(struct kunit *test, u32 ring, u32 ends, u32 len)
{
	u32 written = len;

	host_complete_rx(WORDS(.word0 = host_fill(test, ring, 0, &written) | ends, .word2 = len));
}

/*
 * Delivers a frame, and adds the bits of @last to its last completion. The bits of @first are added
 * to its first completion, unless the frame has only one.
 */
void host_post_frame(struct kunit *test, u32 frame_len, struct words first, struct words last)
{
	last.word0 |= EOP;
	for (u32 done = 0, len; done < frame_len; done += len) {
		struct words words = done ? WORDS() : first;
		u32 place;

		len = frame_len - done;
		place = host_fill(test, done ? PVRDMA_RX_BODY : PVRDMA_RX_HEAD, done, &len);
		if (done + len == frame_len)
			words = last;
		words.word0 |= place | (done ? 0 : SOP);
		words.word2 |= len;
		host_complete_rx(words);
	}
}

/* Polls as NAPI would, until the budget is not used up. Returns how many packets came. */
u32 rx_poll(struct kunit *test)
{
	u32 first = hooks.nreceived;
	int work;

	do {
		u32 before = hooks.nreceived;

		local_bh_disable();
		work = pvrdma_rxq_poll(&rx.rxq, NAPI_POLL_WEIGHT);
		local_bh_enable();
		KUNIT_ASSERT_LE(test, work, NAPI_POLL_WEIGHT);
		KUNIT_ASSERT_LE(test, hooks.nreceived - before, NAPI_POLL_WEIGHT);
	} while (work == NAPI_POLL_WEIGHT);
	return hooks.nreceived - first;
}

/* Polls for one packet, which must be the first @len bytes of the frame. */
const struct sk_buff *expect_frame(struct kunit *test, u32 len)
{
	static u8 copy[MAX_FRAME];

	KUNIT_ASSERT_EQ(test, rx_poll(test), 1);
	skb_push(hooks.received, ETH_HLEN);
	KUNIT_ASSERT_EQ(test, hooks.received->len, len);
	KUNIT_ASSERT_EQ(test, skb_copy_bits(hooks.received, 0, copy, len), 0);
	KUNIT_ASSERT_EQ(test, memcmp(copy, fixture.frame, len), 0);
	KUNIT_ASSERT_EQ(test, skb_get_rx_queue(hooks.received), QUEUE);
	return hooks.received;
}

const struct sk_buff *receive(struct kunit *test, u32 len, struct words last)
{
	host_post_frame(test, len, WORDS(), last);
	return expect_frame(test, len);
}
