// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Rings a work queue's doorbell.
 *
 * A post only adds to a count of finished entries. Whoever rings takes that count and
 * moves the shared tail with it (U7). So pollers and the backstop need not take the
 * queue's lock, which may be elided, or held from ibv_wr_start() onward.
 */

#include <ccan/container_of.h>

#include "doorbell.h"

/* Sends are counted here and not when posted, where it would cost more than the post. */
static void pvrdma_doorbell_count(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	const struct pvrdma_doorbell_attr *attr = &doorbell->attr;
	uint64_t tx_bytes;

	pvrdma_count(attr->counters, PVRDMA_COUNTER_DOORBELLS, 1);
	if (!attr->tx_bytes)
		return;
	tx_bytes = atomic_load_explicit(attr->tx_bytes, memory_order_relaxed);
	pvrdma_count(attr->counters, PVRDMA_COUNTER_TX_MESSAGES, nwrs);
	pvrdma_count(attr->counters, PVRDMA_COUNTER_TX_BYTES, tx_bytes - doorbell->counted_bytes);
	doorbell->counted_bytes = tx_bytes;
}

static void pvrdma_doorbell_publish(struct pvrdma_watch *watch, bool overdue)
{
	struct pvrdma_doorbell *doorbell = container_of(watch, struct pvrdma_doorbell, watch);
	/* Not atomic_exchange(), which rdma-core's headers for sparse get wrong. */
	uint32_t nwrs = atomic_fetch_and(&doorbell->nwaiting, 0);

	if (!nwrs)
		return;
	if (overdue)
		atomic_store(&doorbell->missed, true);
	doorbell->tail = pvrdma_index_wrap(doorbell->tail + nwrs, doorbell->nslots);
	pvrdma_index_store(&doorbell->shared->prod_tail, doorbell->tail);
	pvrdma_uar_write(doorbell->attr.uar, doorbell->attr.offset, doorbell->attr.value);
	pvrdma_doorbell_count(doorbell, nwrs);
}

void pvrdma_doorbell_init(struct pvrdma_doorbell *doorbell, const struct pvrdma_producer *ring,
			  const struct pvrdma_doorbell_attr *attr)
{
	*doorbell = (struct pvrdma_doorbell){
		.watch.pollers = { attr->pollers[0], attr->pollers[1] },
		.watch.ring = pvrdma_doorbell_publish,
		.shared = ring->shared,
		.nslots = ring->nslots,
		.attr = *attr,
	};
	pthread_mutex_init(&doorbell->watch.ring_mutex, NULL);
	pvrdma_batch_init(&doorbell->batch, ring->nslots, attr->batches);
}

/* Call pvrdma_doorbell_flush() first, while the device still knows the queue. */
void pvrdma_doorbell_fini(struct pvrdma_doorbell *doorbell)
{
	pthread_mutex_destroy(&doorbell->watch.ring_mutex);
}

/* Rings at once, for @nwrs new entries and for any that wait. */
void pvrdma_doorbell_ring(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	atomic_fetch_add(&doorbell->nwaiting, nwrs);
	pthread_mutex_lock(&doorbell->watch.ring_mutex);
	pvrdma_doorbell_publish(&doorbell->watch, false);
	pthread_mutex_unlock(&doorbell->watch.ring_mutex);
}

/* For control verbs: on return the device has seen every post, and no doorbell is under way. */
void pvrdma_doorbell_flush(struct pvrdma_doorbell *doorbell)
{
	if (pvrdma_backstop_is_inherited(doorbell->attr.backstop))
		return;
	pvrdma_backstop_forget(doorbell->attr.backstop, &doorbell->watch);
	pvrdma_doorbell_ring(doorbell, 0);
}

/* For a queue in RESET, whose indices start again from zero. */
void pvrdma_doorbell_reset(struct pvrdma_doorbell *doorbell)
{
	pthread_mutex_lock(&doorbell->watch.ring_mutex);
	atomic_store(&doorbell->nwaiting, 0);
	doorbell->tail = 0;
	pthread_mutex_unlock(&doorbell->watch.ring_mutex);
}

static uint32_t pvrdma_doorbell_polls(const struct pvrdma_doorbell *doorbell)
{
	struct pvrdma_poller *const *pollers = doorbell->watch.pollers;

	if (!doorbell->attr.polls_end_bursts)
		return 0;
	return atomic_load_explicit(&pollers[0]->polls, memory_order_relaxed) +
	       atomic_load_explicit(&pollers[1]->polls, memory_order_relaxed);
}

/* Adds @nwrs entries to the batch. Returns whether it can be left waiting. */
static bool pvrdma_doorbell_defer(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	struct pvrdma_watch *watch = &doorbell->watch;
	struct pvrdma_post post = {
		.nwrs = nwrs,
		.nwaiting = atomic_fetch_add(&doorbell->nwaiting, nwrs),
		.polls = pvrdma_doorbell_polls(doorbell),
		.now_ns = pvrdma_now_ns(),
	};

	if (!pvrdma_batch_may_wait(&doorbell->batch, &post)) {
		/* Or the backstop might later take a new post for this batch, and count a miss. */
		if (post.nwaiting)
			pvrdma_backstop_forget(doorbell->attr.backstop, watch);
		return false;
	}
	if (post.nwaiting)
		return true;
	if (!pvrdma_backstop_watch(doorbell->attr.backstop, watch, post.now_ns))
		return false;
	/* Waking the backstop can take longer than a pause that ends the burst. */
	pvrdma_batch_resume(&doorbell->batch, pvrdma_now_ns());
	return true;
}

/* Has @nwrs new entries rung for, now or soon. */
void pvrdma_doorbell_post(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	if (unlikely(atomic_load_explicit(&doorbell->missed, memory_order_relaxed))) {
		atomic_store(&doorbell->missed, false);
		pvrdma_batch_missed(&doorbell->batch);
	}

	if (pvrdma_batch_bypass(&doorbell->batch)) {
		pvrdma_doorbell_ring(doorbell, nwrs);
	} else if (!pvrdma_doorbell_defer(doorbell, nwrs)) {
		pvrdma_doorbell_ring(doorbell, 0);
		pvrdma_batch_resume(&doorbell->batch, pvrdma_now_ns());
	}
}
