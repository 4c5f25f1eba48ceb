// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The policy for skipping POLL, which watch.h explains. */

#include "compat/helpers.h"

#include "watch.h"

/* Assumes that the host may hold completions of any age, so that the next empty poll rings POLL. */
void pvrdma_watch_forget(struct pvrdma_watch *watch)
{
	watch->fetch++;
	watch->empty_poll_ns = 0;
	for (int i = 0; i < PVRDMA_NUM_LANES; i++)
		watch->lanes[i].known_until_ns = 0;
}

void pvrdma_watch_start(struct pvrdma_watch *watch)
{
	watch->is_on = true;
	watch->has_skipped = false;
	watch->debt = 0;
	watch->nunasked = 0;
	pvrdma_watch_forget(watch);
}

void pvrdma_watch_stop(struct pvrdma_watch *watch)
{
	watch->is_on = false;
	watch->arrival = PVRDMA_ARRIVAL_UNASKED;
}

/* Updates @known for an empty poll. Returns whether the lane has had a CQE since the last one. */
static bool pvrdma_watch_update_lane(const struct pvrdma_watch *watch,
				     struct pvrdma_lane_watch *known, struct pvrdma_lane *lane,
				     uint64_t now_ns)
{
	uint64_t retired = atomic_load_explicit(&lane->retired, memory_order_relaxed);
	bool had_cqe = retired != known->retired;

	/*
	 * An RC queue completes in order. So if its CQE came unasked after the last empty poll,
	 * none of its later WRs had completed by the time of that poll. This says nothing about
	 * other queues, so it does not apply to the shared lane.
	 */
	if (had_cqe && pvrdma_lane_is_exclusive(lane))
		known->known_until_ns = max(known->known_until_ns, watch->empty_poll_ns);
	if (!pvrdma_lane_tally(lane))
		known->known_until_ns = now_ns;
	known->retired = retired;
	return had_cqe;
}

/* Called for an empty poll that follows one or more CQEs. */
static void pvrdma_watch_count_cqes(struct pvrdma_watch *watch, uint64_t now_ns)
{
	watch->has_skipped = false;
	if (watch->arrival != PVRDMA_ARRIVAL_UNASKED) {
		watch->answered_ns = watch->answered_ns ?: now_ns;
		return;
	}

	if (watch->debt)
		watch->debt--;
	if (++watch->nunasked % PVRDMA_WATCH_UNASKED_PER_HALVING == 0)
		watch->penalty /= 2;
}

/* Called when the ring was found empty after @now_ns was read. Returns true to skip POLL. */
bool pvrdma_watch_on_empty_poll(struct pvrdma_watch *watch, struct pvrdma_outstanding *outstanding,
				uint64_t now_ns)
{
	bool had_cqe = false, may_skip = true;

	for (int i = 0; i < PVRDMA_NUM_LANES; i++) {
		struct pvrdma_lane_watch *known = &watch->lanes[i];

		had_cqe |= pvrdma_watch_update_lane(watch, known, &outstanding->lanes[i], now_ns);
		may_skip &= now_ns - known->known_until_ns < PVRDMA_WATCH_MAX_AGE_NS;
	}
	if (had_cqe)
		pvrdma_watch_count_cqes(watch, now_ns);
	if (watch->nfetching)
		return false;

	watch->empty_poll_ns = now_ns;
	if (watch->answered_ns && now_ns - watch->answered_ns >= PVRDMA_WATCH_ANSWER_NS)
		watch->arrival = PVRDMA_ARRIVAL_UNASKED;
	return may_skip;
}

/* Called just before a POLL. Returns its number, for pvrdma_watch_on_empty_fetch(). */
uint32_t pvrdma_watch_begin_fetch(struct pvrdma_watch *watch)
{
	bool awaits_late_cqe = watch->arrival == PVRDMA_ARRIVAL_LATE && !watch->answered_ns;

	watch->arrival = watch->has_skipped || awaits_late_cqe ? PVRDMA_ARRIVAL_LATE :
								 PVRDMA_ARRIVAL_ASKED;
	watch->has_skipped = false;
	watch->answered_ns = 0;
	watch->empty_poll_ns = 0;
	return ++watch->fetch;
}

/* POLL number @fetch, rung after @rung_ns, brought nothing. So the host held nothing by then. */
void pvrdma_watch_on_empty_fetch(struct pvrdma_watch *watch, uint32_t fetch, uint64_t rung_ns)
{
	if (fetch != watch->fetch)
		return;
	for (int i = 0; i < PVRDMA_NUM_LANES; i++)
		watch->lanes[i].known_until_ns = max(watch->lanes[i].known_until_ns, rung_ns);
}

static void pvrdma_watch_back_off(struct pvrdma_watch *watch)
{
	uint32_t grown = watch->penalty * PVRDMA_WATCH_PENALTY_GROWTH;

	watch->penalty = clamp_t(uint32_t, grown, PVRDMA_WATCH_MIN_PENALTY,
				 PVRDMA_WATCH_MAX_PENALTY);
	watch->backoff_fetches = watch->penalty;
	pvrdma_watch_stop(watch);
}

/*
 * Counts a late CQE of one queue. The watch ends once that queue has had @limit in a row, or once
 * the CQ's debt reaches PVRDMA_WATCH_MAX_DEBT.
 */
void pvrdma_watch_count_late(struct pvrdma_watch *watch, struct pvrdma_late_cqes *late,
			     uint32_t limit)
{
	if (late->fetch != watch->fetch)
		late->count++;
	late->fetch = watch->fetch;
	if (watch->charged_fetch != watch->fetch)
		watch->debt += PVRDMA_WATCH_LATE_CQE_COST;
	watch->charged_fetch = watch->fetch;

	if (late->count >= limit || watch->debt >= PVRDMA_WATCH_MAX_DEBT)
		pvrdma_watch_back_off(watch);
}
