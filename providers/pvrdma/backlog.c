// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Moves a deep send queue's WQEs to the device's ring, as that has room for them. */

#include "backlog.h"
#include "cookie.h"

/* Starts both rings empty, with @sequence as the number of the next WR. */
static void pvrdma_backlog_start_at(struct pvrdma_backlog *backlog, uint32_t sequence)
{
	pvrdma_consumer_init(&backlog->waiting, &backlog->indices, backlog->attr.depth);
	pvrdma_producer_init(&backlog->device_ring, &backlog->attr.header->rings.tx,
			     backlog->attr.nslots);
	backlog->completed = sequence;
	backlog->signalled = sequence;
	backlog->given = sequence;
	atomic_store(&backlog->is_corrupt, false);
}

struct pvrdma_backlog *pvrdma_backlog_alloc(const struct pvrdma_backlog_attr *attr)
{
	struct pvrdma_backlog *backlog = pvrdma_alloc_cachelines(sizeof(*backlog));

	if (!backlog)
		return NULL;
	backlog->slots = calloc(attr->depth, attr->stride);
	if (!backlog->slots) {
		free(backlog);
		return NULL;
	}
	backlog->attr = *attr;
	pvrdma_lock_init(&backlog->lock, false);
	pvrdma_backlog_start_at(backlog, 0);
	return backlog;
}

static void pvrdma_backlog_set_counted(struct pvrdma_backlog *backlog, bool is_counted)
{
	if (backlog->is_counted == is_counted)
		return;
	backlog->is_counted = is_counted;
	backlog->is_new = is_counted;
	atomic_fetch_add(backlog->attr.context_count, is_counted ? 1 : -1);
	atomic_fetch_add(backlog->attr.cq_count, is_counted ? 1 : -1);
}

void pvrdma_backlog_free(struct pvrdma_backlog *backlog)
{
	pvrdma_backlog_set_counted(backlog, false);
	free(backlog->slots);
	free(backlog);
}

/* Empties a paused backlog whose send queue has been reset. The next WR is number @sequence. */
void pvrdma_backlog_reset(struct pvrdma_backlog *backlog, uint32_t sequence)
{
	pvrdma_lock(&backlog->lock);
	pvrdma_backlog_set_counted(backlog, false);
	pvrdma_backlog_start_at(backlog, sequence);
	pvrdma_unlock(&backlog->lock);
}

/* How many more WRs the device can take. */
static uint32_t pvrdma_backlog_room(const struct pvrdma_backlog *backlog)
{
	return backlog->attr.nslots - (backlog->given - backlog->completed);
}

/* Whether the device has a WR whose success will give a CQE. */
static bool pvrdma_backlog_awaits_cqe(const struct pvrdma_backlog *backlog)
{
	return backlog->signalled != backlog->completed;
}

/* A WR's slot may still be in use after its CQE has been written, so the ring is tested too. */
static bool pvrdma_backlog_device_is_full(struct pvrdma_backlog *backlog)
{
	return !pvrdma_backlog_room(backlog) || pvrdma_producer_peek(&backlog->device_ring) < 0;
}

/*
 * Copies the oldest WQE to the device's ring, and signals it if the ring would otherwise be full
 * with no CQE to come. Returns false if there is no WQE, or no slot for it.
 */
static bool pvrdma_backlog_give_one(struct pvrdma_backlog *backlog)
{
	const struct pvrdma_backlog_attr *attr = &backlog->attr;
	int from = pvrdma_consumer_peek(&backlog->waiting);
	int to = pvrdma_producer_peek(&backlog->device_ring);
	struct pvrdma_sq_wqe_hdr *wqe;

	if (to == PVRDMA_RING_CORRUPT)
		atomic_store(&backlog->is_corrupt, true);
	if (from < 0 || to < 0)
		return false;
	wqe = memcpy(attr->device_slots + (size_t)to * attr->stride,
		     backlog->slots + (size_t)from * attr->stride, attr->stride);
	pvrdma_consumer_advance(&backlog->waiting);
	pvrdma_producer_stage(&backlog->device_ring);
	backlog->given++;

	if (attr->signals_all || (le32toh(wqe->send_flags) & PVRDMA_SEND_SIGNALED)) {
		backlog->signalled = backlog->given;
	} else if (!pvrdma_backlog_awaits_cqe(backlog) && pvrdma_backlog_device_is_full(backlog)) {
		wqe->send_flags |= htole32(PVRDMA_SEND_SIGNALED);
		wqe->wr_id |= htole64(PVRDMA_COOKIE_MARKER);
		backlog->signalled = backlog->given;
	}
	return true;
}

/* Gives the device what it has room for. Returns the number of WRs; the caller rings for them. */
static uint32_t pvrdma_backlog_give(struct pvrdma_backlog *backlog)
{
	/* A lost queue needs no WQEs, since flush.c completes its WRs from their records. */
	if (pvrdma_queue_is_lost(backlog->attr.header)) {
		pvrdma_backlog_set_counted(backlog, false);
		return 0;
	}
	if (backlog->is_paused)
		return 0;

	while (pvrdma_backlog_room(backlog) && pvrdma_backlog_give_one(backlog))
		backlog->has_rung_for_flush = false;
	pvrdma_consumer_publish(&backlog->waiting);
	pvrdma_backlog_set_counted(backlog, pvrdma_consumer_peek(&backlog->waiting) >= 0);
	return pvrdma_producer_publish(&backlog->device_ring);
}

/*
 * Gives the device more WRs, and rings. While a further CQE is sure to come, this waits until there
 * is room for many, so that they share the doorbell.
 */
static void pvrdma_backlog_refill(struct pvrdma_backlog *backlog)
{
	if (pvrdma_backlog_awaits_cqe(backlog) && !pvrdma_queue_is_lost(backlog->attr.header) &&
	    pvrdma_backlog_room(backlog) < backlog->attr.nslots / PVRDMA_REFILL_DIVISOR)
		return;
	if (pvrdma_backlog_give(backlog))
		pvrdma_doorbell_ring(backlog->attr.doorbell);
}

/*
 * Passes on the WQEs that the send queue has just published, as far as the device has room. With
 * @at_once, no doorbell is left waiting. Returns true if the backlog has become non-empty since the
 * last post, whether this call or another thread's poll was the first to find that.
 */
noinline bool pvrdma_backlog_post(struct pvrdma_backlog *backlog, bool at_once)
{
	bool has_begun;
	uint32_t nwrs;

	pvrdma_lock(&backlog->lock);
	if (backlog->is_counted) {
		pvrdma_backlog_refill(backlog);
	} else {
		nwrs = pvrdma_backlog_give(backlog);
		if (nwrs && (at_once || pvrdma_backlog_device_is_full(backlog)))
			pvrdma_doorbell_ring(backlog->attr.doorbell);
		else if (nwrs)
			pvrdma_doorbell_post(backlog->attr.doorbell, nwrs);
	}
	has_begun = backlog->is_new;
	backlog->is_new = false;
	pvrdma_unlock(&backlog->lock);
	return has_begun;
}

/*
 * Counts the WR of @cookie and all earlier ones as complete, and refills the device's ring. It does
 * no harm to call this twice for one CQE. Returns false if the device was never given that WR.
 */
noinline bool pvrdma_backlog_handle_cqe(struct pvrdma_backlog *backlog, uint64_t cookie)
{
	uint32_t next = cookie + 1;
	bool was_given;

	if ((cookie & ~PVRDMA_COOKIE_MARKER) > UINT32_MAX)
		return false;

	pvrdma_lock(&backlog->lock);
	was_given = backlog->given - next < backlog->attr.depth;
	if (was_given && (int32_t)(next - backlog->completed) > 0) {
		backlog->completed = next;
		if ((int32_t)(next - backlog->signalled) > 0)
			backlog->signalled = next;
		pvrdma_backlog_refill(backlog);
	}
	pvrdma_unlock(&backlog->lock);
	return was_given;
}

/* The number of WRs that have not yet been given to the device. */
uint32_t pvrdma_backlog_length(struct pvrdma_backlog *backlog)
{
	int length;

	pvrdma_lock(&backlog->lock);
	length = backlog->is_counted ? pvrdma_consumer_refresh(&backlog->waiting) : 0;
	pvrdma_unlock(&backlog->lock);
	return max(length, 0);
}

/* While a QP is being reset or destroyed, keeps other threads' polls from refilling and ringing. */
void pvrdma_backlog_pause(struct pvrdma_backlog *backlog, bool is_paused)
{
	pvrdma_lock(&backlog->lock);
	backlog->is_paused = is_paused;
	pvrdma_backlog_refill(backlog);
	pvrdma_unlock(&backlog->lock);
}

/*
 * Rings once for a QP that has failed. The device may need a doorbell before it flushes the queue
 * (U10). An application posts a last send to drain the QP, but that rings no doorbell if it has to
 * wait in the backlog.
 */
noinline void pvrdma_backlog_start_flush(struct pvrdma_backlog *backlog)
{
	pvrdma_lock(&backlog->lock);
	if (pvrdma_queue_is_lost(backlog->attr.header)) {
		pvrdma_backlog_set_counted(backlog, false);
	} else if (!backlog->is_paused && !backlog->has_rung_for_flush &&
		   backlog->given != backlog->completed) {
		backlog->has_rung_for_flush = true;
		pvrdma_doorbell_ring(backlog->attr.doorbell);
	}
	pvrdma_unlock(&backlog->lock);
}
