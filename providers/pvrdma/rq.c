// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posts receives, and keeps those that the device has no room for in a backlog. */

#include <errno.h>
#include <stdlib.h>

#include "compat/helpers.h"

#include "cookie.h"
#include "rq.h"
#include "sge.h"

int pvrdma_rq_init(struct pvrdma_rq *rq, const struct pvrdma_rq_attr *attr)
{
	bool is_deep = attr->depth > attr->nslots;

	*rq = (struct pvrdma_rq){ .attr = *attr, .stride = pvrdma_rq_stride(attr->max_sge) };
	rq->backlog = is_deep ? calloc(attr->depth, rq->stride) : NULL;
	if ((is_deep && !rq->backlog) || pvrdma_receives_init(&rq->receives, attr->depth)) {
		free(rq->backlog);
		return ENOMEM;
	}
	rq->lane = attr->lane ?: &rq->unused_lane;
	rq->unused_lane.is_exclusive = true;
	/* Any thread's poll may refill a deep queue. */
	pvrdma_lock_init(&rq->lock, attr->single_threaded && !is_deep);
	pvrdma_producer_init(&rq->ring, &attr->header->rings.rx, attr->nslots);
	return 0;
}

static bool pvrdma_rq_is_shared(const struct pvrdma_rq *rq)
{
	return !rq->attr.lane;
}

static bool pvrdma_rq_has_backlog(const struct pvrdma_rq *rq)
{
	return rq->given != rq->posted;
}

/* Subtracts the queue's WRs from its CQ's lane, and its backlog from the user context's count. */
static void pvrdma_rq_uncount(struct pvrdma_rq *rq)
{
	uint32_t nwrs = pvrdma_receives_count(&rq->receives);

	pvrdma_lane_withdraw(rq->lane, pvrdma_tally(nwrs, nwrs));
	if (pvrdma_rq_has_backlog(rq))
		atomic_fetch_sub(rq->attr.nbacklogs, 1);
}

void pvrdma_rq_fini(struct pvrdma_rq *rq)
{
	pvrdma_rq_uncount(rq);
	pvrdma_receives_fini(&rq->receives);
	free(rq->backlog);
}

void pvrdma_rq_reset(struct pvrdma_rq *rq)
{
	pvrdma_lock(&rq->lock);
	pvrdma_rq_uncount(rq);
	pvrdma_receives_clear(&rq->receives);
	rq->taken = rq->posted;
	rq->given = rq->posted;
	pvrdma_producer_init(&rq->ring, &rq->attr.header->rings.rx, rq->attr.nslots);
	pvrdma_unlock(&rq->lock);
}

static void *pvrdma_rq_backlog_slot(const struct pvrdma_rq *rq, uint32_t sequence)
{
	return rq->backlog + (size_t)(sequence & (rq->attr.depth - 1)) * rq->stride;
}

/* Claims the ring's next slot. */
static int pvrdma_rq_claim(struct pvrdma_rq *rq, void **wqe)
{
	int slot = pvrdma_producer_peek(&rq->ring);

	if (unlikely(slot < 0))
		return slot == PVRDMA_RING_CORRUPT ? EIO : ENOMEM;

	pvrdma_producer_stage(&rq->ring);
	rq->given++;
	*wqe = rq->attr.slots + (size_t)slot * rq->stride;
	return 0;
}

/*
 * How many more WRs of a deep queue the device can take. The device may free a slot long before it
 * uses the WR (U9), so only completions count. An SRQ keeps one slot in reserve for
 * pvrdma_rq_qp_ended().
 */
static int32_t pvrdma_rq_room(const struct pvrdma_rq *rq)
{
	uint32_t reserve = pvrdma_rq_is_shared(rq) && rq->attr.nslots > 1;

	return rq->attr.nslots - reserve - (rq->given - rq->taken);
}

/*
 * Empties the backlog of a lost queue. Its WRs keep their records, which is all that a flush needs.
 */
static void pvrdma_rq_drop_backlog(struct pvrdma_rq *rq)
{
	if (pvrdma_rq_has_backlog(rq))
		atomic_fetch_sub(rq->attr.nbacklogs, 1);
	rq->given = rq->posted;
}

/* Moves up to @nwrs WRs from the backlog to the device's ring, and rings for them. */
static noinline void pvrdma_rq_move_backlog(struct pvrdma_rq *rq, int32_t nwrs)
{
	void *wqe;

	if (!pvrdma_rq_has_backlog(rq) || rq->paused)
		return;
	if (pvrdma_queue_is_lost(rq->attr.header)) {
		pvrdma_rq_drop_backlog(rq);
		return;
	}

	while (nwrs-- > 0 && pvrdma_rq_has_backlog(rq) && !pvrdma_rq_claim(rq, &wqe))
		memcpy(wqe, pvrdma_rq_backlog_slot(rq, rq->given - 1), rq->stride);
	if (!pvrdma_rq_has_backlog(rq))
		atomic_fetch_sub(rq->attr.nbacklogs, 1);
	if (pvrdma_producer_publish(&rq->ring))
		pvrdma_doorbell_ring(&rq->doorbell);
}

static void pvrdma_rq_refill(struct pvrdma_rq *rq)
{
	int32_t room = pvrdma_rq_room(rq);

	if (room >= (int32_t)rq->attr.nslots / PVRDMA_REFILL_DIVISOR)
		pvrdma_rq_move_backlog(rq, room);
}

void pvrdma_rq_pause(struct pvrdma_rq *rq, bool paused)
{
	pvrdma_lock(&rq->lock);
	rq->paused = paused;
	pvrdma_rq_refill(rq);
	pvrdma_unlock(&rq->lock);
}

noinline void pvrdma_rq_start_flush(struct pvrdma_rq *rq)
{
	pvrdma_lock(&rq->lock);
	if (!rq->paused && rq->given != rq->taken && !pvrdma_queue_is_lost(rq->attr.header))
		pvrdma_doorbell_ring(&rq->doorbell);
	pvrdma_unlock(&rq->lock);
}

void pvrdma_rq_qp_ended(struct pvrdma_rq *rq)
{
	pvrdma_lock(&rq->lock);
	pvrdma_rq_move_backlog(rq, rq->attr.nslots - (rq->given - rq->taken));
	pvrdma_unlock(&rq->lock);
}

/* Claims a slot in the ring if that has room and the backlog is empty, or else in the backlog. */
static int pvrdma_rq_place_deep(struct pvrdma_rq *rq, void **wqe)
{
	if (rq->posted - rq->taken == rq->attr.depth)
		return ENOMEM;
	if (pvrdma_producer_peek(&rq->ring) == PVRDMA_RING_CORRUPT)
		return EIO;

	if (!pvrdma_rq_has_backlog(rq)) {
		if (pvrdma_rq_room(rq) > 0 && !pvrdma_rq_claim(rq, wqe))
			return 0;
		atomic_fetch_add(rq->attr.nbacklogs, 1);
	}
	*wqe = pvrdma_rq_backlog_slot(rq, rq->posted);
	return 0;
}

static __cold bool pvrdma_rq_free_a_record(struct pvrdma_rq *rq)
{
	if (!pvrdma_receives_grow(&rq->receives) && pvrdma_rq_is_shared(rq))
		pvrdma_receives_drop_abandoned(&rq->receives, rq->taken, rq->posted);
	return rq->receives.nfree;
}

/* Makes the WR's record, and returns its cookie. */
static uint64_t pvrdma_rq_record(struct pvrdma_rq *rq, const struct ibv_recv_wr *wr)
{
	struct pvrdma_recv_record *record = pvrdma_receives_add(&rq->receives, rq->posted++);

	record->wr_id = wr->wr_id;
	if (rq->attr.takes_datagrams)
		record->first_sge = wr->num_sge ? wr->sg_list[0] : (struct ibv_sge){};
	return record->cookie;
}

/*
 * Records a WR for a lost queue. Even a lost SRQ accepts receives, although they never complete:
 * applications post new ones as they poll the last real completions, and many exit if a post fails.
 */
static int pvrdma_rq_stage_lost(struct pvrdma_rq *rq, const struct ibv_recv_wr *wr)
{
	if (rq->posted - rq->taken >= rq->attr.depth)
		return ENOMEM;
	pvrdma_rq_drop_backlog(rq);
	pvrdma_rq_record(rq, wr);
	rq->given++;
	return 0;
}

enum pvrdma_rq_mode {
	PVRDMA_RQ_PLAIN,
	PVRDMA_RQ_DEEP,
	PVRDMA_RQ_LOST,
};

static int pvrdma_rq_stage(struct pvrdma_rq *rq, const struct ibv_recv_wr *wr,
			   enum pvrdma_rq_mode mode)
{
	uint32_t nsges = wr->num_sge;
	struct pvrdma_rq_wqe_hdr *wqe;
	void *slot;
	int err;

	if (unlikely(nsges > rq->attr.max_sge))
		return EINVAL;
	if (unlikely(!rq->receives.nfree) && !pvrdma_rq_free_a_record(rq))
		return ENOMEM;
	if (mode == PVRDMA_RQ_LOST)
		return pvrdma_rq_stage_lost(rq, wr);
	err = mode == PVRDMA_RQ_DEEP ? pvrdma_rq_place_deep(rq, &slot) : pvrdma_rq_claim(rq, &slot);
	if (err)
		return err;

	wqe = slot;
	*wqe = (struct pvrdma_rq_wqe_hdr){
		.wr_id = htole64(pvrdma_rq_record(rq, wr)),
		.num_sge = htole32(nsges),
	};
	pvrdma_sges_encode(slot + sizeof(*wqe), wr->sg_list, nsges);
	return 0;
}

/* Posts the list to a queue that the caller has locked, and then unlocks the queue. */
static int pvrdma_rq_post_locked(struct pvrdma_rq *rq, struct ibv_recv_wr *wr,
				 struct ibv_recv_wr **bad_wr, enum pvrdma_rq_mode mode)
{
	uint32_t naccepted = 0, nstaged;
	int err = 0;

	for (; wr; wr = wr->next, naccepted++) {
		err = pvrdma_rq_stage(rq, wr, mode);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}
	pvrdma_lane_post(rq->lane, pvrdma_tally(naccepted, naccepted));
	nstaged = mode == PVRDMA_RQ_PLAIN ? naccepted : pvrdma_producer_unpublished(&rq->ring);
	if (likely(nstaged)) {
		pvrdma_producer_store_tail(&rq->ring);
		pvrdma_doorbell_post(&rq->doorbell, nstaged);
	}
	pvrdma_unlock(&rq->lock);
	if (mode == PVRDMA_RQ_LOST && naccepted && !pvrdma_rq_is_shared(rq))
		pvrdma_soft_arm_fire(rq->attr.soft_arm);
	return err;
}

static __cold int pvrdma_rq_post_lost(struct pvrdma_rq *rq, struct ibv_recv_wr *wr,
				      struct ibv_recv_wr **bad_wr)
{
	return pvrdma_rq_post_locked(rq, wr, bad_wr, PVRDMA_RQ_LOST);
}

int pvrdma_rq_post(struct pvrdma_rq *rq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	enum pvrdma_rq_mode mode = pvrdma_rq_is_deep(rq) ? PVRDMA_RQ_DEEP : PVRDMA_RQ_PLAIN;

	pvrdma_lock(&rq->lock);
	/*
	 * If the queue is lost after this test, its flush waits for the lock and finds these WRs.
	 */
	if (pvrdma_queue_is_lost(rq->attr.header))
		return pvrdma_rq_post_lost(rq, wr, bad_wr);
	return pvrdma_rq_post_locked(rq, wr, bad_wr, mode);
}

/*
 * Advances rq->taken past the WR of @cookie, and refills a deep queue's ring. Returns the WR's
 * record, or NULL if the device was given no such WR. @is_deep may be false only if the queue's
 * backlog is empty.
 */
static struct pvrdma_recv_record *pvrdma_rq_mark_taken(struct pvrdma_rq *rq, uint64_t cookie,
						       bool is_deep)
{
	struct pvrdma_recv_record *record = pvrdma_receives_find(&rq->receives, cookie);
	uint32_t sequence = pvrdma_recv_cookie_sequence(cookie);

	if (unlikely(!record) || (is_deep && sequence - rq->given < rq->posted - rq->given))
		return NULL;

	if ((int32_t)(sequence - rq->taken) >= 0)
		rq->taken = sequence + 1;
	/* Refill even if rq->taken has not moved: the device may only now have freed a slot. */
	if (is_deep)
		pvrdma_rq_refill(rq);
	return record;
}

void pvrdma_rq_read_ahead(struct pvrdma_rq *rq, uint64_t cookie)
{
	pvrdma_lock(&rq->lock);
	pvrdma_rq_mark_taken(rq, cookie, true);
	pvrdma_unlock(&rq->lock);
}

static bool pvrdma_rq_retire_locked(struct pvrdma_rq *rq, uint64_t cookie,
				    struct pvrdma_recv_record *record, bool is_deep)
{
	struct pvrdma_recv_record *found = pvrdma_rq_mark_taken(rq, cookie, is_deep);

	if (unlikely(!found))
		return false;
	*record = *found;
	pvrdma_receives_remove(&rq->receives, pvrdma_recv_cookie_record(cookie));
	pvrdma_lane_retire(rq->lane, pvrdma_tally(1, 1));
	return true;
}

bool pvrdma_rq_retire(struct pvrdma_rq *rq, uint64_t cookie, struct pvrdma_recv_record *record)
{
	bool is_retired;

	pvrdma_lock(&rq->lock);
	is_retired = pvrdma_rq_retire_locked(rq, cookie, record, pvrdma_rq_is_deep(rq));
	pvrdma_unlock(&rq->lock);
	return is_retired;
}

bool pvrdma_rq_try_retire(struct pvrdma_rq *rq, uint64_t cookie, uint64_t *wr_id)
{
	struct pvrdma_recv_record record;
	bool is_retired;

	if (unlikely(!pvrdma_trylock(&rq->lock)))
		return false;
	is_retired = pvrdma_rq_retire_locked(rq, cookie, &record, false);
	if (is_retired)
		*wr_id = record.wr_id;
	pvrdma_unlock(&rq->lock);
	return is_retired;
}

bool pvrdma_rq_retire_oldest(struct pvrdma_rq *rq, struct pvrdma_recv_record *record)
{
	bool is_retired;
	uint64_t cookie;

	pvrdma_lock(&rq->lock);
	pvrdma_rq_drop_backlog(rq);
	cookie = pvrdma_receives_next_to_flush(&rq->receives, rq->posted);
	is_retired = cookie && pvrdma_rq_retire_locked(rq, cookie, record, false);
	pvrdma_unlock(&rq->lock);
	return is_retired;
}

bool pvrdma_rq_has_wrs(struct pvrdma_rq *rq)
{
	bool has_wrs;

	pvrdma_lock(&rq->lock);
	has_wrs = pvrdma_receives_count(&rq->receives);
	pvrdma_unlock(&rq->lock);
	return has_wrs;
}

bool pvrdma_rq_was_ever_posted_to(struct pvrdma_rq *rq)
{
	uint32_t posted;

	pvrdma_lock(&rq->lock);
	posted = rq->posted;
	pvrdma_unlock(&rq->lock);
	return posted;
}
