// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Rings a work queue's doorbell, or leaves it waiting so that later posts can share it.
 *
 * Each doorbell is a VM exit. A post always publishes its WQEs, but if batch.c allows it, the post
 * then writes a note (backstop.c) instead of ringing. Later posts to the queue join that batch. The
 * waiting doorbell is rung by whichever of these comes first:
 *
 * 1. A later post to the queue that may not wait, because the batch is full or too old, the burst
 *    is over, the post is a long chain of WRs, the user context is backing off, or a send was
 *    refused. A deep queue also rings whenever it refills the device's ring.
 * 2. A thread that arms a CQ, or whose poll is about to come back short. It rings for the QPs that
 *    use that CQ, and for the notes that it wrote itself: see pvrdma_backstop_awaited().
 * 3. A thread that resets or destroys the queue, in pvrdma_doorbell_ring_waiting().
 * 4. The driver, before it sends the device a command for an object of the user context, and when
 *    the context is closed, as it is when the process exits.
 * 5. The driver's timer, 0.4 to 0.8 ms after the note was written. This is a miss, after which the
 *    user context backs off: its posts ring at once for a while.
 *
 * So once a post has returned, its WQEs get their doorbell even if the application never calls
 * verbs again. The exception is a deep queue's backlog, which is not in the device's ring and moves
 * only when refill.c runs. With a driver that has no backstop, every post rings at once.
 */

#include "doorbell.h"

/*
 * A poll ends a burst of sends. It does not end a burst of receives, because applications post new
 * receives between their polls.
 */
static const struct pvrdma_batch_cq *pvrdma_burst_ender(const struct pvrdma_doorbell_attr *attr,
							unsigned int index)
{
	static const struct pvrdma_batch_cq never_polled;

	return attr->kind == PVRDMA_NOTE_SQ ? attr->cqs[index] : &never_polled;
}

void pvrdma_doorbell_init(struct pvrdma_doorbell *doorbell, uint32_t nslots,
			  const struct pvrdma_doorbell_attr *attr)
{
	uint64_t queue = pvrdma_note_for(attr->kind, attr->handle);

	*doorbell = (struct pvrdma_doorbell){
		.backstop = attr->backstop,
		.uar = *attr->backstop->uar,
		.offset = pvrdma_note_offset(queue),
		.value = pvrdma_note_doorbell(queue),
		.counters = pvrdma_stripe_claim(attr->backstop->counters),
		.burst_enders = { pvrdma_burst_ender(attr, 0), pvrdma_burst_ender(attr, 1) },
		.note.queue = queue,
		.note.header = attr->header,
		.note.cqs = { attr->cqs[0], attr->cqs[1] },
	};
	pvrdma_batch_init(&doorbell->batch, nslots, attr->batches && attr->backstop->page);
	if (pvrdma_batch_is_enabled(&doorbell->batch))
		doorbell->note.slot = pvrdma_backstop_assign_slot(attr->backstop);
}

void pvrdma_doorbell_fini(struct pvrdma_doorbell *doorbell)
{
	pvrdma_stripe_release(doorbell->backstop->counters, doorbell->counters);
}

void pvrdma_doorbell_ring(struct pvrdma_doorbell *doorbell)
{
	bool was_rung = false;

	if (unlikely(doorbell->nwaiting)) {
		doorbell->nwaiting = 0;
		was_rung = pvrdma_note_ring(doorbell->backstop, &doorbell->note);
	}
	if (!was_rung)
		pvrdma_uar_write(&doorbell->uar, doorbell->offset, doorbell->value);
	pvrdma_count(doorbell->counters, PVRDMA_COUNTER_DOORBELLS, 1);
}

noinline void pvrdma_doorbell_ring_waiting(struct pvrdma_doorbell *doorbell)
{
	struct pvrdma_backstop *backstop = doorbell->backstop;

	if (pvrdma_batch_is_enabled(&doorbell->batch) &&
	    pvrdma_backstop_ring_slot(backstop, doorbell->note.slot))
		pvrdma_count_atomic(backstop->counters->common, PVRDMA_COUNTER_DOORBELLS, 1);
}

static uint32_t pvrdma_doorbell_polls(const struct pvrdma_doorbell *doorbell)
{
	return atomic_load_explicit(&doorbell->burst_enders[0]->polls, memory_order_relaxed) +
	       atomic_load_explicit(&doorbell->burst_enders[1]->polls, memory_order_relaxed);
}

/* Adds @nwrs new WRs to the batch. Returns true if the doorbell has been left waiting. */
static bool pvrdma_doorbell_defer(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	struct pvrdma_backstop *backstop = doorbell->backstop;
	struct pvrdma_post post = { .nwrs = nwrs };

	if (pvrdma_batch_is_in_burst(&doorbell->batch))
		post.now_ns = pvrdma_now_ns();
	if (doorbell->nwaiting && pvrdma_note_still_waits(backstop, &doorbell->note))
		post.nwaiting = doorbell->nwaiting;
	doorbell->nwaiting = post.nwaiting;
	if (!pvrdma_batch_may_wait(&doorbell->batch, &backstop->backoff, &post))
		return false;

	doorbell->nwaiting += nwrs;
	if (post.nwaiting)
		return true;
	if (!pvrdma_note_write(backstop, &doorbell->note))
		return false;
	/* The system call that starts the driver's timer must not count as a pause in the burst. */
	pvrdma_batch_resume(&doorbell->batch, pvrdma_now_ns());
	return true;
}

/* Handles a post that may be part of a burst, and so may have to read the clock. */
static noinline __flatten void pvrdma_doorbell_post_timed(struct pvrdma_doorbell *doorbell,
							  uint32_t nwrs)
{
	struct pvrdma_backstop *backstop = doorbell->backstop;
	uint32_t nmisses = pvrdma_backstop_misses(backstop);

	if (unlikely(pvrdma_backoff_has_new_miss(&backstop->backoff, nmisses)))
		pvrdma_batch_handle_miss(&doorbell->batch, &backstop->backoff, nmisses,
					 pvrdma_now_ns());

	if (pvrdma_batch_backs_off(&doorbell->batch, &backstop->backoff)) {
		pvrdma_doorbell_ring(doorbell);
	} else if (!pvrdma_doorbell_defer(doorbell, nwrs)) {
		pvrdma_doorbell_ring(doorbell);
		pvrdma_batch_resume(&doorbell->batch, pvrdma_now_ns());
	}
}

void pvrdma_doorbell_post(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	if (!pvrdma_batch_is_enabled(&doorbell->batch) ||
	    pvrdma_batch_is_untimed(&doorbell->batch, nwrs, pvrdma_doorbell_polls(doorbell)))
		pvrdma_doorbell_ring(doorbell);
	else
		pvrdma_doorbell_post_timed(doorbell, nwrs);
}
