// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Rings a work queue's doorbell, or leaves it to the backstop, as batch.c decides. */

#include "doorbell.h"

void pvrdma_doorbell_init(struct pvrdma_doorbell *doorbell, uint32_t nslots,
			  const struct pvrdma_doorbell_attr *attr)
{
	*doorbell = (struct pvrdma_doorbell){
		.backstop = attr->backstop,
		.counters = pvrdma_counters_stripe(attr->backstop->counters, attr->handle),
		.note.queue = pvrdma_note_for(attr->kind, attr->handle),
		.note.header = attr->header,
		.note.pollers = { attr->pollers[0], attr->pollers[1] },
	};
	pvrdma_batch_init(&doorbell->batch, nslots, attr->batches && attr->backstop->page);
	if (pvrdma_batch_is_enabled(&doorbell->batch))
		doorbell->note.slot = pvrdma_backstop_assign_slot(attr->backstop);
}

/* Rings at once, also for the posts that wait. */
void pvrdma_doorbell_ring(struct pvrdma_doorbell *doorbell)
{
	uint64_t queue = doorbell->note.queue;
	bool has_note = doorbell->nwaiting;

	doorbell->nwaiting = 0;
	if (has_note && pvrdma_note_ring(doorbell->backstop, &doorbell->note))
		return;
	pvrdma_uar_write(doorbell->backstop->uar, pvrdma_note_offset(queue),
			 pvrdma_note_doorbell(queue));
	pvrdma_count(&doorbell->counters, PVRDMA_COUNTER_DOORBELLS, 1);
}

/* Before a queue is reset or destroyed: no other thread will ring for it afterwards. */
void pvrdma_doorbell_flush(struct pvrdma_doorbell *doorbell)
{
	if (pvrdma_batch_is_enabled(&doorbell->batch))
		pvrdma_backstop_flush_slot(doorbell->backstop, doorbell->note.slot);
}

/* A poll ends a burst of sends, but not of receives, which a program replaces as it polls. */
static uint32_t pvrdma_doorbell_polls(const struct pvrdma_doorbell *doorbell)
{
	struct pvrdma_poller *const *pollers = doorbell->note.pollers;

	if (pvrdma_note_queue(doorbell->note.queue) != PVRDMA_NOTE_SQ)
		return 0;
	return atomic_load_explicit(&pollers[0]->polls, memory_order_relaxed) +
	       atomic_load_explicit(&pollers[1]->polls, memory_order_relaxed);
}

/* Adds @nwrs new entries to the batch. Returns whether it can be left waiting. */
static bool pvrdma_doorbell_defer(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	struct pvrdma_backstop *backstop = doorbell->backstop;
	struct pvrdma_post post = {
		.nwrs = nwrs,
		.polls = pvrdma_doorbell_polls(doorbell),
		.now_ns = pvrdma_now_ns(),
	};

	if (doorbell->nwaiting && pvrdma_note_stands(backstop, &doorbell->note))
		post.nwaiting = doorbell->nwaiting;
	doorbell->nwaiting = post.nwaiting;
	if (!pvrdma_batch_may_wait(&doorbell->batch, &backstop->backoff, &post))
		return false;

	doorbell->nwaiting += nwrs;
	if (post.nwaiting)
		return true;
	if (!pvrdma_note_write(backstop, &doorbell->note))
		return false;
	/* Starting the driver's timer can take longer than a pause that ends the burst. */
	pvrdma_batch_resume(&doorbell->batch, pvrdma_now_ns());
	return true;
}

/* Has @nwrs new entries rung for, now or soon. */
void pvrdma_doorbell_post(struct pvrdma_doorbell *doorbell, uint32_t nwrs)
{
	struct pvrdma_backstop *backstop = doorbell->backstop;

	if (!pvrdma_batch_is_enabled(&doorbell->batch) ||
	    pvrdma_backoff_holds(&backstop->backoff, pvrdma_backstop_misses(backstop))) {
		pvrdma_doorbell_ring(doorbell);
	} else if (!pvrdma_doorbell_defer(doorbell, nwrs)) {
		pvrdma_doorbell_ring(doorbell);
		pvrdma_batch_resume(&doorbell->batch, pvrdma_now_ns());
	}
}
