/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The guest's end of a ring shared with the device: docs/abi/pvrdma-device.md, 13.
 *
 * The guest's own index is kept privately and never read back. The device's is
 * cached, and checked whenever it is read. Locks and doorbells are the caller's.
 *
 * The includer first defines a load-acquire and a store-release of an index:
 *
 *	__u32 pvrdma_index_load(const __le32 *index);
 *	void pvrdma_index_store(__le32 *index, __u32 value);
 */
#ifndef PVRDMA_UAPI_RING_H
#define PVRDMA_UAPI_RING_H

#include <linux/types.h>

#include "queue.h"

/* Returned in place of a slot number. */
enum pvrdma_ring_status {
	PVRDMA_RING_NO_SLOT = -1, /* full for a producer, empty for a consumer */
	PVRDMA_RING_CORRUPT = -2, /* the device's index is impossible */
};

struct pvrdma_producer {
	struct pvrdma_ring *shared;
	__u32 nslots; /* a power of two */
	__u32 staged; /* the tail, counting entries that the device cannot see yet */
	__u32 published;
	__u32 head;
};

struct pvrdma_consumer {
	struct pvrdma_ring *shared;
	__u32 nslots; /* a power of two */
	__u32 index_mask; /* twice that, less one */
	__u32 head;
	__u32 published;
	__u32 tail;
};

/* Indices run to twice the size, so that a full ring differs from an empty one. */
static inline __u32 pvrdma_index_wrap(__u32 index, __u32 nslots)
{
	return index & (2 * nslots - 1);
}

static inline int pvrdma_indices_valid(__u32 tail, __u32 head, __u32 nslots)
{
	return (tail | head) < 2 * nslots && pvrdma_index_wrap(tail - head, nslots) <= nslots;
}

/* Also zeroes the device's index: call it only on a queue that is new or in RESET. */
static inline void pvrdma_producer_init(struct pvrdma_producer *ring, struct pvrdma_ring *shared,
					__u32 nslots)
{
	*ring = (struct pvrdma_producer){ .shared = shared, .nslots = nslots };
	pvrdma_index_store(&shared->prod_tail, 0);
	pvrdma_index_store(&shared->cons_head, 0);
}

/* Returns 0 if a slot is free, or else a pvrdma_ring_status. */
static inline int pvrdma_producer_room(struct pvrdma_producer *ring)
{
	if ((ring->staged ^ ring->head) == ring->nslots) {
		__u32 head = pvrdma_index_load(&ring->shared->cons_head);
		__u32 mask = 2 * ring->nslots - 1;

		if (head == ring->head)
			return PVRDMA_RING_NO_SLOT;
		/* The head can only have moved forward, over entries that were published. */
		if (head > mask ||
		    ((head - ring->head) & mask) > ((ring->published - ring->head) & mask))
			return PVRDMA_RING_CORRUPT;
		ring->head = head;
	}
	return 0;
}

/* Returns the slot to fill next, or a pvrdma_ring_status. Claims nothing. */
static inline int pvrdma_producer_peek(struct pvrdma_producer *ring)
{
	return pvrdma_producer_room(ring) ?: (int)(ring->staged & (ring->nslots - 1));
}

/* Claims the slot that pvrdma_producer_peek() returned. */
static inline void pvrdma_producer_stage(struct pvrdma_producer *ring)
{
	ring->staged = pvrdma_index_wrap(ring->staged + 1, ring->nslots);
}

/* Takes back the last @count entries, which must not have been published. */
static inline void pvrdma_producer_unstage(struct pvrdma_producer *ring, __u32 count)
{
	ring->staged = pvrdma_index_wrap(ring->staged - count, ring->nslots);
}

static inline __u32 pvrdma_producer_unpublished(const struct pvrdma_producer *ring)
{
	return pvrdma_index_wrap(ring->staged - ring->published, ring->nslots);
}

/* Shows the staged entries to the device, for a caller that knows there are some. */
static inline void pvrdma_producer_store_tail(struct pvrdma_producer *ring)
{
	ring->published = ring->staged;
	pvrdma_index_store(&ring->shared->prod_tail, ring->published);
}

/* Shows the staged entries to the device. Returns their number: if any, ring the doorbell. */
static inline __u32 pvrdma_producer_publish(struct pvrdma_producer *ring)
{
	__u32 count = pvrdma_producer_unpublished(ring);

	if (count)
		pvrdma_producer_store_tail(ring);
	return count;
}

/* For a new ring, whose shared indices are zero. */
static inline void pvrdma_consumer_init(struct pvrdma_consumer *ring, struct pvrdma_ring *shared,
					__u32 nslots)
{
	*ring = (struct pvrdma_consumer){
		.shared = shared,
		.nslots = nslots,
		.index_mask = 2 * nslots - 1,
	};
}

/* Reads the device's index. Returns the number of entries, or PVRDMA_RING_CORRUPT. */
static inline int pvrdma_consumer_refresh(struct pvrdma_consumer *ring)
{
	__u32 tail = pvrdma_index_load(&ring->shared->prod_tail);
	__u32 count = (tail - ring->head) & ring->index_mask;

	if (tail > ring->index_mask || count > ring->nslots)
		return PVRDMA_RING_CORRUPT;
	ring->tail = tail;
	return count;
}

/* The slot of the oldest entry, if there is one. */
static inline __u32 pvrdma_consumer_slot(const struct pvrdma_consumer *ring)
{
	return ring->head & (ring->nslots - 1);
}

/* Returns the slot of the oldest entry, or a pvrdma_ring_status. */
static inline int pvrdma_consumer_peek(struct pvrdma_consumer *ring)
{
	if (ring->head == ring->tail) {
		int count = pvrdma_consumer_refresh(ring);

		if (count <= 0)
			return count ? count : PVRDMA_RING_NO_SLOT;
	}
	return pvrdma_consumer_slot(ring);
}

/* Passes the entry that pvrdma_consumer_peek() returned. */
static inline void pvrdma_consumer_advance(struct pvrdma_consumer *ring)
{
	ring->head = (ring->head + 1) & ring->index_mask;
}

/* Hands the slots that were passed back to the device, for a caller that knows there are some. */
static inline void pvrdma_consumer_store_head(struct pvrdma_consumer *ring)
{
	ring->published = ring->head;
	pvrdma_index_store(&ring->shared->cons_head, ring->published);
}

/* Hands the slots that were passed back to the device. */
static inline void pvrdma_consumer_publish(struct pvrdma_consumer *ring)
{
	if (ring->published != ring->head)
		pvrdma_consumer_store_head(ring);
}

typedef struct pvrdma_cqe *pvrdma_cqe_at_fn(void *arg, __u32 slot);
typedef int pvrdma_cqe_drop_fn(void *arg, const struct pvrdma_cqe *cqe);

/*
 * Removes from a CQ the entries for which @drop is true; it sees each once, newest
 * first. The others move toward the tail in order, since only the head is ours.
 */
static inline void pvrdma_consumer_purge(struct pvrdma_consumer *ring, pvrdma_cqe_at_fn *cqe_at,
					 pvrdma_cqe_drop_fn *drop, void *arg)
{
	__u32 mask = ring->nslots - 1;
	__u32 ndropped = 0;
	int count;

	for (count = pvrdma_consumer_refresh(ring); count > 0; count--) {
		__u32 index = ring->head + count - 1;
		struct pvrdma_cqe *cqe = cqe_at(arg, index & mask);

		if (drop(arg, cqe))
			ndropped++;
		else if (ndropped)
			*cqe_at(arg, (index + ndropped) & mask) = *cqe;
	}
	ring->head = (ring->head + ndropped) & ring->index_mask;
	pvrdma_consumer_publish(ring);
}

#endif
