// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "trace.h"
#include "wq.h"

/* Whatever the capabilities claim. */
#define MAX_SLOTS (1U << 24)

static uint32_t stride_for(size_t header_size, uint32_t nsges)
{
	uint32_t stride = 1;

	while (stride < header_size + nsges * sizeof(struct pvrdma_sge))
		stride *= 2;
	return stride;
}

int wq_init(struct wq *wq, struct device *dev, enum ring_role role, uint32_t nslots,
	    uint32_t max_slots, uint32_t nsges, uint32_t max_sges)
{
	size_t header_size = role == RING_SEND ? sizeof(struct pvrdma_sq_wqe_hdr) :
						 sizeof(struct pvrdma_rq_wqe_hdr);

	if (!is_power_of_two(nslots) || nslots > max_slots || !nsges || nsges > max_sges)
		return complain(dev, "a work queue of %u slots and %u SGEs", nslots, nsges);
	if (nslots > MAX_SLOTS || nsges > MAX_SGES)
		return ENOMEM;

	*wq = (struct wq){
		.ring = { .dev = dev, .role = role, .nslots = nslots },
		.max_sge = nsges,
	};
	wq->ring.stride = stride_for(header_size, nsges);
	return 0;
}

/* The guest zeroes its own copy of the indices. */
void wq_rewind(struct wq *wq)
{
	wq->ring.own_index = 0;
	wq->ring.corrupted = false;
	wq->tail = 0;
	wq->next = 0;
	wq->unreported = 0;
	wq->outstanding = 0;
}

bool wq_doorbell(struct wq *wq)
{
	const struct ring *ring = &wq->ring;
	uint32_t old_tail = wq->tail, tail, queued, queued_before;

	if (!ring_read_guest_index(ring, &tail))
		return false;
	queued = ring_distance(ring, ring->own_index, tail);
	queued_before = ring_distance(ring, ring->own_index, wq->tail);
	if (queued > ring->nslots || queued < queued_before) {
		complain_of(ring->dev, ring->owner,
			    "a tail went from %u to %u, with the head at %u of %u slots", wq->tail,
			    tail, ring->own_index, ring->nslots);
		return false;
	}

	wq->tail = tail;
	trace_wqes(wq, old_tail);
	wq->outstanding += queued - queued_before;
	if (wq->outstanding > ring->nslots)
		quibble_of(ring->dev, ring->owner, "%u uncompleted WQEs in a queue of %u (U9)",
			   wq->outstanding, ring->nslots);
	return true;
}

static bool copy_sges(const struct wq *wq, struct pvrdma_sge *to, const void *from, uint32_t count)
{
	if (count > wq->max_sge) {
		quibble_of(wq->ring.dev, wq->ring.owner, "a WQE of %u SGEs in a queue of %u", count,
			   wq->max_sge);
		return false;
	}
	memcpy(to, from, count * sizeof(*to));
	return true;
}

bool wq_peek_send(const struct wq *wq, struct send_wqe *wqe)
{
	const struct pvrdma_sq_wqe_hdr *slot = ring_slot(&wq->ring, wq->next);

	wqe->hdr = *(const volatile typeof(*slot) *)slot;
	return copy_sges(wq, wqe->sges, slot + 1, wqe->hdr.num_sge);
}

bool wq_peek_recv(const struct wq *wq, struct recv_wqe *wqe)
{
	const struct pvrdma_rq_wqe_hdr *slot = ring_slot(&wq->ring, wq->next);

	wqe->hdr = *(const volatile typeof(*slot) *)slot;
	return copy_sges(wq, wqe->sges, slot + 1, wqe->hdr.num_sge);
}

void wq_take(struct wq *wq)
{
	wq->next = ring_add(&wq->ring, wq->next, 1);
	wq->unreported++;
	if (!wq->ring.dev->settings.late_slots)
		ring_advance(&wq->ring, 1);
}

void wq_retire(struct wq *wq, uint32_t count)
{
	wq->outstanding -= count;
	if (wq->ring.dev->settings.late_slots)
		ring_advance(&wq->ring, count);
}
