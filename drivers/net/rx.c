// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Checks receive completions, and assembles their buffers into packets.
 *
 * No field of a completion is trusted. A completion with an impossible ring, index, length or place
 * in its packet is counted, and the packet is dropped.
 */

#include <linux/bitfield.h>
#include <linux/etherdevice.h>
#include <linux/skbuff.h>

#include "compat/net.h"
#include "net/rx.h"

/* Whether a completion is waiting. Outside the poll, the answer may already be out of date. */
bool pvrdma_rxq_has_work(const struct pvrdma_rxq *rxq)
{
	const struct Vmxnet3_RxCompDesc *descs = rxq->comp.entries;
	const struct Vmxnet3_RxCompDesc *desc = &descs[READ_ONCE(rxq->comp.next)];

	return le32_get_bits(READ_ONCE(desc->word3), VMXNET3_RCD_GEN) == READ_ONCE(rxq->comp.gen);
}

static bool pvrdma_rxq_next_completion(struct pvrdma_rxq *rxq, struct pvrdma_rx_comp *comp)
{
	const struct Vmxnet3_RxCompDesc *descs = rxq->comp.entries;
	const struct Vmxnet3_RxCompDesc *desc = &descs[rxq->comp.next];

	if (!pvrdma_rxq_has_work(rxq))
		return false;

	/* The device writes the generation after the other words and the packet. */
	dma_rmb();
	comp->word0 = le32_to_cpu(READ_ONCE(desc->word0));
	comp->word1 = le32_to_cpu(READ_ONCE(desc->rssHash));
	comp->word2 = le32_to_cpu(READ_ONCE(desc->word2));
	comp->word3 = le32_to_cpu(READ_ONCE(desc->word3));
	pvrdma_desc_ring_advance(&rxq->comp);

	comp->ring_id = FIELD_GET(VMXNET3_RCD_RQID, comp->word0);
	comp->index = FIELD_GET(VMXNET3_RCD_RXDIDX, comp->word0);
	comp->len = FIELD_GET(VMXNET3_RCD_LEN, comp->word2);
	comp->first = comp->word0 & VMXNET3_RCD_SOP;
	comp->last = comp->word0 & VMXNET3_RCD_EOP;
	comp->in_data_ring = rxq->data.size && comp->ring_id == rxq->index + 2 * rxq->nic->nrxqs;
	/* These bits are undefined before the revision that introduced each of them. */
	comp->merged = pvrdma_nic_has(rxq->nic, PVRDMA_REV_MERGED_MSS) &&
		       FIELD_GET(VMXNET3_RCD_TYPE, comp->word3) == VMXNET3_CDTYPE_RXCOMP_LRO;
	comp->inner = pvrdma_nic_has(rxq->nic, PVRDMA_REV_TUNNELS) &&
		      (comp->word0 & VMXNET3_RCD_HDR_INNER);
	return true;
}

/* Returns the ring that a completion names, or NULL unless it names an armed slot of this queue. */
static struct pvrdma_rx_ring *pvrdma_rxq_find_ring(struct pvrdma_rxq *rxq,
						   const struct pvrdma_rx_comp *comp)
{
	struct pvrdma_rx_ring *ring;

	if (comp->ring_id == rxq->index || comp->in_data_ring)
		ring = &rxq->rings[PVRDMA_RX_HEAD];
	else if (comp->ring_id == rxq->index + rxq->nic->nrxqs)
		ring = &rxq->rings[PVRDMA_RX_BODY];
	else
		return NULL;

	return pvrdma_rx_ring_is_armed(ring, comp->index) ? ring : NULL;
}

/*
 * Whether a completion's length suits its buffer, and the buffer's type suits its place in the
 * packet. A length of 0 is legal: a host may complete an empty buffer, either as a whole packet or
 * after a packet's first buffer (docs/abi/vmxnet3-device.md, section 14).
 */
static bool pvrdma_rxq_comp_fits(const struct pvrdma_rxq *rxq, const struct pvrdma_rx_ring *ring,
				 const struct pvrdma_rx_comp *comp)
{
	if (!comp->len)
		return !comp->first || comp->last;
	if (comp->len > (comp->in_data_ring ? rxq->data.stride : ring->capacity))
		return false;
	if (comp->first)
		return ring->type == VMXNET3_RXD_BTYPE_HEAD && comp->len >= ETH_HLEN;
	return ring->type == VMXNET3_RXD_BTYPE_BODY;
}

static void pvrdma_rxq_count_packet(struct pvrdma_rxq *rxq, u32 len)
{
	pvrdma_eth_count(rxq->counters, PVRDMA_RX_PACKETS, 1);
	pvrdma_eth_count(rxq->counters, PVRDMA_RX_BYTES, len);
	WRITE_ONCE(rxq->completed, rxq->completed + 1);
	WRITE_ONCE(rxq->bad_in_a_row, 0);
}

static void pvrdma_rxq_deliver(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	struct net_device *netdev = rxq->napi->dev;
	struct sk_buff *skb = rxq->skb;

	rxq->skb = NULL;
	pvrdma_rxq_count_packet(rxq, skb->len);

	skb_record_rx_queue(skb, rxq->index);
	skb->protocol = eth_type_trans(skb, netdev);
	pvrdma_rx_apply_offloads(skb, comp, &rxq->merge);
	if (skb->ip_summed == CHECKSUM_UNNECESSARY)
		pvrdma_eth_count(rxq->counters, PVRDMA_RX_CSUM_VERIFIED, 1);
	napi_gro_receive(rxq->napi, skb);
}

/* Drops the packet that is being assembled, and ignores its remaining completions. */
static void pvrdma_rxq_drop(struct pvrdma_rxq *rxq, enum pvrdma_eth_counter reason)
{
	pvrdma_eth_count(rxq->counters, reason, 1);
	if (reason == PVRDMA_RX_BAD_COMPLETIONS)
		WRITE_ONCE(rxq->bad_in_a_row, rxq->bad_in_a_row + 1);
	dev_kfree_skb_any(rxq->skb);
	rxq->skb = NULL;
	rxq->discarding = true;
}

static const void *pvrdma_rxq_data_slot(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	pvrdma_eth_count(rxq->counters, PVRDMA_RX_DATA_RING, 1);
	return pvrdma_desc_ring_slot(&rxq->data, comp->index);
}

/*
 * Copies a packet from the data ring into an skb of just its size, which is charged less to a
 * socket's receive buffer than a head buffer would be.
 */
static int pvrdma_rxq_copy_head(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	rxq->skb = napi_alloc_skb(rxq->napi, comp->len);
	if (!rxq->skb)
		return -ENOMEM;

	skb_mark_for_recycle(rxq->skb);
	__skb_put_data(rxq->skb, pvrdma_rxq_data_slot(rxq, comp), comp->len);
	return 0;
}

/* Sets @buf to a head buffer that holds the start of the packet, and that the caller then owns. */
static int pvrdma_rxq_take_head(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp,
				struct pvrdma_rx_buf *buf)
{
	struct pvrdma_rx_ring *ring = &rxq->rings[PVRDMA_RX_HEAD];
	int err;

	if (!comp->in_data_ring)
		return pvrdma_rx_ring_exchange(ring, comp->index, comp->len, buf);

	/* Only XDP needs a copy in a head buffer, and its buffers are larger than any data slot. */
	err = pvrdma_rx_buf_alloc(ring, buf, GFP_ATOMIC);
	if (!err)
		memcpy(pvrdma_rx_buf_start(buf) + ring->headroom, pvrdma_rxq_data_slot(rxq, comp),
		       comp->len);
	return err;
}

static struct sk_buff *pvrdma_rx_build_skb(const struct xdp_buff *xdp)
{
	struct sk_buff *skb = napi_build_skb(xdp->data_hard_start, xdp->frame_sz);

	if (!skb)
		return NULL;

	skb_mark_for_recycle(skb);
	skb_reserve(skb, xdp->data - xdp->data_hard_start);
	__skb_put(skb, xdp->data_end - xdp->data);
	if (xdp->data_meta != xdp->data)
		skb_metadata_set(skb, xdp->data - xdp->data_meta);
	return skb;
}

/* Handles a packet's first buffer: creates rxq->skb, unless the XDP program consumes the packet. */
static int pvrdma_rxq_add_head(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	struct pvrdma_rx_ring *ring = &rxq->rings[PVRDMA_RX_HEAD];
	struct bpf_prog *prog = READ_ONCE(rxq->xdp_prog);
	struct pvrdma_rx_buf buf;
	struct xdp_buff xdp;
	int err;

	if (comp->in_data_ring && !prog)
		return pvrdma_rxq_copy_head(rxq, comp);

	err = pvrdma_rxq_take_head(rxq, comp, &buf);
	if (err)
		return err;

	xdp_init_buff(&xdp, ring->truesize, &rxq->xdp_info);
	xdp_prepare_buff(&xdp, pvrdma_rx_buf_start(&buf), ring->headroom, comp->len, true);
	if (prog && !pvrdma_rxq_run_xdp(rxq, prog, &xdp)) {
		pvrdma_rxq_count_packet(rxq, comp->len);
		rxq->discarding = true;
		return 0;
	}

	rxq->skb = pvrdma_rx_build_skb(&xdp);
	if (!rxq->skb) {
		page_pool_put_full_page(ring->pool, buf.page, true);
		return -ENOMEM;
	}
	return 0;
}

static int pvrdma_rxq_add_buf(struct pvrdma_rxq *rxq, struct pvrdma_rx_ring *ring,
			      const struct pvrdma_rx_comp *comp)
{
	struct pvrdma_rx_buf buf;
	int err;

	if (comp->first)
		return pvrdma_rxq_add_head(rxq, comp);

	err = pvrdma_rx_ring_exchange(ring, comp->index, comp->len, &buf);
	if (!err)
		skb_add_rx_frag(rxq->skb, skb_shinfo(rxq->skb)->nr_frags, buf.page, buf.offset,
				comp->len, ring->truesize);
	return err;
}

/* Whether a completion is in sequence: it starts a packet, or continues one that has room. */
static bool pvrdma_rxq_in_sequence(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	static_assert(PVRDMA_NIC_MAX_RX_BUFS <= 1 + MAX_SKB_FRAGS);

	if (comp->first)
		return true;
	/* One buffer over the limit is allowed if it is empty, since it only ends the packet. */
	return rxq->skb && rxq->nbufs < PVRDMA_NIC_MAX_RX_BUFS + !comp->len;
}

/* An XDP program sees one buffer, so a packet that overflows it must not get through. */
static bool pvrdma_rxq_overflows_xdp(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	if (!READ_ONCE(rxq->xdp_prog))
		return false;
	if (!comp->first)
		return comp->len;
	return !comp->last && comp->len == rxq->rings[PVRDMA_RX_HEAD].capacity;
}

/*
 * Adds a completed buffer to the current packet, and delivers the packet if it is complete. A
 * buffer that is not added stays in its slot, and is armed again.
 */
static void pvrdma_rxq_assemble(struct pvrdma_rxq *rxq, struct pvrdma_rx_ring *ring,
				const struct pvrdma_rx_comp *comp)
{
	if (comp->first) {
		if (unlikely(rxq->skb))
			pvrdma_rxq_drop(rxq, PVRDMA_RX_BAD_COMPLETIONS);
		rxq->discarding = false;
		rxq->nbufs = 0;
		rxq->merge = pvrdma_rx_comp_merge(comp);
	} else if (unlikely(rxq->discarding)) {
		return;
	}

	if (unlikely(!pvrdma_rxq_comp_fits(rxq, ring, comp) || !pvrdma_rxq_in_sequence(rxq, comp)))
		pvrdma_rxq_drop(rxq, PVRDMA_RX_BAD_COMPLETIONS);
	else if (unlikely(comp->last && (comp->word2 & VMXNET3_RCD_ERR)))
		pvrdma_rxq_drop(rxq, PVRDMA_RX_FRAME_ERRORS);
	else if (unlikely(pvrdma_rxq_overflows_xdp(rxq, comp)))
		pvrdma_rxq_drop(rxq, PVRDMA_XDP_DROPS);
	else if (comp->len && unlikely(pvrdma_rxq_add_buf(rxq, ring, comp)))
		pvrdma_rxq_drop(rxq, PVRDMA_RX_ALLOC_FAILURES);
	else if (comp->last && rxq->skb)
		pvrdma_rxq_deliver(rxq, comp);
	else
		rxq->nbufs++;
}

static void pvrdma_rxq_complete(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	struct pvrdma_rx_ring *ring = pvrdma_rxq_find_ring(rxq, comp);

	if (likely(ring)) {
		pvrdma_rxq_assemble(rxq, ring, comp);
		pvrdma_rx_ring_rearm(ring, comp->index);
	} else {
		/*
		 * The slot that the device really used is unknown. The ring's next good completion
		 * arms it again, like any slot that the device has skipped.
		 */
		pvrdma_rxq_drop(rxq, PVRDMA_RX_BAD_COMPLETIONS);
	}

	if (comp->last)
		rxq->discarding = false;
}

void pvrdma_rxq_ring_doorbells(struct pvrdma_rxq *rxq)
{
	static const enum vmxnet3_pt_reg doorbells[PVRDMA_RX_RINGS] = {
		[PVRDMA_RX_HEAD] = VMXNET3_REG_RXPROD,
		[PVRDMA_RX_BODY] = VMXNET3_REG_RXPROD2,
	};

	for (int id = 0; id < PVRDMA_RX_RINGS; id++) {
		struct pvrdma_rx_ring *ring = &rxq->rings[id];

		if (ring->refilled)
			pvrdma_nic_write_pt(rxq->nic, doorbells[id], rxq->index, ring->descs.next);
		ring->refilled = false;
	}
}

int pvrdma_rxq_poll(struct pvrdma_rxq *rxq, int budget)
{
	const struct Vmxnet3_RxQueueCtrl *ctrl = &pvrdma_nic_rx_desc(rxq->nic, rxq->index)->ctrl;
	struct pvrdma_rx_comp comp;
	int work = 0;

	while (work < budget && pvrdma_rxq_next_completion(rxq, &comp)) {
		/*
		 * A packet costs one unit of budget, however many buffers it has: their number is
		 * bounded. Each completion that arrives with no packet being assembled, as after a
		 * drop, costs one unit too.
		 */
		work += comp.first || !rxq->skb;
		pvrdma_rxq_complete(rxq, &comp);
	}

	if (rxq->xdp_transmitted || rxq->xdp_redirected)
		pvrdma_rxq_finish_xdp(rxq);
	if (unlikely(READ_ONCE(ctrl->updateRxProd)))
		pvrdma_rxq_ring_doorbells(rxq);
	return work;
}

void pvrdma_rxq_start(struct pvrdma_rxq *rxq)
{
	struct Vmxnet3_RxQueueConf *conf = &pvrdma_nic_rx_desc(rxq->nic, rxq->index)->conf;

	for (int id = 0; id < PVRDMA_RX_RINGS; id++) {
		struct pvrdma_rx_ring *ring = &rxq->rings[id];

		pvrdma_rx_ring_start(ring);
		conf->rxRingBasePA[id] = cpu_to_le64(ring->descs.dma);
		conf->rxRingSize[id] = cpu_to_le32(ring->descs.size);
	}

	rxq->completed = 0;
	rxq->bad_in_a_row = 0;
	pvrdma_desc_ring_reset(&rxq->comp);
	conf->compRingBasePA = cpu_to_le64(rxq->comp.dma);
	conf->compRingSize = cpu_to_le32(rxq->comp.size);
	conf->rxDataRingBasePA = cpu_to_le64(rxq->data.dma);
	conf->rxDataRingDescSize = cpu_to_le16(rxq->data.stride);
	conf->intrIdx = pvrdma_nic_queue_intr(rxq->nic, rxq->index);
}

void pvrdma_rxq_stop(struct pvrdma_rxq *rxq)
{
	dev_kfree_skb(rxq->skb);
	rxq->skb = NULL;
	rxq->discarding = false;
}

static int pvrdma_rxq_alloc_rings(struct pvrdma_rxq *rxq, const struct pvrdma_nic_config *config)
{
	struct device *dev = &rxq->nic->pdev->dev;

	for (int id = 0; id < PVRDMA_RX_RINGS; id++) {
		int err = pvrdma_rx_ring_alloc(&rxq->rings[id], dev, rxq->napi, id, config);

		if (err) {
			while (id--)
				pvrdma_rx_ring_free(&rxq->rings[id]);
			return err;
		}
	}
	return 0;
}

static void pvrdma_rxq_free_rings(struct pvrdma_rxq *rxq)
{
	for (int id = 0; id < PVRDMA_RX_RINGS; id++)
		pvrdma_rx_ring_free(&rxq->rings[id]);
}

static int pvrdma_rxq_alloc_data(struct pvrdma_rxq *rxq, const struct pvrdma_nic_config *config)
{
	if (!config->rx_slot_size)
		return 0;
	return pvrdma_desc_ring_alloc(&rxq->data, &rxq->nic->pdev->dev,
				      config->rx_size[PVRDMA_RX_HEAD], config->rx_slot_size);
}

static void pvrdma_rxq_free_data(struct pvrdma_rxq *rxq)
{
	if (rxq->data.size)
		pvrdma_desc_ring_free(&rxq->data, &rxq->nic->pdev->dev);
}

int pvrdma_rxq_alloc(struct pvrdma_rxq *rxq, const struct pvrdma_nic_config *config)
{
	u32 comp_size = config->rx_size[PVRDMA_RX_HEAD] + config->rx_size[PVRDMA_RX_BODY];
	struct device *dev = &rxq->nic->pdev->dev;
	int err;

	err = pvrdma_desc_ring_alloc(&rxq->comp, dev, comp_size, sizeof(struct Vmxnet3_RxCompDesc));
	if (err)
		return err;

	err = pvrdma_rxq_alloc_data(rxq, config);
	if (err)
		goto free_comp;

	err = pvrdma_rxq_alloc_rings(rxq, config);
	if (err)
		goto free_data;

	err = config->xdp_buffers ? pvrdma_rxq_register_xdp(rxq) : 0;
	if (err)
		goto free_rings;
	return 0;

free_rings:
	pvrdma_rxq_free_rings(rxq);
free_data:
	pvrdma_rxq_free_data(rxq);
free_comp:
	pvrdma_desc_ring_free(&rxq->comp, dev);
	return err;
}

void pvrdma_rxq_free(struct pvrdma_rxq *rxq)
{
	if (xdp_rxq_info_is_reg(&rxq->xdp_info))
		xdp_rxq_info_unreg(&rxq->xdp_info);
	pvrdma_rxq_free_rings(rxq);
	pvrdma_rxq_free_data(rxq);
	pvrdma_desc_ring_free(&rxq->comp, &rxq->nic->pdev->dev);
}
