/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A ring of descriptors in coherent memory, and the driver's position in it.
 *
 * The driver and the device find valid descriptors without sharing an index. Each descriptor has a
 * generation bit, and is valid when that bit equals the ring's current generation. The generation
 * flips each time the ring wraps, which makes the descriptors of the previous lap invalid.
 *
 * A data ring uses the same structure for its memory alone. Its entries, called slots, hold the
 * bytes of a short packet. Slot N belongs to descriptor N of the transmit ring or of the head ring.
 */
#ifndef PVRDMA_NET_RING_H
#define PVRDMA_NET_RING_H

#include <linux/dma-mapping.h>

#include "hw/vmxnet3_hw.h"

/**
 * struct pvrdma_desc_ring - a ring of descriptors, of completions or of data slots
 * @entries: the ring's memory
 * @size: the number of entries, which need not be a power of two
 * @next: the index of the entry that the driver fills or reads next; unused in a data ring
 * @gen: the generation bit that makes the entry at @next valid; unused in a data ring
 * @stride: the size of an entry in bytes
 * @bytes: the size of @entries in bytes
 * @dma: the DMA address of @entries
 *
 * The ring has no lock. The queue that contains it says who may change @next and @gen.
 */
struct pvrdma_desc_ring {
	void *entries;
	u32 size;
	u32 next;
	bool gen;
	u32 stride;
	u32 bytes;
	dma_addr_t dma;
};

/* Coherent memory is aligned to a page, which satisfies VMXNET3_RING_BA_ALIGN. */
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

/* Returns the address of a data ring's slot. */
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

/* Returns the index that is @count entries after @index. @count must not exceed the ring's size. */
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

/* Rounds up to a size that the device accepts. @wanted must not exceed the device's maximum. */
static inline u32 pvrdma_desc_ring_round_size(u32 wanted)
{
	return ALIGN(max(wanted, 1U), VMXNET3_RING_SIZE_ALIGN);
}

#endif
