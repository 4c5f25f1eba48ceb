/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Counts the WRs that may yet complete on a CQ. If there are none, a poll need not ring POLL.
 *
 * The count is split into three lanes. One RC send queue and one RC receive queue each get a lane
 * to themselves, and so can count their posts with no atomic instruction. All other queues share
 * the third lane.
 */
#ifndef PVRDMA_OUTSTANDING_H
#define PVRDMA_OUTSTANDING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "compat/helpers.h"

enum pvrdma_lane_index {
	PVRDMA_LANE_SEND,
	PVRDMA_LANE_RECV,
	PVRDMA_LANE_SHARED,
	PVRDMA_NUM_LANES
};

/**
 * struct pvrdma_lane - the outstanding WRs of one work queue, or of several
 * @posted: the tally of the WRs posted, less those withdrawn. An exclusive lane's queue writes it
 *   under the queue's lock; the queues of the shared lane add to it atomically.
 * @retired: the tally of the WRs retired; written under the CQ's lock
 * @is_exclusive: one queue has claimed the lane for itself; accessed atomically
 */
struct pvrdma_lane {
	atomic_ullong posted;
	atomic_ullong retired;
	bool is_exclusive;
};

/**
 * struct pvrdma_outstanding - the outstanding WRs of all queues that feed a CQ
 * @lanes: the lanes, indexed by &enum pvrdma_lane_index
 */
struct pvrdma_outstanding {
	struct pvrdma_lane lanes[PVRDMA_NUM_LANES];
};

/*
 * A tally is two counts in one word, so that one addition updates both: the number of WRs in the
 * low half, and the number of signalled ones among them in the high half.
 */
static inline uint64_t pvrdma_tally(uint32_t nwrs, uint32_t nsignalled)
{
	return (uint64_t)nsignalled << 32 | nwrs;
}

/* Gives the @wanted lane if it is free, and otherwise the shared one. */
static inline struct pvrdma_lane *pvrdma_lane_claim(struct pvrdma_outstanding *outstanding,
						    enum pvrdma_lane_index wanted)
{
	struct pvrdma_lane *lanes = outstanding->lanes;

	if (wanted == PVRDMA_LANE_SHARED ||
	    __atomic_exchange_n(&lanes[wanted].is_exclusive, true, __ATOMIC_SEQ_CST))
		return &lanes[PVRDMA_LANE_SHARED];
	return &lanes[wanted];
}

static inline bool pvrdma_lane_is_exclusive(const struct pvrdma_lane *lane)
{
	return __atomic_load_n(&lane->is_exclusive, __ATOMIC_RELAXED);
}

static inline void pvrdma_lane_release(struct pvrdma_lane *lane)
{
	__atomic_store_n(&lane->is_exclusive, false, __ATOMIC_SEQ_CST);
}

/* Adds with no atomic instruction, so the sum must have only one writer at a time. */
static inline void pvrdma_add_unlocked(atomic_ullong *sum, uint64_t amount)
{
	atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + amount,
			      memory_order_release);
}

/* Counts new WRs. Call this before the device can see them. */
static inline void pvrdma_lane_post(struct pvrdma_lane *lane, uint64_t tally)
{
	if (likely(pvrdma_lane_is_exclusive(lane)))
		pvrdma_add_unlocked(&lane->posted, tally);
	else
		atomic_fetch_add(&lane->posted, tally);
}

/* Takes back WRs that will never complete. */
static inline void pvrdma_lane_withdraw(struct pvrdma_lane *lane, uint64_t tally)
{
	pvrdma_lane_post(lane, -tally);
}

static inline void pvrdma_lane_retire(struct pvrdma_lane *lane, uint64_t tally)
{
	pvrdma_add_unlocked(&lane->retired, tally);
}

/* The lane's outstanding WRs. Reading retired first means that a race can only overstate them. */
static inline uint64_t pvrdma_lane_tally(struct pvrdma_lane *lane)
{
	uint64_t retired = atomic_load(&lane->retired);

	return atomic_load(&lane->posted) - retired;
}

static inline uint64_t pvrdma_outstanding_tally(struct pvrdma_outstanding *outstanding)
{
	return pvrdma_lane_tally(&outstanding->lanes[PVRDMA_LANE_SEND]) +
	       pvrdma_lane_tally(&outstanding->lanes[PVRDMA_LANE_RECV]) +
	       pvrdma_lane_tally(&outstanding->lanes[PVRDMA_LANE_SHARED]);
}

/* An unsignalled send counts until a later completion retires it, since it can still fail. */
static inline bool pvrdma_outstanding_any(struct pvrdma_outstanding *outstanding)
{
	return pvrdma_lane_tally(&outstanding->lanes[PVRDMA_LANE_RECV]) ||
	       pvrdma_lane_tally(&outstanding->lanes[PVRDMA_LANE_SEND]) ||
	       pvrdma_lane_tally(&outstanding->lanes[PVRDMA_LANE_SHARED]);
}

/* Whether a signalled send or any receive is outstanding. */
static inline bool pvrdma_outstanding_signalled(struct pvrdma_outstanding *outstanding)
{
	return pvrdma_outstanding_tally(outstanding) >> 32;
}

#endif
