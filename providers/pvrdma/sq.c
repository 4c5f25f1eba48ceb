// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The bookkeeping of a send queue. wqe.c fills the slots. */

#include <errno.h>

#include "cacheline.h"
#include "sq.h"

static void pvrdma_sq_empty_ring(struct pvrdma_sq *sq)
{
	struct pvrdma_ring *indices = pvrdma_sq_is_deep(sq) ? &sq->backlog->indices :
							      &sq->attr.header->rings.tx;

	pvrdma_producer_init(&sq->ring, indices, sq->attr.nslots);
}

int pvrdma_sq_init(struct pvrdma_sq *sq, const struct pvrdma_sq_attr *attr,
		   struct pvrdma_backlog *backlog)
{
	*sq = (struct pvrdma_sq){ .attr = *attr, .stride = pvrdma_sq_stride(attr->max_sge) };
	sq->backlog = backlog;
	sq->records = pvrdma_alloc_cachelines(attr->nslots * sizeof(*sq->records));
	if (!sq->records)
		return ENOMEM;
	pvrdma_lock_init(&sq->lock, attr->single_threaded);
	pvrdma_sq_empty_ring(sq);
	return 0;
}

static void pvrdma_sq_discard(struct pvrdma_sq *sq)
{
	uint64_t posted = atomic_load(&sq->posted);

	pvrdma_lane_withdraw(sq->attr.lane, posted - atomic_load(&sq->retired));
	atomic_store(&sq->retired, posted);
}

void pvrdma_sq_fini(struct pvrdma_sq *sq)
{
	pvrdma_sq_discard(sq);
	if (pvrdma_sq_is_deep(sq))
		pvrdma_backlog_free(sq->backlog);
	free(sq->records);
}

void pvrdma_sq_reset(struct pvrdma_sq *sq)
{
	pvrdma_lock(&sq->lock);
	pvrdma_sq_discard(sq);
	/* Skip to the next sequence number that selects slot 0, where the ring starts again. */
	sq->staged += -sq->staged & (sq->attr.nslots - 1);
	/* Stored in this order, so that a stray CQE never finds a skipped number outstanding. */
	atomic_store(&sq->retired, sq->staged);
	atomic_store(&sq->posted, sq->staged);
	pvrdma_sq_empty_ring(sq);
	if (pvrdma_sq_is_deep(sq))
		pvrdma_backlog_reset(sq->backlog, sq->staged);
	pvrdma_unlock(&sq->lock);
}

static uint32_t pvrdma_sq_index(const struct pvrdma_sq *sq, uint32_t sequence)
{
	return sequence & (sq->ring.nslots - 1);
}

const struct pvrdma_send_record *pvrdma_sq_find(struct pvrdma_sq *sq, uint64_t cookie)
{
	uint32_t posted = atomic_load_explicit(&sq->posted, memory_order_acquire);
	uint32_t retired = atomic_load_explicit(&sq->retired, memory_order_relaxed);
	uint32_t sequence = cookie;

	if (unlikely(sequence != cookie || (int32_t)(sequence - retired) < 0 ||
		     (int32_t)(posted - sequence) <= 0))
		return NULL;
	return &sq->records[sequence & (sq->attr.nslots - 1)];
}

const struct pvrdma_send_record *pvrdma_sq_find_oldest(struct pvrdma_sq *sq)
{
	return pvrdma_sq_find(sq, (uint32_t)atomic_load(&sq->retired));
}

void pvrdma_sq_retire(struct pvrdma_sq *sq, const struct pvrdma_send_record *record)
{
	uint64_t tally = record->tally;

	pvrdma_lane_retire(sq->attr.lane,
			   tally - atomic_load_explicit(&sq->retired, memory_order_relaxed));
	/* Pairs with the load in pvrdma_sq_open(), which may then overwrite the record. */
	atomic_store_explicit(&sq->retired, tally, memory_order_release);
}

bool pvrdma_sq_has_wrs(struct pvrdma_sq *sq)
{
	return atomic_load(&sq->posted) != atomic_load(&sq->retired);
}

int pvrdma_sq_open(struct pvrdma_sq *sq, uint64_t wr_id, uint32_t wc_opcode, bool signalled,
		   struct pvrdma_sq_slot *slot)
{
	uint32_t retired = atomic_load_explicit(&sq->retired, memory_order_acquire);
	uint32_t sequence = sq->staged, index = pvrdma_sq_index(sq, sequence);
	int status;

	/*
	 * Only retiring a WR makes room. A free slot in the ring does not prove that the device can
	 * take another WR (U9).
	 */
	if (unlikely(sequence - retired == sq->ring.nslots))
		return ENOMEM;
	/* A lost ring's head never moves, but its slots may be overwritten: nobody reads them. */
	status = pvrdma_producer_room(&sq->ring);
	if (unlikely(status) && !pvrdma_queue_is_lost(sq->attr.header))
		return status == PVRDMA_RING_CORRUPT ? EIO : ENOMEM;

	slot->tally = sq->staged + (signalled ? pvrdma_tally(1, 1) : pvrdma_tally(1, 0));
	sq->records[index] = (struct pvrdma_send_record){ wr_id, slot->tally, wc_opcode };
	slot->hdr = sq->attr.slots + index * sq->stride;
	*slot->hdr = (struct pvrdma_sq_wqe_hdr){ .wr_id = htole64(sequence) };
	return 0;
}

void *pvrdma_sq_inline_slot(const struct pvrdma_sq *sq)
{
	size_t index = pvrdma_sq_index(sq, sq->staged);

	return sq->attr.inline_slots + index * sq->attr.max_inline;
}

void pvrdma_sq_stage(struct pvrdma_sq *sq, const struct pvrdma_sq_slot *slot, uint64_t nbytes)
{
	pvrdma_producer_stage(&sq->ring);
	sq->staged = slot->tally;
	sq->staged_bytes += nbytes;
}

void pvrdma_sq_stage_read(struct pvrdma_sq *sq, uint64_t nbytes)
{
	sq->nstaged_reads++;
	sq->staged_read_bytes += nbytes;
}

void pvrdma_sq_count_reads(struct pvrdma_sq *sq)
{
	if (!sq->nstaged_reads)
		return;
	pvrdma_count(sq->doorbell.counters, PVRDMA_COUNTER_READ_BYTES, sq->staged_read_bytes);
	pvrdma_count(sq->doorbell.counters, PVRDMA_COUNTER_READ_MESSAGES, sq->nstaged_reads);
	sq->staged_read_bytes = 0;
	sq->nstaged_reads = 0;
}

void pvrdma_sq_rollback(struct pvrdma_sq *sq)
{
	pvrdma_producer_unstage(&sq->ring, pvrdma_producer_unpublished(&sq->ring));
	sq->staged = atomic_load_explicit(&sq->posted, memory_order_relaxed);
	sq->staged_bytes = 0;
	sq->staged_read_bytes = 0;
	sq->nstaged_reads = 0;
}

/* Publishes the staged WRs, and returns their number. */
static uint32_t pvrdma_sq_publish(struct pvrdma_sq *sq, bool at_once)
{
	uint64_t tally = sq->staged - atomic_load_explicit(&sq->posted, memory_order_relaxed);
	uint32_t nwrs = tally;

	if (unlikely(!nwrs)) {
		if (at_once)
			pvrdma_doorbell_ring_waiting(&sq->doorbell);
		return 0;
	}

	/* pvrdma_sq_find() must be able to find the records before the device sees the WRs. */
	pvrdma_lane_post(sq->attr.lane, tally);
	atomic_store_explicit(&sq->posted, sq->staged, memory_order_release);
	pvrdma_producer_store_tail(&sq->ring);
	return nwrs;
}

/* The part of a commit that comes after the doorbell, so as not to delay it. */
static void pvrdma_sq_end_commit(struct pvrdma_sq *sq, uint32_t nwrs)
{
	pvrdma_count(sq->doorbell.counters, PVRDMA_COUNTER_TX_BYTES, sq->staged_bytes);
	pvrdma_count(sq->doorbell.counters, PVRDMA_COUNTER_TX_MESSAGES, nwrs);
	sq->staged_bytes = 0;

	/*
	 * The fence keeps this test after the store to posted. If the test finds the queue lost,
	 * this post gives the completion event. If the queue is lost any later, the driver gives
	 * one, and the poll that follows it finds these WRs to flush.
	 */
	atomic_thread_fence(memory_order_seq_cst);
	if (pvrdma_queue_is_lost(sq->attr.header))
		pvrdma_soft_arm_fire(sq->attr.soft_arm);
}

void pvrdma_sq_commit(struct pvrdma_sq *sq, bool at_once)
{
	uint32_t nwrs = pvrdma_sq_publish(sq, at_once);

	if (unlikely(!nwrs))
		return;
	if (!pvrdma_queue_is_lost(sq->attr.header)) {
		if (at_once)
			pvrdma_doorbell_ring(&sq->doorbell);
		else
			pvrdma_doorbell_post(&sq->doorbell, nwrs);
	}
	pvrdma_sq_end_commit(sq, nwrs);
}

bool pvrdma_sq_commit_deep(struct pvrdma_sq *sq, bool at_once)
{
	uint32_t nwrs = pvrdma_sq_publish(sq, at_once);
	bool has_begun;

	if (!nwrs)
		return false;
	has_begun = pvrdma_backlog_post(sq->backlog, at_once);
	pvrdma_sq_end_commit(sq, nwrs);
	return has_begun;
}
