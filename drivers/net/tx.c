// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Turns packets into descriptors, and takes their completions. */

#include <linux/bitfield.h>
#include <linux/skbuff.h>
#include <net/xdp.h>

#include "compat/net.h"
#include "net/offload.h"
#include "net/tx.h"

/* The most descriptors that a packet can need. The queue stops when fewer than this are free. */
#define PVRDMA_TXQ_STOP_ROOM VMXNET3_MAX_TSO_TXD_PER_PKT

static struct device *pvrdma_txq_dev(const struct pvrdma_txq *txq)
{
	return &txq->nic->pdev->dev;
}

/* Returns the number of free slots. One slot stays unused, so equal indices mean an empty ring. */
static u32 pvrdma_txq_room(const struct pvrdma_txq *txq)
{
	return txq->ring.size - 1 -
	       pvrdma_desc_ring_distance(&txq->ring, READ_ONCE(txq->next_to_clean),
					 READ_ONCE(txq->published));
}

static u32 pvrdma_txq_wake_room(const struct pvrdma_txq *txq)
{
	return max_t(u32, PVRDMA_TXQ_STOP_ROOM, txq->ring.size / 4);
}

static void pvrdma_txq_unmap(struct pvrdma_txq *txq, const struct pvrdma_tx_slot *slot)
{
	if (slot->mapped)
		dma_unmap_page(pvrdma_txq_dev(txq), slot->dma, slot->len, DMA_TO_DEVICE);
}

static bool pvrdma_tx_slot_is_last(const struct pvrdma_tx_slot *slot)
{
	return slot->skb || slot->frame;
}

/* Returns slot @n, counted from 0, of the packet that is being staged. */
static struct pvrdma_tx_slot *pvrdma_txq_slot(struct pvrdma_txq *txq, u32 n)
{
	return &txq->slots[pvrdma_desc_ring_add(&txq->ring, txq->ring.next, n)];
}

static u32 pvrdma_tx_count_descs(const struct sk_buff *skb)
{
	const struct skb_shared_info *info = skb_shinfo(skb);
	u32 ndescs = DIV_ROUND_UP(skb_headlen(skb), VMXNET3_MAX_TX_BUF_SIZE);

	for (int i = 0; i < info->nr_frags; i++)
		ndescs += DIV_ROUND_UP(skb_frag_size(&info->frags[i]), VMXNET3_MAX_TX_BUF_SIZE);
	return ndescs;
}

/* Linearises a packet that would need more descriptors than the device allows. */
static int pvrdma_txq_fit(struct pvrdma_txq *txq, struct sk_buff *skb)
{
	u32 limit = skb_is_gso(skb) ? VMXNET3_MAX_TSO_TXD_PER_PKT : VMXNET3_MAX_TXD_PER_PKT;

	if (likely(pvrdma_tx_count_descs(skb) <= limit))
		return 0;
	if (skb->len > limit * VMXNET3_MAX_TX_BUF_SIZE)
		return -EMSGSIZE;

	pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_LINEARIZED, 1);
	return skb_linearize(skb);
}

/*
 * Stages a descriptor that points into the data ring, and returns where the caller must copy the
 * first @len of the packet's @total bytes. A frame shorter than ETH_ZLEN is padded with zeros. The
 * host keeps the data ring mapped, so for a few bytes a slot costs it less than a separate buffer.
 */
static void *pvrdma_txq_take_data_slot(struct pvrdma_txq *txq, u32 len, u32 total, u32 *nslots)
{
	void *data = pvrdma_desc_ring_slot(&txq->data, txq->ring.next);

	if (total < ETH_ZLEN) {
		memset(data + len, 0, ETH_ZLEN - len);
		len = ETH_ZLEN;
	}

	*pvrdma_txq_slot(txq, (*nslots)++) = (struct pvrdma_tx_slot){
		.dma = txq->data.dma + txq->ring.next * txq->data.stride,
		.len = len,
	};
	return data;
}

static int pvrdma_txq_copy(struct pvrdma_txq *txq, const struct sk_buff *skb, u32 len, u32 *nslots)
{
	return skb_copy_bits(skb, 0, pvrdma_txq_take_data_slot(txq, len, skb->len, nslots), len);
}

static int pvrdma_txq_map_buffer(struct pvrdma_txq *txq, struct page *page, u32 offset, u32 size,
				 u32 *nslots)
{
	struct device *dev = pvrdma_txq_dev(txq);

	for (u32 done = 0; done < size; done += VMXNET3_MAX_TX_BUF_SIZE) {
		u32 len = min_t(u32, size - done, VMXNET3_MAX_TX_BUF_SIZE);
		dma_addr_t dma = dma_map_page(dev, page, offset + done, len, DMA_TO_DEVICE);

		if (dma_mapping_error(dev, dma))
			return -ENOMEM;

		*pvrdma_txq_slot(txq, (*nslots)++) =
			(struct pvrdma_tx_slot){ .dma = dma, .len = len, .mapped = true };
	}
	return 0;
}

/*
 * Stages the packet's bytes. The device needs all the headers in the first descriptor, so the
 * linear part is either copied whole or mapped, and is split only at VMXNET3_MAX_TX_BUF_SIZE.
 */
static int pvrdma_txq_fill_slots(struct pvrdma_txq *txq, const struct sk_buff *skb, u32 *nslots)
{
	const struct skb_shared_info *info = skb_shinfo(skb);
	u32 linear = skb_headlen(skb);
	int err;

	if (skb->len <= txq->data.stride)
		return pvrdma_txq_copy(txq, skb, skb->len, nslots);

	if (linear && linear <= txq->data.stride)
		err = pvrdma_txq_copy(txq, skb, linear, nslots);
	else
		err = pvrdma_txq_map_buffer(txq, virt_to_page(skb->data), offset_in_page(skb->data),
					    linear, nslots);

	for (int i = 0; !err && i < info->nr_frags; i++) {
		const skb_frag_t *frag = &info->frags[i];

		err = pvrdma_txq_map_buffer(txq, skb_frag_page(frag), skb_frag_off(frag),
					    skb_frag_size(frag), nslots);
	}
	return err;
}

/*
 * Does everything that can fail, before any descriptor is written. Returns the number of slots that
 * the packet uses, or a negative errno.
 */
static int pvrdma_txq_stage(struct pvrdma_txq *txq, struct sk_buff *skb,
			    struct pvrdma_offload *offload)
{
	u32 nslots = 0;
	int err;

	err = pvrdma_txq_fit(txq, skb);
	if (err)
		return err;

	err = pvrdma_offload_prepare(skb, offload);
	if (err)
		return err;

	err = pvrdma_txq_fill_slots(txq, skb, &nslots);
	if (err) {
		while (nslots)
			pvrdma_txq_unmap(txq, pvrdma_txq_slot(txq, --nslots));
		return err;
	}

	pvrdma_txq_slot(txq, nslots - 1)->skb = skb;
	return nslots;
}

/*
 * Writes the next descriptor except for word 2, which it returns. Word 2 has the generation bit, so
 * the caller makes the descriptor valid by storing it.
 */
static __le32 pvrdma_txq_write_desc(struct pvrdma_txq *txq, u32 word2, u32 word3)
{
	const struct pvrdma_tx_slot *slot = pvrdma_txq_slot(txq, 0);
	struct Vmxnet3_TxDesc *descs = txq->ring.entries;

	if (pvrdma_tx_slot_is_last(slot))
		word3 |= VMXNET3_TXD_EOP | VMXNET3_TXD_CQ;
	/* The length field is too narrow for VMXNET3_MAX_TX_BUF_SIZE, which is written as 0. */
	word2 |= FIELD_PREP(VMXNET3_TXD_LEN, slot->len % VMXNET3_MAX_TX_BUF_SIZE) |
		 FIELD_PREP(VMXNET3_TXD_GEN, txq->ring.gen);

	descs[txq->ring.next].addr = cpu_to_le64(slot->dma);
	descs[txq->ring.next].word3 = cpu_to_le32(word3);
	pvrdma_desc_ring_advance(&txq->ring);
	return cpu_to_le32(word2);
}

/*
 * Writes the staged packet's descriptors and makes them valid. A host that is polling can send and
 * complete the packet before this returns, so the caller must not use the packet afterwards.
 */
static void pvrdma_txq_publish(struct pvrdma_txq *txq, u32 nslots,
			       const struct pvrdma_offload *offload)
{
	struct Vmxnet3_TxDesc *descs = txq->ring.entries;
	struct Vmxnet3_TxDesc *first = &descs[txq->ring.next];
	__le32 first_word2 = pvrdma_txq_write_desc(txq, offload->word2, offload->word3);

	while (--nslots) {
		struct Vmxnet3_TxDesc *desc = &descs[txq->ring.next];

		WRITE_ONCE(desc->word2, pvrdma_txq_write_desc(txq, 0, 0));
	}

	/* Pairs with pvrdma_txq_ends_packet(), which reads the slots. */
	smp_store_release(&txq->published, txq->ring.next);
	/* The device starts on a packet when its first descriptor turns valid. */
	dma_wmb();
	WRITE_ONCE(first->word2, first_word2);
}

/* Returns whether the largest packet would fit. If not, stops the queue until the poll wakes it. */
static bool pvrdma_txq_keep_room(struct pvrdma_txq *txq)
{
	if (netif_txq_maybe_stop(txq->stack_queue, pvrdma_txq_room(txq), PVRDMA_TXQ_STOP_ROOM,
				 pvrdma_txq_wake_room(txq)))
		return true;

	pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_RING_FULL, 1);
	return false;
}

/*
 * Reports the staged packet to byte queue limits. Returns whether the batch must end, either
 * because the stack has no more packets to send or because the queue has been stopped.
 */
static bool pvrdma_txq_account(struct pvrdma_txq *txq, u32 nslots, u32 len)
{
	/* Without a qdisc the stack would drop packets over the limit, so report no bytes. */
	u32 bytes = qdisc_txq_has_no_queue(txq->stack_queue) ? 0 : len;

	pvrdma_txq_slot(txq, nslots - 1)->bql_bytes = bytes;
	return __netdev_tx_sent_queue(txq->stack_queue, bytes, netdev_xmit_more());
}

netdev_tx_t pvrdma_txq_xmit(struct pvrdma_txq *txq, struct sk_buff *skb)
{
	struct pvrdma_offload offload;
	bool batch_ends;
	int nslots;

	/*
	 * The ring can be full here: a poll's wake-up may arrive after the ring has filled again.
	 */
	if (unlikely(!pvrdma_txq_keep_room(txq))) {
		pvrdma_txq_end_batch(txq);
		return NETDEV_TX_BUSY;
	}

	nslots = pvrdma_txq_stage(txq, skb, &offload);
	if (unlikely(nslots < 0)) {
		dev_kfree_skb_any(skb);
		pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_DROPPED, 1);
		pvrdma_txq_end_batch(txq);
		return NETDEV_TX_OK;
	}

	pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_PACKETS, 1);
	pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_BYTES, skb->len);
	skb_tx_timestamp(skb);
	batch_ends = pvrdma_txq_account(txq, nslots, skb->len);

	pvrdma_txq_add_to_batch(txq, offload.wire_packets);
	pvrdma_txq_publish(txq, nslots, &offload);

	if (!pvrdma_txq_keep_room(txq))
		pvrdma_txq_end_batch(txq);
	else if (batch_ends)
		pvrdma_txq_end_batch_unless_plugged(txq);
	return NETDEV_TX_OK;
}

static int pvrdma_txq_xmit_frame(struct pvrdma_txq *txq, struct xdp_frame *frame)
{
	u32 nslots = 0;
	int err = 0;

	/*
	 * Only the completion of an skb wakes a stopped queue. So XDP frames must leave room for
	 * the largest skb, and must not take the room for which a stopped queue is waiting.
	 */
	if (netif_tx_queue_stopped(txq->stack_queue) ||
	    pvrdma_txq_room(txq) <= PVRDMA_TXQ_STOP_ROOM)
		return -ENOSPC;
	if (frame->len > VMXNET3_MAX_TX_BUF_SIZE)
		return -EMSGSIZE;

	if (frame->len <= txq->data.stride)
		memcpy(pvrdma_txq_take_data_slot(txq, frame->len, frame->len, &nslots), frame->data,
		       frame->len);
	else
		err = pvrdma_txq_map_buffer(txq, virt_to_page(frame->data),
					    offset_in_page(frame->data), frame->len, &nslots);
	if (err)
		return err;

	WRITE_ONCE(txq->carries_xdp, true);
	pvrdma_txq_slot(txq, 0)->frame = frame;
	pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_PACKETS, 1);
	pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_BYTES, frame->len);
	pvrdma_txq_add_to_batch(txq, 1);
	pvrdma_txq_publish(txq, nslots, &(struct pvrdma_offload){});
	return 0;
}

/* Sends a frame for XDP_TX. Its doorbell waits for pvrdma_rxq_finish_xdp() to end the batch. */
int pvrdma_txq_queue_frame(struct pvrdma_txq *txq, struct xdp_frame *frame)
{
	int err;

	__netif_tx_lock(txq->stack_queue, smp_processor_id());
	err = pvrdma_txq_xmit_frame(txq, frame);
	__netif_tx_unlock(txq->stack_queue);
	return err;
}

/* Sends frames that XDP has redirected to this netdev. Returns how many were sent. */
int pvrdma_txq_xmit_frames(struct pvrdma_txq *txq, struct xdp_frame **frames, int count)
{
	int sent = 0;

	__netif_tx_lock(txq->stack_queue, smp_processor_id());
	while (sent < count && !pvrdma_txq_xmit_frame(txq, frames[sent]))
		sent++;
	pvrdma_eth_count(txq->xmit_counters, PVRDMA_XDP_XMIT, sent);
	pvrdma_eth_count(txq->xmit_counters, PVRDMA_XDP_XMIT_ERRORS, count - sent);
	/*
	 * End the batch whether or not the caller gave XDP_XMIT_FLUSH. A later call with that flag
	 * may never come, because a device map's program can drop all the frames meant for it.
	 */
	pvrdma_txq_end_batch(txq);
	__netif_tx_unlock(txq->stack_queue);
	return sent;
}

/* Whether a completion is waiting. Outside the poll, the answer may already be out of date. */
bool pvrdma_txq_has_work(const struct pvrdma_txq *txq)
{
	const struct Vmxnet3_TxCompDesc *descs = txq->comp.entries;
	const struct Vmxnet3_TxCompDesc *desc = &descs[READ_ONCE(txq->comp.next)];

	return le32_get_bits(READ_ONCE(desc->word3), VMXNET3_TCD_GEN) == READ_ONCE(txq->comp.gen);
}

static bool pvrdma_txq_next_completion(struct pvrdma_txq *txq, u32 *index)
{
	const struct Vmxnet3_TxCompDesc *descs = txq->comp.entries;
	const struct Vmxnet3_TxCompDesc *desc = &descs[txq->comp.next];

	if (!pvrdma_txq_has_work(txq))
		return false;

	/* The device writes the generation last. */
	dma_rmb();
	*index = le32_get_bits(READ_ONCE(desc->word0), VMXNET3_TCD_TXDIDX);
	pvrdma_desc_ring_advance(&txq->comp);
	return true;
}

/* Whether a completion names the last descriptor of an outstanding packet. */
static bool pvrdma_txq_ends_packet(struct pvrdma_txq *txq, u32 index)
{
	/* Pairs with pvrdma_txq_publish(). */
	u32 published = smp_load_acquire(&txq->published);

	return index < txq->ring.size &&
	       pvrdma_desc_ring_distance(&txq->ring, txq->next_to_clean, index) <
		       pvrdma_desc_ring_distance(&txq->ring, txq->next_to_clean, published) &&
	       pvrdma_tx_slot_is_last(&txq->slots[index]);
}

/* Frees the oldest slot, and returns the skb that ended there, if any. */
static struct sk_buff *pvrdma_txq_retire(struct pvrdma_txq *txq)
{
	struct pvrdma_tx_slot *slot = &txq->slots[txq->next_to_clean];
	struct sk_buff *skb = slot->skb;

	pvrdma_txq_unmap(txq, slot);
	if (slot->frame)
		xdp_return_frame(slot->frame);
	/* The transmit path refills the slot as soon as pvrdma_txq_room() counts it. */
	smp_store_release(&txq->next_to_clean,
			  pvrdma_desc_ring_add(&txq->ring, txq->next_to_clean, 1));
	return skb;
}

void pvrdma_txq_poll(struct pvrdma_txq *txq, int budget)
{
	u32 packets = 0, bytes = 0;
	u32 index, end;

	/*
	 * A budget of 0 means netpoll, perhaps in a hard interrupt, where XDP cannot free frames.
	 */
	if (unlikely(!budget && READ_ONCE(txq->carries_xdp)))
		return;

	for (u32 n = 0; n < txq->comp.size && pvrdma_txq_next_completion(txq, &index); n++) {
		/*
		 * Ignore a bad completion. The next good one also frees all earlier slots, and if
		 * none comes, the stack's watchdog causes a recovery once the queue has stopped.
		 */
		if (unlikely(!pvrdma_txq_ends_packet(txq, index))) {
			pvrdma_eth_count(txq->poll_counters, PVRDMA_TX_BAD_COMPLETIONS, 1);
			continue;
		}

		WRITE_ONCE(txq->completed, txq->completed + 1);
		end = pvrdma_desc_ring_add(&txq->ring, index, 1);
		while (txq->next_to_clean != end) {
			struct sk_buff *skb;

			bytes += txq->slots[txq->next_to_clean].bql_bytes;
			skb = pvrdma_txq_retire(txq);
			if (!skb)
				continue;
			packets++;
			napi_consume_skb(skb, budget);
		}
	}

	if (packets && !bytes) {
		/*
		 * Pairs with netif_txq_maybe_stop(). netif_txq_completed_wake() has this barrier
		 * only when bytes is not 0, and bytes is always 0 for a queue without a qdisc.
		 */
		smp_mb();
	}
	netif_txq_completed_wake(txq->stack_queue, packets, bytes, pvrdma_txq_room(txq),
				 pvrdma_txq_wake_room(txq));
}

void pvrdma_txq_start(struct pvrdma_txq *txq)
{
	struct Vmxnet3_TxQueueConf *conf = &pvrdma_nic_tx_desc(txq->nic, txq->index)->conf;

	pvrdma_desc_ring_reset(&txq->ring);
	pvrdma_desc_ring_reset(&txq->comp);
	txq->published = 0;
	txq->next_to_clean = 0;
	txq->deferred = 0;
	txq->carries_xdp = false;
	txq->completed = 0;

	conf->txRingBasePA = cpu_to_le64(txq->ring.dma);
	conf->txRingSize = cpu_to_le32(txq->ring.size);
	conf->dataRingBasePA = cpu_to_le64(txq->data.dma);
	conf->dataRingSize = cpu_to_le32(txq->data.size);
	conf->txDataRingDescSize = cpu_to_le16(txq->data.stride);
	conf->compRingBasePA = cpu_to_le64(txq->comp.dma);
	conf->compRingSize = cpu_to_le32(txq->comp.size);
	conf->intrIdx = pvrdma_nic_queue_intr(txq->nic, txq->index);
}

void pvrdma_txq_stop(struct pvrdma_txq *txq)
{
	while (txq->next_to_clean != txq->published)
		dev_kfree_skb(pvrdma_txq_retire(txq));
	netdev_tx_reset_queue(txq->stack_queue);
}

int pvrdma_txq_alloc(struct pvrdma_txq *txq, const struct pvrdma_nic_config *config)
{
	struct device *dev = pvrdma_txq_dev(txq);
	u32 size = config->tx_size;
	int err;

	txq->slots = kvcalloc(size, sizeof(*txq->slots), GFP_KERNEL);
	if (!txq->slots)
		return -ENOMEM;

	err = pvrdma_desc_ring_alloc(&txq->ring, dev, size, sizeof(struct Vmxnet3_TxDesc));
	if (err)
		goto free_slots;

	err = pvrdma_desc_ring_alloc(&txq->data, dev, size, config->tx_slot_size);
	if (err)
		goto free_ring;

	err = pvrdma_desc_ring_alloc(&txq->comp, dev, size, sizeof(struct Vmxnet3_TxCompDesc));
	if (err)
		goto free_data;
	return 0;

free_data:
	pvrdma_desc_ring_free(&txq->data, dev);
free_ring:
	pvrdma_desc_ring_free(&txq->ring, dev);
free_slots:
	kvfree(txq->slots);
	return err;
}

void pvrdma_txq_free(struct pvrdma_txq *txq)
{
	struct device *dev = pvrdma_txq_dev(txq);

	pvrdma_desc_ring_free(&txq->comp, dev);
	pvrdma_desc_ring_free(&txq->data, dev);
	pvrdma_desc_ring_free(&txq->ring, dev);
	kvfree(txq->slots);
}
