/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Decides whether a post may wait for later ones. It only counts: no locks, clock or I/O. */
#ifndef PVRDMA_BATCH_H
#define PVRDMA_BATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "clock.h"

/* The most WRs behind one doorbell, unless the application chains more itself. */
#define PVRDMA_BATCH_MAX_WRS 128
/* A chain this long is a batch already: the application has chosen when to ring. */
#define PVRDMA_BATCH_CHAIN_WRS 32
/* The posts of a burst that ring at once. Data followed by a notice is too common to delay. */
#define PVRDMA_BATCH_LEAD_POSTS 2
/* A burst this long is a stream, so only the first post of the next one rings at once. */
#define PVRDMA_BATCH_STREAM_POSTS 16
/* A longer pause between two posts ends a burst. */
#define PVRDMA_BATCH_QUIET_NS (20 * PVRDMA_NS_PER_US)
/* A batch takes no more posts at this age, which bounds the delay in a slow stream. */
#define PVRDMA_BATCH_MAX_AGE_NS (200 * PVRDMA_NS_PER_US)

/*
 * A miss is a batch that the driver's timer had to ring for, so that somebody may have been
 * kept waiting. After one, this many posts ring at once. The penalty grows with each miss.
 */
#define PVRDMA_BATCH_MIN_PENALTY 16
#define PVRDMA_BATCH_MAX_PENALTY 65536
#define PVRDMA_BATCH_PENALTY_GROWTH 8
/* It halves whenever this many doorbells were saved, which is about what a miss costs. */
#define PVRDMA_BATCH_SAVED_PER_HALVING 256
/*
 * A program that waits for its batch goes on soon after the timer has rung. One that resumes a
 * stream this late has more likely lost its CPU, and ringing at once would only slow it further.
 */
#define PVRDMA_BATCH_PREEMPTED_NS (2000 * PVRDMA_NS_PER_US)

/* Shared by a context's queues, with no lock: a lost update only shifts the policy a little. */
struct pvrdma_backoff {
	atomic_uint nposts_left; /* posts that must yet ring at once */
	atomic_uint penalty;
	atomic_uint nmisses; /* the driver's count, when it was last read */
};

/**
 * struct pvrdma_batch - of one queue
 * @limit: the WRs of a batch; at most 1 on a queue that never batches
 * @polls: what the poll count of the queue's CQs was at the last post
 * @nposts_since_poll: since that count last changed
 * @nuntimed: how many of those ring with no look at the clock
 * @nbacked_off: posts that the backoff has held, and that are not yet taken off its count
 * @saved: doorbells, since the queue last halved the penalty
 * @has_halved_penalty: it has halved the penalty since it last saw a miss
 * @nposts: in this burst
 * @follows_stream: the burst before this one was a stream
 * @last_post_ns: 0 once the burst is over
 * @opened_ns: when the oldest waiting post was made
 */
struct pvrdma_batch {
	uint32_t limit;
	uint32_t polls;
	uint32_t nposts_since_poll;
	uint32_t nuntimed;
	uint32_t nbacked_off;
	uint32_t saved;
	bool has_halved_penalty;
	uint32_t nposts;
	bool follows_stream;
	uint64_t last_post_ns;
	uint64_t opened_ns;
};

struct pvrdma_post {
	uint32_t nwrs;
	uint32_t nwaiting; /* WRs of earlier posts */
	uint64_t now_ns; /* not needed if the burst is over */
};

void pvrdma_backoff_extend(struct pvrdma_backoff *backoff);

void pvrdma_batch_init(struct pvrdma_batch *batch, uint32_t nslots, bool enabled);
void pvrdma_batch_handle_miss(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff,
			      uint32_t nmisses, uint64_t now_ns);
/* Ask these in order for each post, until one says that it must ring. */
bool pvrdma_batch_is_untimed(struct pvrdma_batch *batch, uint32_t nwrs, uint32_t polls);
bool pvrdma_batch_backs_off(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff);
bool pvrdma_batch_may_wait(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff,
			   const struct pvrdma_post *post);
void pvrdma_batch_resume(struct pvrdma_batch *batch, uint64_t now_ns);

/* @nmisses is the driver's count. */
static inline bool pvrdma_backoff_has_new_miss(struct pvrdma_backoff *backoff, uint32_t nmisses)
{
	return nmisses != atomic_load_explicit(&backoff->nmisses, memory_order_relaxed);
}

static inline bool pvrdma_batch_is_enabled(const struct pvrdma_batch *batch)
{
	return batch->limit > 1;
}

static inline bool pvrdma_batch_is_in_burst(const struct pvrdma_batch *batch)
{
	return batch->last_post_ns;
}

#endif
