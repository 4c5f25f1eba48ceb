/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Decides whether a poll that finds the CQ's ring empty may skip the POLL doorbell.
 *
 * The host may write a CQE unasked, or may hold the completion until POLL (U8). It can choose
 * differently for each QP, and can change its choice at any time. So a watch, in which polls skip
 * POLL, starts only once a CQE has come unasked. Even then, POLL is skipped only while no held
 * completion could be older than PVRDMA_WATCH_MAX_AGE_NS. Late CQEs, which suggest that the host is
 * holding completions after all, end the watch.
 *
 * An "empty poll" here is a poll that finds the ring empty, and a "fetch" is one POLL doorbell.
 * This policy only counts. It takes no lock, reads no clock and rings no doorbell. The CQ's lock
 * guards all of its state. docs/provider.md gives the rules as a user sees them.
 */
#ifndef PVRDMA_WATCH_H
#define PVRDMA_WATCH_H

#include "clock.h"
#include "outstanding.h"

#define PVRDMA_WATCH_MAX_AGE_NS (100 * PVRDMA_NS_PER_US)
/*
 * POLL may take effect only after the doorbell write has returned (U8). So the first CQEs after a
 * POLL count as its answer, and so do all that follow them within this time.
 */
#define PVRDMA_WATCH_ANSWER_NS (10 * PVRDMA_NS_PER_US)

/*
 * A late CQE is one that came after polls had skipped POLL and then rung it, so skipping may have
 * delayed it. But its WR may also have completed just then, so one late CQE proves nothing. This
 * many in a row from one RC queue end the watch.
 */
#define PVRDMA_WATCH_RC_LATE_CQES 4
/*
 * The watch also ends when the CQ's debt reaches this limit. Each POLL that brings late CQEs adds
 * PVRDMA_WATCH_LATE_CQE_COST to the debt, and each empty poll after an unasked CQE subtracts 1.
 */
#define PVRDMA_WATCH_MAX_DEBT 32
#define PVRDMA_WATCH_LATE_CQE_COST 4

/*
 * The penalty is the number of POLLs that a CQ must ring before it may be watched again. Whenever
 * late CQEs end a watch, it is multiplied by PVRDMA_WATCH_PENALTY_GROWTH, within these limits.
 */
#define PVRDMA_WATCH_MIN_PENALTY 16
#define PVRDMA_WATCH_MAX_PENALTY 65536
#define PVRDMA_WATCH_PENALTY_GROWTH 8
/* The penalty halves whenever a watch has seen unasked CQEs this many times. */
#define PVRDMA_WATCH_UNASKED_PER_HALVING 1024

/**
 * enum pvrdma_arrival - how the CQEs that are next to be polled came into the ring
 * @PVRDMA_ARRIVAL_UNASKED: with no POLL; also the value while the CQ is not being watched
 * @PVRDMA_ARRIVAL_ASKED: after a POLL that no poll had skipped
 * @PVRDMA_ARRIVAL_LATE: after a POLL that polls had first skipped
 */
enum pvrdma_arrival {
	PVRDMA_ARRIVAL_UNASKED,
	PVRDMA_ARRIVAL_ASKED,
	PVRDMA_ARRIVAL_LATE,
};

/**
 * struct pvrdma_late_cqes - the late CQEs of one of a QP's two queues
 * @count: how many POLLs have brought late CQEs since a CQE of the queue last came unasked
 * @fetch: the number of the last such POLL, so that each POLL counts once
 */
struct pvrdma_late_cqes {
	uint32_t count;
	uint32_t fetch;
};

/**
 * struct pvrdma_lane_watch - what a watch knows of one lane of the CQ's outstanding WRs
 * @retired: the lane's tally of retired WRs at the last empty poll
 * @known_until_ns: the host holds no completion of the lane from before this time
 */
struct pvrdma_lane_watch {
	uint64_t retired;
	uint64_t known_until_ns;
};

/**
 * struct pvrdma_watch - the state of one CQ's watch, guarded by the CQ's lock
 * @is_on: polls may skip POLL
 * @has_skipped: a poll has skipped POLL since the last POLL or CQE
 * @arrival: how the next CQEs count as having come
 * @debt: rises with late CQEs and falls with unasked ones: see PVRDMA_WATCH_MAX_DEBT
 * @charged_fetch: the number of the last POLL that added to @debt
 * @nunasked: how many empty polls of this watch have followed an unasked CQE
 * @backoff_fetches: the POLLs that must still be rung before a watch may start
 * @penalty: the length of the last back-off in POLLs, halved since for unasked CQEs
 * @fetch: the number of the last POLL. pvrdma_watch_forget() advances it too, so that the result of
 *   a POLL that is under way is then ignored.
 * @nfetching: the threads that have dropped the CQ's lock to ring POLL; counted even with no watch
 *   on
 * @answered_ns: the time of the first empty poll after the last POLL had brought a CQE; 0 until
 *   then
 * @empty_poll_ns: the time of the last empty poll; 0 if there has been none since the last POLL
 * @lanes: what is known of each lane, indexed by &enum pvrdma_lane_index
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

/* Called for each POLL of a CQ that is not being watched. */
static inline void pvrdma_watch_count_down_backoff(struct pvrdma_watch *watch)
{
	if (unlikely(watch->backoff_fetches))
		watch->backoff_fetches--;
}

/*
 * Ends a queue's run of late CQEs. Called for each CQE while the arrival is PVRDMA_ARRIVAL_UNASKED,
 * which shows that the CQE came unasked only if a watch is on.
 */
static inline void pvrdma_watch_clear_late(const struct pvrdma_watch *watch,
					   struct pvrdma_late_cqes *late)
{
	if (watch->is_on)
		late->count = 0;
}

#endif
