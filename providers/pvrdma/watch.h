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
/* POLL may take effect after its write has returned (U8), so a CQE this soon after is its doing. */
#define PVRDMA_WATCH_FETCH_LAG_NS (10 * PVRDMA_NS_PER_US)
/*
 * A miss is a CQE that POLL brought after polls had skipped it, so it may have been kept waiting.
 * It may also have arrived just then, so it takes this many of an RC queue in a row to end a watch.
 */
#define PVRDMA_WATCH_RC_MISSES 4
/* The POLLs before a CQ may be watched again. The number grows each time that misses end a watch.
 */
#define PVRDMA_WATCH_MIN_PENALTY 16
#define PVRDMA_WATCH_MAX_PENALTY 65536
#define PVRDMA_WATCH_PENALTY_GROWTH 8

/* How the CQEs that are next to be polled came into the ring. */
enum pvrdma_arrival {
	PVRDMA_ARRIVAL_UNASKED, /* or the CQ is not being watched */
	PVRDMA_ARRIVAL_ASKED, /* by a POLL that no poll had skipped */
	PVRDMA_ARRIVAL_MISSED,
};

/**
 * struct pvrdma_misses - of one of a QP's two queues
 * @count: since a CQE of the queue last came unasked
 * @fetch: the POLL of the last one; each POLL counts once
 */
struct pvrdma_misses {
	uint32_t count;
	uint32_t fetch;
};

/**
 * struct pvrdma_lane_watch - what is known of a lane of the CQ's outstanding WRs
 * @retired: the lane's tally at the last look
 * @current_ns: whatever completed before this time is in the ring, or has been polled
 */
struct pvrdma_lane_watch {
	uint64_t retired;
	uint64_t current_ns;
};

/**
 * struct pvrdma_watch - of one CQ
 * @is_on: polls may skip POLL
 * @has_skipped: one has done so since the last POLL or CQE
 * @arrival: of the next CQEs
 * @hold: POLLs that must yet be rung before a watch may start
 * @penalty: what @hold was last set to
 * @fetch: numbers the POLLs and the starts of a watch
 * @nfetching: threads that are ringing POLL, and have dropped the CQ's lock for that
 * @fetched_ns: of the first look after the last POLL; 0 before that look
 * @looked_ns: when the ring was last empty; 0 if POLL has been rung since
 * @lanes: by &enum pvrdma_lane_index
 */
struct pvrdma_watch {
	bool is_on;
	bool has_skipped;
	enum pvrdma_arrival arrival;
	uint32_t hold;
	uint32_t penalty;
	uint32_t fetch;
	uint32_t nfetching;
	uint64_t fetched_ns;
	uint64_t looked_ns;
	struct pvrdma_lane_watch lanes[PVRDMA_NUM_LANES];
};

void pvrdma_watch_start(struct pvrdma_watch *watch);
void pvrdma_watch_stop(struct pvrdma_watch *watch);
bool pvrdma_watch_look(struct pvrdma_watch *watch, struct pvrdma_outstanding *outstanding,
		       uint64_t now_ns);
uint32_t pvrdma_watch_begin_fetch(struct pvrdma_watch *watch);
void pvrdma_watch_end_fetch(struct pvrdma_watch *watch);
void pvrdma_watch_found_nothing(struct pvrdma_watch *watch, uint32_t fetch, uint64_t rung_ns);
void pvrdma_watch_count_miss(struct pvrdma_watch *watch, struct pvrdma_misses *misses,
			     uint32_t limit);

/* For each POLL of a CQ that is not being watched. */
static inline void pvrdma_watch_serve_hold(struct pvrdma_watch *watch)
{
	if (unlikely(watch->hold))
		watch->hold--;
}

#endif
