/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A ring of receive buffers from a page pool.
 *
 * Every slot always has a buffer, and all but the one at descs.next are armed. A buffer leaves
 * only in exchange for a new one. So a shortage of memory costs packets but never empties the
 * ring, and a restart allocates nothing.
 */
#ifndef PVRDMA_NET_RXRING_H
#define PVRDMA_NET_RXRING_H

#include <linux/bpf.h>
#include <linux/if_vlan.h>
#include <linux/netdevice.h>
#include <linux/sizes.h>

#include "net/nic.h"
#include "net/ring.h"

/* A head buffer under XDP: the program's headroom, a whole frame, and room to become an skb. */
#define PVRDMA_XDP_BUF_SIZE SZ_4K
#define PVRDMA_XDP_HEADROOM (XDP_PACKET_HEADROOM + NET_IP_ALIGN)
#define PVRDMA_XDP_MAX_MTU                                                                         \
	(SKB_WITH_OVERHEAD(PVRDMA_XDP_BUF_SIZE) - PVRDMA_XDP_HEADROOM - ETH_HLEN - 2 * VLAN_HLEN - \
	 ETH_FCS_LEN)

struct pvrdma_rx_buf {
	struct page *page;
	u32 offset;
};

struct pvrdma_rx_ring {
	struct pvrdma_desc_ring descs;
	struct pvrdma_rx_buf *bufs;
	struct page_pool *pool;
	struct device *dev;
	enum vmxnet3_buf_type type;
	u32 truesize;
	u32 headroom;
	u32 capacity; /* what the device may write, after the headroom */
	bool refilled; /* since its doorbell was last considered */
};

int pvrdma_rx_ring_alloc(struct pvrdma_rx_ring *ring, struct device *dev, struct napi_struct *napi,
			 enum pvrdma_rx_ring_id id, const struct pvrdma_nic_config *config);
void pvrdma_rx_ring_free(struct pvrdma_rx_ring *ring);
void pvrdma_rx_ring_start(struct pvrdma_rx_ring *ring);
int pvrdma_rx_buf_alloc(struct pvrdma_rx_ring *ring, struct pvrdma_rx_buf *buf, gfp_t gfp);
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
