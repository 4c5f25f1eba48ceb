// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Gives packets to a transmit queue, and reads them back by the rules of the strictest host. */

#include <linux/tcp.h>

#include "net_tx_host.h"

#define FRAG_OFFSET 8

struct tx_host tx;

static void tx_start(struct kunit *test)
{
	const struct Vmxnet3_TxQueueConf *conf;

	tx = (struct tx_host){ .desc = pvrdma_nic_tx_desc(&fixture.nic, QUEUE) };
	tx.txq = (struct pvrdma_txq){
		.nic = &fixture.nic,
		.index = QUEUE,
		.stack_queue = netdev_get_tx_queue(fixture.netdev, QUEUE),
		.xmit_counters = &fixture.counters,
		.poll_counters = &fixture.counters,
	};
	KUNIT_ASSERT_EQ(test, pvrdma_txq_alloc(&tx.txq, &fixture.config), 0);
	pvrdma_txq_start(&tx.txq);

	conf = &tx.desc->conf;
	tx.ring = host_ring_open(test, conf->txRingBasePA, conf->txRingSize);
	tx.comp = host_ring_open(test, conf->compRingBasePA, conf->compRingSize);
	tx.desc->ctrl.txThreshold = cpu_to_le32(1);
}

static void tx_stop(struct kunit *test)
{
	pvrdma_txq_stop(&tx.txq);
	pvrdma_txq_free(&tx.txq);
	KUNIT_EXPECT_EQ(test, tx.live_skbs, 0);
}

int tx_init(struct kunit *test)
{
	net_fixture_init(test);
	tx_start(test);
	return 0;
}

void tx_exit(struct kunit *test)
{
	tx_stop(test);
	net_fixture_exit(test);
}

void tx_rebuild(struct kunit *test)
{
	tx_stop(test);
	tx_start(test);
}

static void count_freed_skb(struct sk_buff *skb)
{
	tx.live_skbs--;
}

struct sk_buff *make_skb(struct kunit *test, u32 linear, u32 nfrags, u32 frag_size)
{
	struct sk_buff *skb = alloc_skb(linear, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb_put_data(skb, fixture.frame, linear);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb->protocol = eth_hdr(skb)->h_proto;
	skb->dev = fixture.netdev;
	skb->destructor = count_freed_skb;
	tx.live_skbs++;

	for (u32 i = 0; i < nfrags; i++) {
		struct page *page = alloc_pages(GFP_KERNEL | __GFP_COMP,
						get_order(FRAG_OFFSET + frag_size));

		KUNIT_ASSERT_NOT_NULL(test, page);
		memcpy(page_address(page) + FRAG_OFFSET, fixture.frame + skb->len, frag_size);
		skb_add_rx_frag(skb, i, page, FRAG_OFFSET, frag_size, page_size(page));
	}
	return skb;
}

/* Makes a TCP packet whose checksum is left to the device. */
struct sk_buff *make_tcp(struct kunit *test, bool v6, u32 nfrags, u32 frag_size)
{
	u32 headers = v6 ? TCP6_HEADERS : TCP4_HEADERS;
	struct sk_buff *skb;

	write_headers(0, v6, IPPROTO_TCP, headers + nfrags * frag_size);
	skb = make_skb(test, headers, nfrags, frag_size);
	KUNIT_ASSERT_TRUE(test, skb_partial_csum_set(skb, headers - sizeof(struct tcphdr),
						     offsetof(struct tcphdr, check)));
	return skb;
}

struct sk_buff *make_tso(struct kunit *test, bool v6, u32 nfrags, u32 frag_size)
{
	struct sk_buff *skb = make_tcp(test, v6, nfrags, frag_size);

	skb_shinfo(skb)->gso_size = MSS;
	skb_shinfo(skb)->gso_type = v6 ? SKB_GSO_TCPV6 : SKB_GSO_TCPV4;
	return skb;
}

netdev_tx_t try_transmit(struct sk_buff *skb, bool more)
{
	netdev_tx_t result;

	__netif_tx_lock_bh(tx.txq.stack_queue);
	netdev_xmit_set_more(more);
	result = pvrdma_txq_xmit(&tx.txq, skb);
	__netif_tx_unlock_bh(tx.txq.stack_queue);
	return result;
}

void transmit(struct kunit *test, struct sk_buff *skb, bool more)
{
	KUNIT_ASSERT_FALSE(test, netif_tx_queue_stopped(tx.txq.stack_queue));
	KUNIT_ASSERT_EQ(test, try_transmit(skb, more), NETDEV_TX_OK);
}

void tx_poll(void)
{
	local_bh_disable();
	pvrdma_txq_poll(&tx.txq, NAPI_POLL_WEIGHT);
	local_bh_enable();
}

static const struct Vmxnet3_TxDesc *next_desc(void)
{
	return (struct Vmxnet3_TxDesc *)tx.ring.entries + tx.ring.next;
}

bool host_has_packet(void)
{
	return le32_get_bits(next_desc()->word2, VMXNET3_TXD_GEN) == tx.ring.gen;
}

/* A host reads the data ring only for a packet's first descriptor, and only at its own slot. */
static bool uses_data_ring(struct kunit *test, const struct Vmxnet3_TxDesc *desc, u32 len)
{
	u64 offset = le64_to_cpu(desc->addr) - le64_to_cpu(tx.desc->conf.dataRingBasePA);
	u32 slot_size = le16_to_cpu(tx.desc->conf.txDataRingDescSize);

	if (offset >= tx.ring.size * slot_size)
		return false;

	KUNIT_ASSERT_EQ(test, offset, tx.ring.next * slot_size);
	KUNIT_ASSERT_LE(test, len, slot_size);
	return true;
}

/* Returns whether the descriptor was the packet's last. */
static bool take_desc(struct kunit *test, struct host_packet *packet)
{
	const struct Vmxnet3_TxDesc *desc = next_desc();
	u32 word2 = le32_to_cpu(desc->word2), word3 = le32_to_cpu(desc->word3);
	u32 len = FIELD_GET(VMXNET3_TXD_LEN, word2) ?: VMXNET3_MAX_TX_BUF_SIZE;

	KUNIT_ASSERT_TRUE(test, host_has_packet());
	if (packet->ndescs++) {
		KUNIT_ASSERT_FALSE(test, uses_data_ring(test, desc, len));
		KUNIT_ASSERT_EQ(test, word2 & ~(VMXNET3_TXD_LEN | VMXNET3_TXD_GEN), 0);
		KUNIT_ASSERT_EQ(test, word3 & ~(VMXNET3_TXD_EOP | VMXNET3_TXD_CQ), 0);
	} else {
		packet->from_data_ring = uses_data_ring(test, desc, len);
		packet->word2 = word2;
		packet->word3 = word3;
		packet->first_len = len;
	}
	KUNIT_ASSERT_EQ(test, !(word3 & VMXNET3_TXD_CQ), !(word3 & VMXNET3_TXD_EOP));
	KUNIT_ASSERT_LE(test, packet->len + len, MAX_FRAME);

	memcpy(packet->data + packet->len, host_pointer(desc->addr), len);
	packet->len += len;
	packet->last_index = tx.ring.next;
	host_ring_advance(&tx.ring);
	return word3 & VMXNET3_TXD_EOP;
}

const struct host_packet *host_take_packet(struct kunit *test)
{
	static struct host_packet packet;
	bool ended = false, segmented;

	packet.len = 0;
	packet.ndescs = 0;
	while (!ended)
		ended = take_desc(test, &packet);

	segmented = FIELD_GET(VMXNET3_TXD_OM, packet.word3) != VMXNET3_OM_CSUM &&
		    FIELD_GET(VMXNET3_TXD_MSSCOF, packet.word2);
	KUNIT_ASSERT_GE(test, packet.first_len, FIELD_GET(VMXNET3_TXD_HLEN, packet.word3));
	KUNIT_ASSERT_LE(test, packet.ndescs,
			segmented ? VMXNET3_MAX_TSO_TXD_PER_PKT : VMXNET3_MAX_TXD_PER_PKT);
	return &packet;
}

void host_complete_tx(u32 index)
{
	struct Vmxnet3_TxCompDesc *descs = tx.comp.entries;

	descs[tx.comp.next].word0 = cpu_to_le32(index);
	descs[tx.comp.next].word3 = le32_encode_bits(tx.comp.gen, VMXNET3_TCD_GEN);
	host_ring_advance(&tx.comp);
}

const struct host_packet *send_through(struct kunit *test, struct sk_buff *skb)
{
	const struct host_packet *packet;

	transmit(test, skb, false);
	packet = host_take_packet(test);
	KUNIT_ASSERT_FALSE(test, host_has_packet());
	KUNIT_ASSERT_EQ(test, take_tx_doorbell(), tx.ring.next);

	host_complete_tx(packet->last_index);
	tx_poll();
	KUNIT_ASSERT_EQ(test, tx.live_skbs, 0);
	KUNIT_ASSERT_EQ(test, hooks.bytes_in_flight, 0);
	return packet;
}
