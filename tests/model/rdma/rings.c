// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"

static struct pvrdma_ring *indices(const struct ring *ring)
{
	struct pvrdma_ring_state *state = pages_at(ring->dev, ring->pages, 0);

	return ring->role == RING_SEND ? &state->tx : &state->rx;
}

static uint32_t *own_word(const struct ring *ring)
{
	return ring->role == RING_REPORT ? &indices(ring)->prod_tail : &indices(ring)->cons_head;
}

static uint32_t *guest_word(const struct ring *ring)
{
	return ring->role == RING_REPORT ? &indices(ring)->cons_head : &indices(ring)->prod_tail;
}

void *ring_slot(const struct ring *ring, uint32_t index)
{
	uint64_t offset = (uint64_t)ring->first_page * PVRDMA_PAGE_SIZE +
			  (uint64_t)(index % ring->nslots) * ring->stride;

	return pages_at(ring->dev, ring->pages, offset);
}

bool ring_read_guest_index(const struct ring *ring, uint32_t *index)
{
	if (*own_word(ring) != ring->own_index && !ring->corrupted)
		complain_of(ring->dev, ring->owner,
			    "the guest overwrote the device's index of a ring");

	*index = __atomic_load_n(guest_word(ring), __ATOMIC_ACQUIRE);
	if (*index < 2 * ring->nslots)
		return true;
	complain_of(ring->dev, ring->owner, "index %#x in a ring of %u slots", *index,
		    ring->nslots);
	return false;
}

void ring_advance(struct ring *ring, uint32_t count)
{
	ring->own_index = ring_add(ring, ring->own_index, count);
	if (!ring->corrupted)
		__atomic_store_n(own_word(ring), ring->own_index, __ATOMIC_RELEASE);
}

void ring_corrupt(struct ring *ring, uint32_t value)
{
	ring->corrupted = true;
	*own_word(ring) = value;
}

void ring_expect_zeroed(struct device *dev, uint32_t owner, const struct pages *pages)
{
	static const struct pvrdma_ring_state zero;

	if (memcmp(pages_at(dev, pages, 0), &zero, sizeof(zero)))
		complain_of(dev, owner, "a queue starts with indices that are not zero");
}
