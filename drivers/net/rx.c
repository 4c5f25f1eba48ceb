// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Checks receive completions, and assembles their buffers into packets. */

#include <linux/bitfield.h>
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/skbuff.h>

#include "compat/net.h"
#include "net/rx.h"

/* A private copy of a completion, which the device cannot change once it has been checked. */
struct pvrdma_rx_comp {
	u32 ring_id;
	u32 index;
	u32 len;
	bool first;
	bool last;
	/* The rest means something only in a packet's last completion. */
	u32 word0;
	u32 word2;
	u32 word3;
	u32 hash;
};

static bool pvrdma_rxq_next_completion(struct pvrdma_rxq *rxq, struct pvrdma_rx_comp *comp)
{
	const struct Vmxnet3_RxCompDesc *descs = rxq->comp.entries;
	const struct Vmxnet3_RxCompDesc *desc = &descs[rxq->comp.next];

	comp->word3 = le32_to_cpu(READ_ONCE(desc->word3));
	if (FIELD_GET(VMXNET3_RCD_GEN, comp->word3) != rxq->comp.gen)
		return false;

	/* The device writes the generation after the other words and the packet. */
	dma_rmb();
	comp->word0 = le32_to_cpu(READ_ONCE(desc->word0));
	comp->word2 = le32_to_cpu(READ_ONCE(desc->word2));
	comp->hash = le32_to_cpu(READ_ONCE(desc->rssHash));
	pvrdma_desc_ring_advance(&rxq->comp);

	comp->ring_id = FIELD_GET(VMXNET3_RCD_RQID, comp->word0);
	comp->index = FIELD_GET(VMXNET3_RCD_RXDIDX, comp->word0);
	comp->len = FIELD_GET(VMXNET3_RCD_LEN, comp->word2);
	comp->first = comp->word0 & VMXNET3_RCD_SOP;
	comp->last = comp->word0 & VMXNET3_RCD_EOP;
	return true;
}

/* The ring in which a completion names an armed buffer, or NULL. */
static struct pvrdma_rx_ring *pvrdma_rxq_find_ring(struct pvrdma_rxq *rxq,
						   const struct pvrdma_rx_comp *comp)
{
	struct pvrdma_rx_ring *ring;

	if (comp->ring_id == rxq->index)
		ring = &rxq->rings[PVRDMA_RX_HEAD];
	else if (comp->ring_id == rxq->index + rxq->nic->nqueues)
		ring = &rxq->rings[PVRDMA_RX_BODY];
	else
		return NULL;

	return pvrdma_rx_ring_is_armed(ring, comp->index) ? ring : NULL;
}

/* ESXi completes some buffers empty, alone or within a packet. */
static bool pvrdma_rx_comp_fits(const struct pvrdma_rx_comp *comp,
				const struct pvrdma_rx_ring *ring)
{
	if (!comp->len)
		return !comp->first || comp->last;
	if (comp->len > ring->capacity)
		return false;
	if (comp->first)
		return ring->type == VMXNET3_RXD_BTYPE_HEAD && comp->len >= ETH_HLEN;
	return ring->type == VMXNET3_RXD_BTYPE_BODY;
}

static bool pvrdma_rx_comp_csum_verified(const struct pvrdma_rx_comp *comp)
{
	u32 flags = comp->word3;

	if ((comp->word0 & VMXNET3_RCD_CNC) || (flags & VMXNET3_RCD_FRG))
		return false;
	if (!(flags & VMXNET3_RCD_TUC) || !(flags & (VMXNET3_RCD_TCP | VMXNET3_RCD_UDP)))
		return false;
	return (flags & VMXNET3_RCD_V6) || ((flags & VMXNET3_RCD_V4) && (flags & VMXNET3_RCD_IPC));
}

static enum pkt_hash_types pvrdma_rx_comp_hash_type(const struct pvrdma_rx_comp *comp)
{
	switch (FIELD_GET(VMXNET3_RCD_RSSTYPE, comp->word0)) {
	case VMXNET3_RCD_RSS_TYPE_NONE:
		return PKT_HASH_TYPE_NONE;
	case VMXNET3_RCD_RSS_TYPE_TCPIPV4:
	case VMXNET3_RCD_RSS_TYPE_TCPIPV6:
		return PKT_HASH_TYPE_L4;
	default:
		return PKT_HASH_TYPE_L3;
	}
}

/* The only sign of LRO is a TCP packet over the MTU. TCP wants a segment size, so estimate one. */
static void pvrdma_rx_mark_merged(struct sk_buff *skb, struct net_device *netdev,
				  const struct pvrdma_rx_comp *comp)
{
	u32 max_frame = READ_ONCE(netdev->mtu) + ETH_HLEN;
	struct skb_shared_info *info = skb_shinfo(skb);
	u32 headers;

	if (skb->len <= max_frame + VLAN_HLEN || !(comp->word3 & VMXNET3_RCD_TCP))
		return;

	headers = eth_get_headlen(netdev, skb->data, skb_headlen(skb));
	if (headers >= max_frame)
		return;

	info->gso_type = comp->word3 & VMXNET3_RCD_V6 ? SKB_GSO_TCPV6 : SKB_GSO_TCPV4;
	info->gso_size = max_frame - headers;
	info->gso_segs = DIV_ROUND_UP(skb->len - headers, info->gso_size);
}

static void pvrdma_rxq_deliver(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	enum pkt_hash_types hash_type = pvrdma_rx_comp_hash_type(comp);
	struct net_device *netdev = rxq->napi->dev;
	netdev_features_t features = netdev->features;
	struct sk_buff *skb = rxq->skb;

	rxq->skb = NULL;
	pvrdma_eth_count(rxq->counters, PVRDMA_RX_PACKETS, 1);
	pvrdma_eth_count(rxq->counters, PVRDMA_RX_BYTES, skb->len);

	if ((features & NETIF_F_RXCSUM) && pvrdma_rx_comp_csum_verified(comp)) {
		skb->ip_summed = CHECKSUM_UNNECESSARY;
		pvrdma_eth_count(rxq->counters, PVRDMA_RX_CSUM_VERIFIED, 1);
	}
	if (features & NETIF_F_LRO)
		pvrdma_rx_mark_merged(skb, netdev, comp);
	if ((features & NETIF_F_RXHASH) && hash_type != PKT_HASH_TYPE_NONE)
		skb_set_hash(skb, comp->hash, hash_type);
	if (comp->word2 & VMXNET3_RCD_TS)
		__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q),
				       FIELD_GET(VMXNET3_RCD_TCI, comp->word2));

	skb_record_rx_queue(skb, rxq->index);
	skb->protocol = eth_type_trans(skb, netdev);
	napi_gro_receive(rxq->napi, skb);
}

/* Drops the packet in progress, with whatever is still to come of it. */
static void pvrdma_rxq_drop(struct pvrdma_rxq *rxq, enum pvrdma_eth_counter reason)
{
	pvrdma_eth_count(rxq->counters, reason, 1);
	dev_kfree_skb_any(rxq->skb);
	rxq->skb = NULL;
	rxq->discarding = true;
}

static int pvrdma_rxq_add_buf(struct pvrdma_rxq *rxq, struct pvrdma_rx_ring *ring,
			      const struct pvrdma_rx_comp *comp)
{
	struct pvrdma_rx_buf buf;
	int err;

	err = pvrdma_rx_ring_exchange(ring, comp->index, comp->len, &buf);
	if (err)
		return err;

	if (!comp->first) {
		skb_add_rx_frag(rxq->skb, skb_shinfo(rxq->skb)->nr_frags, buf.page, buf.offset,
				comp->len, ring->truesize);
		return 0;
	}

	rxq->skb = napi_build_skb(page_address(buf.page) + buf.offset, ring->truesize);
	if (!rxq->skb) {
		page_pool_put_full_page(ring->pool, buf.page, true);
		return -ENOMEM;
	}

	skb_mark_for_recycle(rxq->skb);
	skb_reserve(rxq->skb, ring->headroom);
	__skb_put(rxq->skb, comp->len);
	return 0;
}

/* Whether a completion is in sequence: it starts a packet, or continues one that has room. */
static bool pvrdma_rxq_in_sequence(struct pvrdma_rxq *rxq, const struct pvrdma_rx_comp *comp)
{
	static_assert(PVRDMA_NIC_MAX_RX_BUFS <= 1 + MAX_SKB_FRAGS);

	if (comp->first)
		return true;
	/* One more is let through for an empty buffer that only ends the packet. */
	return rxq->skb && rxq->nbufs < PVRDMA_NIC_MAX_RX_BUFS + !comp->len;
}

/* A buffer that this does not take stays in its slot, to be armed again. */
static void pvrdma_rxq_assemble(struct pvrdma_rxq *rxq, struct pvrdma_rx_ring *ring,
				const struct pvrdma_rx_comp *comp)
{
	if (comp->first) {
		if (unlikely(rxq->skb))
			pvrdma_rxq_drop(rxq, PVRDMA_RX_BAD_COMPLETIONS);
		rxq->discarding = false;
		rxq->nbufs = 0;
	} else if (unlikely(rxq->discarding)) {
		return;
	}

	if (unlikely(!pvrdma_rx_comp_fits(comp, ring) || !pvrdma_rxq_in_sequence(rxq, comp)))
		pvrdma_rxq_drop(rxq, PVRDMA_RX_BAD_COMPLETIONS);
	else if (unlikely(comp->last && (comp->word2 & VMXNET3_RCD_ERR)))
		pvrdma_rxq_drop(rxq, PVRDMA_RX_FRAME_ERRORS);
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
		/* The buffer that was really used is armed again later, as a skipped one. */
		pvrdma_rxq_drop(rxq, PVRDMA_RX_BAD_COMPLETIONS);
	}

	if (comp->last)
		rxq->discarding = false;
}

void pvrdma_rxq_kick(struct pvrdma_rxq *rxq)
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
		/* The later buffers of a packet are free, since their number is bounded. */
		work += comp.first || !rxq->skb;
		pvrdma_rxq_complete(rxq, &comp);
	}

	if (unlikely(READ_ONCE(ctrl->updateRxProd)))
		pvrdma_rxq_kick(rxq);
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

	pvrdma_desc_ring_reset(&rxq->comp);
	conf->compRingBasePA = cpu_to_le64(rxq->comp.dma);
	conf->compRingSize = cpu_to_le32(rxq->comp.size);
	conf->ddPA = cpu_to_le64(U64_MAX);
	conf->intrIdx = pvrdma_nic_queue_intr(rxq->nic, rxq->index);
}

void pvrdma_rxq_stop(struct pvrdma_rxq *rxq)
{
	dev_kfree_skb(rxq->skb);
	rxq->skb = NULL;
	rxq->discarding = false;
}

int pvrdma_rxq_alloc(struct pvrdma_rxq *rxq, const struct pvrdma_nic_config *config)
{
	u32 comp_size = config->rx_size[PVRDMA_RX_HEAD] + config->rx_size[PVRDMA_RX_BODY];
	struct device *dev = &rxq->nic->pdev->dev;
	int id, err;

	err = pvrdma_desc_ring_alloc(&rxq->comp, dev, comp_size, sizeof(struct Vmxnet3_RxCompDesc));
	if (err)
		return err;

	for (id = 0; id < PVRDMA_RX_RINGS; id++) {
		err = pvrdma_rx_ring_alloc(&rxq->rings[id], dev, rxq->napi, id,
					   config->rx_size[id]);
		if (err)
			goto free_rings;
	}
	return 0;

free_rings:
	while (id--)
		pvrdma_rx_ring_free(&rxq->rings[id]);
	pvrdma_desc_ring_free(&rxq->comp, dev);
	return err;
}

void pvrdma_rxq_free(struct pvrdma_rxq *rxq)
{
	for (int id = 0; id < PVRDMA_RX_RINGS; id++)
		pvrdma_rx_ring_free(&rxq->rings[id]);
	pvrdma_desc_ring_free(&rxq->comp, &rxq->nic->pdev->dev);
}
