// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The policy for skipping POLL. */

#include "compat/helpers.h"

#include "watch.h"

/* Starts afresh, with no knowledge of what the host holds. */
void pvrdma_watch_start(struct pvrdma_watch *watch)
{
	*watch = (struct pvrdma_watch){
		.is_on = true,
		.penalty = watch->penalty,
		.fetch = watch->fetch + 1,
		.nfetching = watch->nfetching,
	};
}

void pvrdma_watch_stop(struct pvrdma_watch *watch)
{
	watch->is_on = false;
	watch->arrival = PVRDMA_ARRIVAL_UNASKED;
}

/* Returns whether the lane has had a CQE since the last look. */
static bool pvrdma_watch_update_lane(const struct pvrdma_watch *watch,
				     struct pvrdma_lane_watch *known, struct pvrdma_lane *lane,
				     uint64_t now_ns)
{
	uint64_t retired = atomic_load_explicit(&lane->retired, memory_order_relaxed);
	bool had_cqe = retired != known->retired;

	/*
	 * An RC queue completes in order. So if its CQE came unasked after the last look, none of
	 * its later WRs had completed by then. That says nothing of another queue in the same lane.
	 */
	if (had_cqe && atomic_load_explicit(&lane->is_exclusive, memory_order_relaxed))
		known->current_ns = max(known->current_ns, watch->looked_ns);
	if (!pvrdma_lane_tally(lane))
		known->current_ns = now_ns;
	known->retired = retired;
	return had_cqe;
}

/* For a ring that was found empty after @now_ns was read. Returns whether POLL may be skipped. */
bool pvrdma_watch_look(struct pvrdma_watch *watch, struct pvrdma_outstanding *outstanding,
		       uint64_t now_ns)
{
	bool may_skip = true;

	for (int i = 0; i < PVRDMA_NUM_LANES; i++) {
		struct pvrdma_lane_watch *known = &watch->lanes[i];

		if (pvrdma_watch_update_lane(watch, known, &outstanding->lanes[i], now_ns))
			watch->has_skipped = false;
		may_skip &= now_ns - known->current_ns < PVRDMA_WATCH_MAX_AGE_NS;
	}
	if (watch->nfetching)
		return false;

	watch->looked_ns = now_ns;
	if (!watch->fetched_ns)
		watch->fetched_ns = now_ns;
	if (now_ns - watch->fetched_ns >= PVRDMA_WATCH_FETCH_LAG_NS)
		watch->arrival = PVRDMA_ARRIVAL_UNASKED;
	return may_skip;
}

/* Returns the POLL's number. */
uint32_t pvrdma_watch_begin_fetch(struct pvrdma_watch *watch)
{
	if (watch->has_skipped)
		watch->arrival = PVRDMA_ARRIVAL_MISSED;
	else if (watch->arrival == PVRDMA_ARRIVAL_UNASKED)
		watch->arrival = PVRDMA_ARRIVAL_ASKED;
	watch->has_skipped = false;
	watch->fetched_ns = 0;
	watch->looked_ns = 0;
	watch->nfetching++;
	return ++watch->fetch;
}

void pvrdma_watch_end_fetch(struct pvrdma_watch *watch)
{
	watch->nfetching--;
}

/* For a POLL that brought nothing, and was rung after @rung_ns. */
void pvrdma_watch_found_nothing(struct pvrdma_watch *watch, uint32_t fetch, uint64_t rung_ns)
{
	if (fetch != watch->fetch)
		return;
	for (int i = 0; i < PVRDMA_NUM_LANES; i++)
		watch->lanes[i].current_ns = max(watch->lanes[i].current_ns, rung_ns);
}

/* Ends the watch once the queue has had @limit misses in a row. */
void pvrdma_watch_count_miss(struct pvrdma_watch *watch, struct pvrdma_misses *misses,
			     uint32_t limit)
{
	uint32_t penalty = watch->penalty * PVRDMA_WATCH_PENALTY_GROWTH;

	if (misses->fetch == watch->fetch)
		return;
	misses->fetch = watch->fetch;
	if (++misses->count < limit)
		return;

	penalty = max_t(uint32_t, penalty, PVRDMA_WATCH_MIN_PENALTY);
	watch->penalty = min_t(uint32_t, penalty, PVRDMA_WATCH_MAX_PENALTY);
	watch->hold = watch->penalty;
	pvrdma_watch_stop(watch);
}
