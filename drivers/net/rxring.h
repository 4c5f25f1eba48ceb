/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A ring of receive buffers from a page pool.
 *
 * A slot is armed when its descriptor is valid, so that the device may fill its buffer. Every slot
 * always has a buffer, and every slot except the one at descs.next is armed. The driver takes a
 * buffer out of its slot only after it has allocated the replacement. So a shortage of memory drops
 * packets but never empties the ring, and a restart needs no new buffers.
 */
#ifndef PVRDMA_NET_RXRING_H
#define PVRDMA_NET_RXRING_H

#include <linux/bpf.h>
#include <linux/if_vlan.h>
#include <linux/netdevice.h>
#include <linux/sizes.h>

#include "net/nic.h"
#include "net/ring.h"

/* With XDP, a head buffer holds the program's headroom, a whole frame and the skb_shared_info. */
#define PVRDMA_XDP_BUF_SIZE SZ_4K
#define PVRDMA_XDP_HEADROOM (XDP_PACKET_HEADROOM + NET_IP_ALIGN)
#define PVRDMA_XDP_MAX_MTU                                                                         \
	(SKB_WITH_OVERHEAD(PVRDMA_XDP_BUF_SIZE) - PVRDMA_XDP_HEADROOM - ETH_HLEN - 2 * VLAN_HLEN - \
	 ETH_FCS_LEN)

/**
 * struct pvrdma_rx_buf - a receive buffer, which is a fragment of a page-pool page
 * @page: the page
 * @offset: where the buffer, including its headroom, starts in @page
 */
struct pvrdma_rx_buf {
	struct page *page;
	u32 offset;
};

/**
 * struct pvrdma_rx_ring - the head ring or the body ring of a receive queue
 * @descs: the descriptors that the device reads
 * @bufs: the buffer in each slot
 * @pool: the page pool, which allocates the buffers and maps them for DMA
 * @dev: the device for DMA calls
 * @type: whether the descriptors announce head buffers or body buffers
 * @truesize: the whole size of a buffer in bytes
 * @headroom: the bytes at the start of a buffer that the device does not write
 * @capacity: the most bytes that the device may write, after the headroom
 * @refilled: slots have been armed since the ring's doorbell was last rung
 *
 * While the queue runs, only its NAPI poll changes the ring.
 */
struct pvrdma_rx_ring {
	struct pvrdma_desc_ring descs;
	struct pvrdma_rx_buf *bufs;
	struct page_pool *pool;
	struct device *dev;
	enum vmxnet3_buf_type type;
	u32 truesize;
	u32 headroom;
	u32 capacity;
	bool refilled;
};

int pvrdma_rx_ring_alloc(struct pvrdma_rx_ring *ring, struct device *dev, struct napi_struct *napi,
			 enum pvrdma_rx_ring_id id, const struct pvrdma_nic_config *config);
void pvrdma_rx_ring_free(struct pvrdma_rx_ring *ring);
void pvrdma_rx_ring_start(struct pvrdma_rx_ring *ring);
int pvrdma_rx_buf_alloc(struct pvrdma_rx_ring *ring, struct pvrdma_rx_buf *buf, gfp_t gfp);

/**
 * pvrdma_rx_ring_exchange() - take a filled buffer, and put a new one in its slot
 * @ring: the ring
 * @index: an armed slot that the device has completed
 * @len: the number of bytes that the device wrote
 * @filled: receives the filled buffer, which then belongs to the caller
 *
 * Context: The NAPI poll.
 * Return: 0, or -ENOMEM if there is no new buffer. The slot then keeps the filled one.
 */
int pvrdma_rx_ring_exchange(struct pvrdma_rx_ring *ring, u32 index, u32 len,
			    struct pvrdma_rx_buf *filled);
void pvrdma_rx_ring_rearm(struct pvrdma_rx_ring *ring, u32 index);

static inline void *pvrdma_rx_buf_start(const struct pvrdma_rx_buf *buf)
{
	return page_address(buf->page) + buf->offset;
}

static inline bool pvrdma_rx_ring_is_armed(const struct pvrdma_rx_ring *ring, u32 index)
{
	return index < ring->descs.size && index != ring->descs.next;
}

#endif
