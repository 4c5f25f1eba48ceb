// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Keeps a receive ring stocked with buffers. */

#include <linux/bitfield.h>
#include <linux/skbuff.h>

#include "compat/net.h"
#include "net/rxring.h"

/*
 * A head buffer becomes an skb in place, and holds a frame of the standard MTU. Jumbo frames and
 * merged packets continue in body buffers, so neither size depends on the MTU.
 */
#define PVRDMA_RX_HEAD_SIZE SZ_2K
#define PVRDMA_RX_BODY_SIZE SZ_4K

int pvrdma_rx_buf_alloc(struct pvrdma_rx_ring *ring, struct pvrdma_rx_buf *buf, gfp_t gfp)
{
	buf->page = page_pool_alloc_frag(ring->pool, &buf->offset, ring->truesize,
					 gfp | __GFP_NOWARN);
	return buf->page ? 0 : -ENOMEM;
}

int pvrdma_rx_ring_exchange(struct pvrdma_rx_ring *ring, u32 index, u32 len,
			    struct pvrdma_rx_buf *filled)
{
	struct pvrdma_rx_buf fresh;
	int err;

	err = pvrdma_rx_buf_alloc(ring, &fresh, GFP_ATOMIC);
	if (err)
		return err;

	*filled = ring->bufs[index];
	ring->bufs[index] = fresh;
	dma_sync_single_range_for_cpu(ring->dev, page_pool_get_dma_addr(filled->page),
				      filled->offset + ring->headroom, len, DMA_FROM_DEVICE);
	return 0;
}

static void pvrdma_rx_ring_arm_next(struct pvrdma_rx_ring *ring)
{
	const struct pvrdma_rx_buf *buf = &ring->bufs[ring->descs.next];
	struct Vmxnet3_RxDesc *descs = ring->descs.entries;
	struct Vmxnet3_RxDesc *desc = &descs[ring->descs.next];
	u32 word2 = FIELD_PREP(VMXNET3_RXD_LEN, ring->capacity) |
		    FIELD_PREP(VMXNET3_RXD_BTYPE, ring->type) |
		    FIELD_PREP(VMXNET3_RXD_GEN, ring->descs.gen);

	desc->addr = cpu_to_le64(page_pool_get_dma_addr(buf->page) + buf->offset + ring->headroom);
	/* The device may use the address as soon as it sees the generation. */
	dma_wmb();
	WRITE_ONCE(desc->word2, cpu_to_le32(word2));
	pvrdma_desc_ring_advance(&ring->descs);
}

/*
 * Arms the slots from descs.next up to, but not including, @index: the one slot that was unarmed,
 * and any that the device skipped. The slot at @index becomes the unarmed one.
 */
void pvrdma_rx_ring_rearm(struct pvrdma_rx_ring *ring, u32 index)
{
	while (ring->descs.next != index)
		pvrdma_rx_ring_arm_next(ring);
	ring->refilled = true;
}

void pvrdma_rx_ring_start(struct pvrdma_rx_ring *ring)
{
	pvrdma_desc_ring_reset(&ring->descs);
	pvrdma_rx_ring_rearm(ring, ring->descs.size - 1);
}

static void pvrdma_rx_ring_set_format(struct pvrdma_rx_ring *ring, enum pvrdma_rx_ring_id id,
				      bool xdp)
{
	if (id == PVRDMA_RX_HEAD) {
		ring->type = VMXNET3_RXD_BTYPE_HEAD;
		ring->truesize = xdp ? PVRDMA_XDP_BUF_SIZE : PVRDMA_RX_HEAD_SIZE;
		ring->headroom = xdp ? PVRDMA_XDP_HEADROOM : NET_SKB_PAD + NET_IP_ALIGN;
		ring->capacity = SKB_WITH_OVERHEAD(ring->truesize) - ring->headroom;
	} else {
		ring->type = VMXNET3_RXD_BTYPE_BODY;
		ring->truesize = PVRDMA_RX_BODY_SIZE;
		ring->headroom = 0;
		ring->capacity = PVRDMA_RX_BODY_SIZE;
	}
}

static struct page_pool *pvrdma_rx_pool_create(struct device *dev, struct napi_struct *napi,
					       u32 size)
{
	struct page_pool_params params = {
		.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV,
		.pool_size = size,
		.nid = NUMA_NO_NODE,
		.dev = dev,
		.dma_dir = DMA_FROM_DEVICE,
		.max_len = PAGE_SIZE,
	};

	return compat_page_pool_create(&params, napi);
}

static void pvrdma_rx_ring_free_bufs(struct pvrdma_rx_ring *ring, u32 nbufs)
{
	while (nbufs--)
		page_pool_put_full_page(ring->pool, ring->bufs[nbufs].page, false);
	kvfree(ring->bufs);
}

static int pvrdma_rx_ring_alloc_bufs(struct pvrdma_rx_ring *ring)
{
	ring->bufs = kvcalloc(ring->descs.size, sizeof(*ring->bufs), GFP_KERNEL);
	if (!ring->bufs)
		return -ENOMEM;

	for (u32 i = 0; i < ring->descs.size; i++) {
		int err = pvrdma_rx_buf_alloc(ring, &ring->bufs[i], GFP_KERNEL);

		if (err) {
			pvrdma_rx_ring_free_bufs(ring, i);
			return err;
		}
	}
	return 0;
}

int pvrdma_rx_ring_alloc(struct pvrdma_rx_ring *ring, struct device *dev, struct napi_struct *napi,
			 enum pvrdma_rx_ring_id id, const struct pvrdma_nic_config *config)
{
	u32 size = config->rx_size[id];
	int err;

	ring->dev = dev;
	pvrdma_rx_ring_set_format(ring, id, config->xdp_buffers);

	err = pvrdma_desc_ring_alloc(&ring->descs, dev, size, sizeof(struct Vmxnet3_RxDesc));
	if (err)
		return err;

	ring->pool = pvrdma_rx_pool_create(dev, napi, size);
	if (IS_ERR(ring->pool)) {
		err = PTR_ERR(ring->pool);
		goto free_descs;
	}

	err = pvrdma_rx_ring_alloc_bufs(ring);
	if (err)
		goto destroy_pool;
	return 0;

destroy_pool:
	page_pool_destroy(ring->pool);
free_descs:
	pvrdma_desc_ring_free(&ring->descs, dev);
	return err;
}

void pvrdma_rx_ring_free(struct pvrdma_rx_ring *ring)
{
	pvrdma_rx_ring_free_bufs(ring, ring->descs.size);
	page_pool_destroy(ring->pool);
	pvrdma_desc_ring_free(&ring->descs, ring->dev);
}
