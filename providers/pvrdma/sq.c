// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The bookkeeping of a send queue. wqe.c fills the slots. */

#include <errno.h>
#include <stdlib.h>

#include "sq.h"

/* The doorbell is set up apart, once the device has named the queue. */
int pvrdma_sq_init(struct pvrdma_sq *sq, const struct pvrdma_sq_attr *attr)
{
	*sq = (struct pvrdma_sq){ .attr = *attr, .stride = pvrdma_sq_stride(attr->max_sge) };
	sq->records = calloc(attr->nslots, sizeof(*sq->records));
	if (!sq->records)
		return ENOMEM;
	pvrdma_lock_init(&sq->lock, attr->single_threaded);
	pvrdma_producer_init(&sq->ring, &attr->header->rings.tx, attr->nslots);
	return 0;
}

static void pvrdma_sq_retire_to(struct pvrdma_sq *sq, uint32_t end, uint32_t end_signalled)
{
	uint32_t retired = atomic_load_explicit(&sq->retired, memory_order_relaxed);

	pvrdma_outstanding_sub(sq->attr.outstanding, end - retired,
			       end_signalled - sq->retired_signalled);
	sq->retired_signalled = end_signalled;
	/* Frees the records and inline slots: pairs with pvrdma_sq_open(). */
	atomic_store_explicit(&sq->retired, end, memory_order_release);
}

void pvrdma_sq_fini(struct pvrdma_sq *sq)
{
	pvrdma_sq_retire_to(sq, atomic_load(&sq->posted), sq->posted_signalled);
	pvrdma_lock_fini(&sq->lock);
	free(sq->records);
}

/* For a QP in RESET whose CQEs are gone. The sequence runs on, so that old cookies stay void. */
void pvrdma_sq_reset(struct pvrdma_sq *sq)
{
	pvrdma_lock(&sq->lock);
	pvrdma_sq_retire_to(sq, atomic_load(&sq->posted), sq->posted_signalled);
	pvrdma_producer_init(&sq->ring, &sq->attr.header->rings.tx, sq->attr.nslots);
	pvrdma_unlock(&sq->lock);
}

/* Retires a WR, and the unsignalled ones before it. False if @cookie is no outstanding WR's. */
bool pvrdma_sq_retire(struct pvrdma_sq *sq, uint64_t cookie, struct pvrdma_send_record *record)
{
	uint32_t posted = atomic_load_explicit(&sq->posted, memory_order_acquire);
	uint32_t retired = atomic_load_explicit(&sq->retired, memory_order_relaxed);
	uint32_t sequence = cookie;

	if (sequence != cookie || sequence - retired >= posted - retired)
		return false;
	*record = sq->records[sequence & (sq->attr.nslots - 1)];
	pvrdma_sq_retire_to(sq, sequence + 1, record->nsignalled);
	return true;
}

/* For a lost queue. False if no WR is outstanding. */
bool pvrdma_sq_retire_oldest(struct pvrdma_sq *sq, struct pvrdma_send_record *record)
{
	return pvrdma_sq_retire(sq, atomic_load(&sq->retired), record);
}

bool pvrdma_sq_has_wrs(struct pvrdma_sq *sq)
{
	return atomic_load(&sq->posted) != atomic_load(&sq->retired);
}

/* Gives the next slot, with a header that is blank but for the cookie. Claims nothing. */
int pvrdma_sq_open(struct pvrdma_sq *sq, uint64_t wr_id, uint32_t wc_opcode, bool signalled,
		   struct pvrdma_sq_wqe_hdr **wqe)
{
	uint32_t retired = atomic_load_explicit(&sq->retired, memory_order_acquire);
	int slot;

	/* A slot that the device has read does not mean that it can take another WR (U9). */
	if (sq->staged - retired == sq->attr.nslots)
		return ENOMEM;
	slot = pvrdma_producer_peek(&sq->ring);
	if (slot < 0) {
		if (!pvrdma_queue_is_lost(sq->attr.header))
			return slot == PVRDMA_RING_CORRUPT ? EIO : ENOMEM;
		/* The head of a lost ring stands still, but nobody reads the slots either. */
		slot = sq->ring.staged & (sq->attr.nslots - 1);
	}

	sq->records[sq->staged & (sq->attr.nslots - 1)] = (struct pvrdma_send_record){
		.wr_id = wr_id,
		.wc_opcode = wc_opcode,
		.nsignalled = sq->staged_signalled + signalled,
	};
	*wqe = sq->attr.slots + (size_t)slot * sq->stride;
	**wqe = (struct pvrdma_sq_wqe_hdr){ .wr_id = htole64(sq->staged) };
	return 0;
}

/* The open WR's max_inline bytes, which stay its own until it is retired. */
void *pvrdma_sq_inline_slot(const struct pvrdma_sq *sq)
{
	size_t index = sq->staged & (sq->attr.nslots - 1);

	return sq->attr.inline_slots + index * sq->attr.max_inline;
}

/* Claims the open slot. */
void pvrdma_sq_stage(struct pvrdma_sq *sq, uint64_t nbytes)
{
	pvrdma_producer_stage(&sq->ring);
	sq->staged_signalled = sq->records[sq->staged & (sq->attr.nslots - 1)].nsignalled;
	sq->staged++;
	sq->staged_bytes += nbytes;
}

/* Forgets what was staged since the last commit. */
void pvrdma_sq_rollback(struct pvrdma_sq *sq)
{
	uint32_t nwrs = pvrdma_producer_unpublished(&sq->ring);

	pvrdma_producer_unstage(&sq->ring, nwrs);
	sq->staged -= nwrs;
	sq->staged_signalled = sq->posted_signalled;
	sq->staged_bytes = 0;
}

/* Posts what was staged. With @at_once, no earlier post is left waiting either. */
void pvrdma_sq_commit(struct pvrdma_sq *sq, bool at_once)
{
	uint32_t nwrs = pvrdma_producer_unpublished(&sq->ring);

	if (!nwrs) {
		if (at_once)
			pvrdma_doorbell_flush(&sq->doorbell);
		return;
	}

	/* Shows the records to pvrdma_sq_retire(), before the device can complete their WRs. */
	atomic_store_explicit(&sq->posted, sq->staged, memory_order_release);
	pvrdma_outstanding_add(sq->attr.outstanding, nwrs,
			       sq->staged_signalled - sq->posted_signalled);
	sq->posted_signalled = sq->staged_signalled;
	pvrdma_count(&sq->doorbell.counters, PVRDMA_COUNTER_TX_MESSAGES, nwrs);
	pvrdma_count(&sq->doorbell.counters, PVRDMA_COUNTER_TX_BYTES, sq->staged_bytes);
	sq->staged_bytes = 0;

	pvrdma_producer_publish(&sq->ring);

	/*
	 * The atomic addition above keeps this test after the store to posted. So if the queue is
	 * lost any later, the poll that follows the driver's completion event finds these WRs.
	 */
	if (pvrdma_queue_is_lost(sq->attr.header))
		pvrdma_waker_fire(sq->attr.waker);
	else if (at_once)
		pvrdma_doorbell_ring(&sq->doorbell);
	else
		pvrdma_doorbell_post(&sq->doorbell, nwrs);
}
