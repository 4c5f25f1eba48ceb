/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Decides whether a poll that finds the ring empty may skip POLL. It only counts: no locks, clock
 * or I/O. The CQ's lock guards it all, and docs/provider.md gives the rules in words.
 *
 * A device may write a CQE unasked, or hold it until POLL. It can do either for each QP, and can
 * change at any time. So a CQ is watched only once a CQE has come unasked, and even then POLL is
 * skipped only while no held completion could be older than PVRDMA_WATCH_MAX_AGE_NS.
 */
#ifndef PVRDMA_WATCH_H
#define PVRDMA_WATCH_H

#include "clock.h"
#include "outstanding.h"

#define PVRDMA_WATCH_MAX_AGE_NS (100 * PVRDMA_NS_PER_US)
/* POLL may act late (U8), so the next CQEs are put down to it, and all within this time of them. */
#define PVRDMA_WATCH_ANSWER_NS (10 * PVRDMA_NS_PER_US)

/*
 * A miss is a CQE that came after polls had skipped POLL and then rung it, so it may have been
 * kept waiting. It may also have been due just then, so one miss does not end a watch. This many
 * of one RC queue do, in a row.
 */
#define PVRDMA_WATCH_RC_LATE_CQES 4
/* So does the CQ's debt, at this limit. A miss adds its cost, and an unasked CQE takes off 1. */
#define PVRDMA_WATCH_MAX_DEBT 32
#define PVRDMA_WATCH_LATE_CQE_COST 4

/* The POLLs before a CQ may be watched again. The number grows whenever misses end a watch. */
#define PVRDMA_WATCH_MIN_PENALTY 16
#define PVRDMA_WATCH_MAX_PENALTY 65536
#define PVRDMA_WATCH_PENALTY_GROWTH 8
/* It halves whenever a watch has seen this many unasked CQEs. */
#define PVRDMA_WATCH_UNASKED_PER_HALVING 1024

/* How the CQEs that are next to be polled came into the ring. */
enum pvrdma_arrival {
	PVRDMA_ARRIVAL_UNASKED, /* or the CQ is not being watched */
	PVRDMA_ARRIVAL_ASKED, /* after a POLL that no poll had skipped */
	PVRDMA_ARRIVAL_LATE,
};

/**
 * struct pvrdma_late_cqes - of one of a QP's two queues
 * @count: since a CQE of the queue last came unasked
 * @fetch: the POLL of the last one; each POLL counts once
 */
struct pvrdma_late_cqes {
	uint32_t count;
	uint32_t fetch;
};

/**
 * struct pvrdma_lane_watch - what is known of a lane of the CQ's outstanding WRs
 * @retired: the lane's tally at the last look
 * @known_until_ns: whatever completed before this time is in the ring, or has been polled
 */
struct pvrdma_lane_watch {
	uint64_t retired;
	uint64_t known_until_ns;
};

/**
 * struct pvrdma_watch - of one CQ
 * @is_on: polls may skip POLL
 * @has_skipped: one has done so since the last POLL or CQE
 * @arrival: of the next CQEs
 * @debt: of misses
 * @charged_fetch: the last POLL that added to @debt
 * @nunasked: looks that followed an unasked CQE, since @penalty was last halved
 * @backoff_fetches: POLLs that must yet be rung before a watch may start
 * @penalty: what @backoff_fetches was last set to
 * @fetch: numbers the POLLs and the starts of a watch
 * @nfetching: pollers that have dropped the CQ's lock to ring POLL; also kept with no watch on
 * @answered_ns: of the first look after both a POLL and a CQE; 0 until then
 * @empty_poll_ns: of the last look, which is a poll that finds the ring empty; 0 after a POLL
 * @lanes: by &enum pvrdma_lane_index
 */
struct pvrdma_watch {
	bool is_on;
	bool has_skipped;
	enum pvrdma_arrival arrival;
	uint32_t debt;
	uint32_t charged_fetch;
	uint32_t nunasked;
	uint32_t backoff_fetches;
	uint32_t penalty;
	uint32_t fetch;
	uint32_t nfetching;
	uint64_t answered_ns;
	uint64_t empty_poll_ns;
	struct pvrdma_lane_watch lanes[PVRDMA_NUM_LANES];
};

void pvrdma_watch_start(struct pvrdma_watch *watch);
void pvrdma_watch_stop(struct pvrdma_watch *watch);
void pvrdma_watch_forget(struct pvrdma_watch *watch);
bool pvrdma_watch_on_empty_poll(struct pvrdma_watch *watch, struct pvrdma_outstanding *outstanding,
				uint64_t now_ns);
uint32_t pvrdma_watch_begin_fetch(struct pvrdma_watch *watch);
void pvrdma_watch_on_empty_fetch(struct pvrdma_watch *watch, uint32_t fetch, uint64_t rung_ns);
void pvrdma_watch_count_late(struct pvrdma_watch *watch, struct pvrdma_late_cqes *late,
			     uint32_t limit);

/* For each POLL of a CQ that is not being watched. */
static inline void pvrdma_watch_count_down_backoff(struct pvrdma_watch *watch)
{
	if (unlikely(watch->backoff_fetches))
		watch->backoff_fetches--;
}

/* For each CQE while the arrival is unasked. With no watch on, nothing is known of how it came. */
static inline void pvrdma_watch_clear_late(const struct pvrdma_watch *watch,
					   struct pvrdma_late_cqes *late)
{
	if (watch->is_on)
		late->count = 0;
}

#endif
