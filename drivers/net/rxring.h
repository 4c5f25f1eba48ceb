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

#include <linux/netdevice.h>

#include "net/nic.h"
#include "net/ring.h"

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
			 enum pvrdma_rx_ring_id id, u32 size);
void pvrdma_rx_ring_free(struct pvrdma_rx_ring *ring);
void pvrdma_rx_ring_start(struct pvrdma_rx_ring *ring);
int pvrdma_rx_ring_exchange(struct pvrdma_rx_ring *ring, u32 index, u32 len,
			    struct pvrdma_rx_buf *filled);
void pvrdma_rx_ring_rearm(struct pvrdma_rx_ring *ring, u32 index);

static inline bool pvrdma_rx_ring_is_armed(const struct pvrdma_rx_ring *ring, u32 index)
{
	return index < ring->descs.size && index != ring->descs.next;
}

#endif
