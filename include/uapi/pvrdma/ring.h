/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The guest's end of a ring that it shares with the device. Section 13 of docs/abi/pvrdma-device.md
 * has the device's rules.
 *
 * A ring has N slots, where N is a power of two, and two indices. The producer writes an entry at
 * the tail and then advances the tail. The consumer reads the entry at the head and then advances
 * the head. The guest is the producer of WQEs, and the consumer of CQEs and events.
 *
 * An index counts from 0 to 2N - 1 and then wraps, so it goes round the slots twice. The extra bit
 * tells a full ring from an empty one, which lets all N slots be used:
 *
 *	slot of an index     index & (N - 1)
 *	next index           (index + 1) & (2N - 1)
 *	number of entries    (tail - head) & (2N - 1)
 *	empty                tail == head
 *	full                 (tail ^ head) == N
 *
 * For example, with N = 4, a head of 6 and a tail of 1 mean three entries, in slots 2, 3 and 0.
 *
 * The guest keeps a private copy of its own index, and never reads the shared one back. It caches
 * the device's index, and checks each new value that it reads. The functions here take no locks and
 * ring no doorbells: the caller does both.
 *
 * The driver and the provider have different barriers, so before including this file each defines a
 * load-acquire and a store-release of an index:
 *
 *	__u32 pvrdma_index_load(const __le32 *index);
 *	void pvrdma_index_store(__le32 *index, __u32 value);
 */
#ifndef PVRDMA_UAPI_RING_H
#define PVRDMA_UAPI_RING_H

#include <linux/types.h>

#include "queue.h"

/**
 * enum pvrdma_ring_status - what is returned in place of a slot number
 * @PVRDMA_RING_NO_SLOT: the ring is full (for a producer) or empty (for a consumer)
 * @PVRDMA_RING_CORRUPT: the device's index has an impossible value
 */
enum pvrdma_ring_status {
	PVRDMA_RING_NO_SLOT = -1,
	PVRDMA_RING_CORRUPT = -2,
};

/**
 * struct pvrdma_producer - the guest's end of a ring that the guest fills
 * @shared: the two indices that the device sees, in the queue's header page
 * @nslots: the number of slots, a power of two
 * @staged: the private tail, which also counts the entries that the device cannot see yet
 * @published: the tail as it was last stored in @shared
 * @head: the device's head as it was last read. It is read again only when the ring seems full.
 *
 * To add an entry, call pvrdma_producer_peek(), fill the slot, and call pvrdma_producer_stage().
 * After the last entry, call pvrdma_producer_publish(). A fast path that already knows the slot, or
 * that it has staged something, can use pvrdma_producer_room() and pvrdma_producer_store_tail().
 */
struct pvrdma_producer {
	struct pvrdma_ring *shared;
	__u32 nslots;
	__u32 staged;
	__u32 published;
	__u32 head;
};

/**
 * struct pvrdma_consumer - the guest's end of a ring that the device fills
 * @shared: the two indices that the device sees, in the queue's header page
 * @nslots: the number of slots, a power of two
 * @index_mask: 2 * @nslots - 1, which wraps an index
 * @head: the private head, which is the index of the next entry to read
 * @published: the head as it was last stored in @shared
 * @tail: the device's tail as it was last read
 *
 * To take an entry, call pvrdma_consumer_peek(), read the slot, and call pvrdma_consumer_advance().
 * After the last entry, call pvrdma_consumer_publish().
 */
struct pvrdma_consumer {
	struct pvrdma_ring *shared;
	__u32 nslots;
	__u32 index_mask;
	__u32 head;
	__u32 published;
	__u32 tail;
};

/**
 * pvrdma_index_wrap() - bring an index, or the difference of two, back into range
 * @index: the result of adding to or subtracting from an index
 * @nslots: the number of slots in the ring
 *
 * Return: @index modulo 2 * @nslots.
 */
static inline __u32 pvrdma_index_wrap(__u32 index, __u32 nslots)
{
	return index & (2 * nslots - 1);
}

/**
 * pvrdma_indices_valid() - check that a ring can have this pair of indices
 * @tail: the producer's index
 * @head: the consumer's index
 * @nslots: the number of slots in the ring
 *
 * Return: non-zero if both indices are in range, and there are at most @nslots entries between
 *	them.
 */
static inline int pvrdma_indices_valid(__u32 tail, __u32 head, __u32 nslots)
{
	return (tail | head) < 2 * nslots && pvrdma_index_wrap(tail - head, nslots) <= nslots;
}

/**
 * pvrdma_producer_init() - start with an empty ring
 * @ring: the producer to set up
 * @shared: the ring's indices in the queue's header page
 * @nslots: the number of slots, a power of two
 *
 * This function zeroes the device's index too, so call it only for a queue that is new or in RESET.
 */
static inline void pvrdma_producer_init(struct pvrdma_producer *ring, struct pvrdma_ring *shared,
					__u32 nslots)
{
	*ring = (struct pvrdma_producer){ .shared = shared, .nslots = nslots };
	pvrdma_index_store(&shared->prod_tail, 0);
	pvrdma_index_store(&shared->cons_head, 0);
}

/**
 * pvrdma_producer_room() - check that another entry can be staged
 * @ring: the producer
 *
 * Return: 0 if a slot is free, or else an &enum pvrdma_ring_status.
 */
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

/**
 * pvrdma_producer_peek() - find the slot to fill next, without claiming it
 * @ring: the producer
 *
 * Return: the slot's number, or a negative &enum pvrdma_ring_status.
 */
static inline int pvrdma_producer_peek(struct pvrdma_producer *ring)
{
	return pvrdma_producer_room(ring) ?: (int)(ring->staged & (ring->nslots - 1));
}

/**
 * pvrdma_producer_stage() - claim the slot that pvrdma_producer_peek() returned
 * @ring: the producer
 *
 * The device does not see the entry until it is published.
 */
static inline void pvrdma_producer_stage(struct pvrdma_producer *ring)
{
	ring->staged = pvrdma_index_wrap(ring->staged + 1, ring->nslots);
}

/**
 * pvrdma_producer_unstage() - take back the entries that were staged last
 * @ring: the producer
 * @count: how many entries to take back. None of them may have been published.
 */
static inline void pvrdma_producer_unstage(struct pvrdma_producer *ring, __u32 count)
{
	ring->staged = pvrdma_index_wrap(ring->staged - count, ring->nslots);
}

/**
 * pvrdma_producer_unpublished() - count the entries that the device cannot see yet
 * @ring: the producer
 *
 * Return: the number of entries that are staged and not published.
 */
static inline __u32 pvrdma_producer_unpublished(const struct pvrdma_producer *ring)
{
	return pvrdma_index_wrap(ring->staged - ring->published, ring->nslots);
}

/**
 * pvrdma_producer_store_tail() - publish the staged entries without checking that there are any
 * @ring: the producer
 */
static inline void pvrdma_producer_store_tail(struct pvrdma_producer *ring)
{
	ring->published = ring->staged;
	pvrdma_index_store(&ring->shared->prod_tail, ring->published);
}

/**
 * pvrdma_producer_publish() - make the staged entries, if any, visible to the device
 * @ring: the producer
 *
 * Return: the number of entries published. Unless it is 0, the queue's doorbell must be rung.
 */
static inline __u32 pvrdma_producer_publish(struct pvrdma_producer *ring)
{
	__u32 count = pvrdma_producer_unpublished(ring);

	if (count)
		pvrdma_producer_store_tail(ring);
	return count;
}

/**
 * pvrdma_consumer_init() - start with an empty ring
 * @ring: the consumer to set up
 * @shared: the ring's indices in the queue's header page. Both must already be zero.
 * @nslots: the number of slots, a power of two
 */
static inline void pvrdma_consumer_init(struct pvrdma_consumer *ring, struct pvrdma_ring *shared,
					__u32 nslots)
{
	*ring = (struct pvrdma_consumer){
		.shared = shared,
		.nslots = nslots,
		.index_mask = 2 * nslots - 1,
	};
}

/**
 * pvrdma_consumer_refresh() - read the device's tail again
 * @ring: the consumer
 *
 * Return: the number of entries in the ring, or %PVRDMA_RING_CORRUPT.
 */
static inline int pvrdma_consumer_refresh(struct pvrdma_consumer *ring)
{
	__u32 tail = pvrdma_index_load(&ring->shared->prod_tail);
	__u32 count = (tail - ring->head) & ring->index_mask;

	if (tail > ring->index_mask || count > ring->nslots)
		return PVRDMA_RING_CORRUPT;
	ring->tail = tail;
	return count;
}

/**
 * pvrdma_consumer_slot() - find the oldest entry of a ring that is known to have one
 * @ring: the consumer
 *
 * Return: the number of the entry's slot.
 */
static inline __u32 pvrdma_consumer_slot(const struct pvrdma_consumer *ring)
{
	return ring->head & (ring->nslots - 1);
}

/**
 * pvrdma_consumer_peek() - find the oldest entry, without consuming it
 * @ring: the consumer
 *
 * The device's tail is read again only when all the entries seen earlier have been consumed.
 *
 * Return: the number of the entry's slot, or a negative &enum pvrdma_ring_status.
 */
static inline int pvrdma_consumer_peek(struct pvrdma_consumer *ring)
{
	if (ring->head == ring->tail) {
		int count = pvrdma_consumer_refresh(ring);

		if (count <= 0)
			return count ? count : PVRDMA_RING_NO_SLOT;
	}
	return pvrdma_consumer_slot(ring);
}

/**
 * pvrdma_consumer_advance() - consume the entry that pvrdma_consumer_peek() returned
 * @ring: the consumer
 *
 * The device cannot reuse the slot until the head is published.
 */
static inline void pvrdma_consumer_advance(struct pvrdma_consumer *ring)
{
	ring->head = (ring->head + 1) & ring->index_mask;
}

/**
 * pvrdma_consumer_store_head() - publish the head without checking that it has moved
 * @ring: the consumer
 */
static inline void pvrdma_consumer_store_head(struct pvrdma_consumer *ring)
{
	ring->published = ring->head;
	pvrdma_index_store(&ring->shared->cons_head, ring->published);
}

/**
 * pvrdma_consumer_publish() - give the slots of the consumed entries, if any, back to the device
 * @ring: the consumer
 */
static inline void pvrdma_consumer_publish(struct pvrdma_consumer *ring)
{
	if (ring->published != ring->head)
		pvrdma_consumer_store_head(ring);
}

typedef struct pvrdma_cqe *pvrdma_cqe_at_fn(void *arg, __u32 slot);
typedef int pvrdma_cqe_drop_fn(void *arg, const struct pvrdma_cqe *cqe);

/**
 * pvrdma_consumer_purge() - remove chosen CQEs from a CQ's ring
 * @ring: the CQ's consumer
 * @cqe_at: returns the address of the CQE in a slot
 * @drop: returns non-zero for a CQE that is to be removed. It is called once for each CQE in the
 *	ring, newest first.
 * @arg: passed to @cqe_at and @drop
 *
 * The guest may move only the head, so the remaining CQEs are shifted toward the tail, in their
 * order, and the head is advanced over the slots that this frees.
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
