/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A ring in guest memory, from the device's side: docs/abi/pvrdma-device.md, 13 and 14. */
#ifndef MODEL_RINGS_H
#define MODEL_RINGS_H

#include "memory.h"

enum ring_role {
	RING_SEND, /* the device consumes, by the tx indices */
	RING_RECEIVE, /* the device consumes, by the rx indices */
	RING_REPORT, /* the device produces, by the rx indices */
};

struct ring {
	struct device *dev;
	const struct pages *pages;
	uint32_t owner; /* the context that writes the guest's side */
	enum ring_role role;
	uint32_t first_page;
	uint32_t nslots;
	uint32_t stride;
	uint32_t own_index; /* the guest's copy is never believed */
	bool corrupted;
};

static inline uint32_t ring_add(const struct ring *ring, uint32_t index, uint32_t count)
{
	return (index + count) % (2 * ring->nslots);
}

static inline uint32_t ring_distance(const struct ring *ring, uint32_t from, uint32_t to)
{
	return (to - from) % (2 * ring->nslots);
}

static inline uint64_t ring_npages(const struct ring *ring)
{
	return pages_for((uint64_t)ring->nslots * ring->stride);
}

void *ring_slot(const struct ring *ring, uint32_t index);
/* Fails, with a complaint, if the guest's index is out of range. */
bool ring_read_guest_index(const struct ring *ring, uint32_t *index);
/* Moves the device's index on, after whatever was done to the slots. */
void ring_advance(struct ring *ring, uint32_t count);
/* Leaves @value in the guest's copy of the device's index, for good. */
void ring_corrupt(struct ring *ring, uint32_t value);

/* Complains unless the four indices of a header page are zero. */
void ring_expect_zeroed(struct device *dev, uint32_t owner, const struct pages *pages);

#endif
