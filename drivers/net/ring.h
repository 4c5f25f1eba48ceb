/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A ring of descriptors in coherent memory, and the driver's place in it. */
#ifndef PVRDMA_NET_RING_H
#define PVRDMA_NET_RING_H

#include <linux/dma-mapping.h>

#include "hw/vmxnet3_hw.h"

struct pvrdma_desc_ring {
	void *entries;
	u32 size;
	u32 next; /* the entry that the driver fills or reads next */
	bool gen; /* the generation bit that makes that entry valid */
	u32 stride;
	u32 bytes;
	dma_addr_t dma;
};

/* Coherent memory comes in pages, which meets VMXNET3_RING_BA_ALIGN. */
static inline int pvrdma_desc_ring_alloc(struct pvrdma_desc_ring *ring, struct device *dev,
					 u32 size, u32 stride)
{
	ring->size = size;
	ring->stride = stride;
	ring->bytes = size * stride;
	ring->entries = dma_alloc_coherent(dev, ring->bytes, &ring->dma, GFP_KERNEL | __GFP_NOWARN);
	return ring->entries ? 0 : -ENOMEM;
}

static inline void pvrdma_desc_ring_free(struct pvrdma_desc_ring *ring, struct device *dev)
{
	dma_free_coherent(dev, ring->bytes, ring->entries, ring->dma);
}

/* For a data ring, whose entries have no type. */
static inline void *pvrdma_desc_ring_slot(const struct pvrdma_desc_ring *ring, u32 index)
{
	return ring->entries + index * ring->stride;
}

static inline void pvrdma_desc_ring_reset(struct pvrdma_desc_ring *ring)
{
	memset(ring->entries, 0, ring->bytes);
	ring->next = 0;
	ring->gen = VMXNET3_INIT_GEN;
}

/* Sizes need not be powers of two. @count is at most the size. */
static inline u32 pvrdma_desc_ring_add(const struct pvrdma_desc_ring *ring, u32 index, u32 count)
{
	index += count;
	return index < ring->size ? index : index - ring->size;
}

static inline u32 pvrdma_desc_ring_distance(const struct pvrdma_desc_ring *ring, u32 from, u32 to)
{
	return to >= from ? to - from : to + ring->size - from;
}

static inline void pvrdma_desc_ring_advance(struct pvrdma_desc_ring *ring)
{
	ring->next = pvrdma_desc_ring_add(ring, ring->next, 1);
	if (!ring->next)
		ring->gen = !ring->gen;
}

/* The nearest size that the device takes, for a request that is within its maximum. */
static inline u32 pvrdma_desc_ring_round_size(u32 wanted)
{
	return ALIGN(max(wanted, 1U), VMXNET3_RING_SIZE_ALIGN);
}

#endif
