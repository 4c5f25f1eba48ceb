/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Decides whether a post may leave its doorbell waiting for later posts.
 *
 * A burst is a run of posts to one queue with no long pause, no long chain of WRs and, for sends,
 * no poll of the QP's CQs. The first posts of a burst ring at once, so that a lone message is never
 * delayed. The later ones form batches, and the post that finds its batch full or too old rings for
 * all of it.
 *
 * The last batch of a burst has no such post. Usually the application's next short poll or arm
 * rings for it, and otherwise the driver's timer does; doorbell.c has the whole list. When the
 * timer has had to ring, the user context backs off, and its posts ring at once for a while.
 *
 * This policy only counts. It takes no lock, reads no clock and rings no doorbell.
 */
#ifndef PVRDMA_BATCH_H
#define PVRDMA_BATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "clock.h"

/* The most WRs that share one doorbell, unless the application chains more in one post. */
#define PVRDMA_BATCH_MAX_WRS 128
/* A post of this many WRs rings at once, since the application is doing its own batching. */
#define PVRDMA_BATCH_CHAIN_WRS 32
/*
 * This many posts at the start of a burst ring at once. A write of data followed by a send that
 * announces it is too common to delay.
 */
#define PVRDMA_BATCH_LEAD_POSTS 2
/* A burst of this many posts is a stream. In the burst after it, only one post rings at once. */
#define PVRDMA_BATCH_STREAM_POSTS 16
/* A longer pause between two posts ends a burst. */
#define PVRDMA_BATCH_QUIET_NS (20 * PVRDMA_NS_PER_US)
/* A post that finds its batch this old rings for it, which bounds the delay in a slow stream. */
#define PVRDMA_BATCH_MAX_AGE_NS (200 * PVRDMA_NS_PER_US)

/*
 * A miss is a batch that the driver's timer had to ring for, so the application may have been kept
 * waiting. The penalty is the number of posts that ring at once after a miss. Each miss multiplies
 * it by PVRDMA_BATCH_PENALTY_GROWTH, within these limits.
 */
#define PVRDMA_BATCH_MIN_PENALTY 16
#define PVRDMA_BATCH_MAX_PENALTY 65536
#define PVRDMA_BATCH_PENALTY_GROWTH 8
/* The penalty halves whenever a queue has saved this many doorbells: about the cost of a miss. */
#define PVRDMA_BATCH_SAVED_PER_HALVING 256
/*
 * An application that was waiting for its batch posts again soon after the timer has rung. If a
 * stream goes on only after this long, its thread was more probably preempted, and backing off
 * would only slow it further.
 */
#define PVRDMA_BATCH_PREEMPTED_NS (2000 * PVRDMA_NS_PER_US)

/**
 * struct pvrdma_backoff - how long a user context does without batching after a miss
 * @nposts_left: the posts that must still ring at once; 0 when the context is not backing off
 * @penalty: the length of the last back-off in posts, halved since for the doorbells saved
 * @nmisses: the driver's count of misses, when a post last handled one
 *
 * All queues of the user context share this with no lock. If two threads race and an update is
 * lost, the back-off is only a little longer or shorter.
 */
struct pvrdma_backoff {
	atomic_uint nposts_left;
	atomic_uint penalty;
	atomic_uint nmisses;
};

/**
 * struct pvrdma_batch - the state of one queue's burst and batch, guarded by the queue's lock
 * @limit: a batch is rung when it has this many WRs; at most 1 on a queue that never batches
 * @polls: how often the QP's CQs had been polled at the time of the last post
 * @nposts_since_poll: the posts since @polls last changed
 * @nuntimed: how many of the first posts after that poll ring without reading the clock
 * @nbacked_off: posts that have rung at once because of a back-off, and have not yet been
 *   subtracted from &pvrdma_backoff.nposts_left
 * @saved: the doorbells saved since the queue last halved the penalty
 * @has_halved_penalty: the queue has halved the penalty since it last handled a miss
 * @nposts: the posts in this burst, counted up to PVRDMA_BATCH_STREAM_POSTS
 * @follows_stream: the burst before this one was a stream
 * @last_post_ns: the time of the burst's last post; 0 once a poll or a long chain has ended it
 * @opened_ns: the time of the batch's first post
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

/**
 * struct pvrdma_post - a post, as pvrdma_batch_may_wait() sees it
 * @nwrs: the WRs in this post
 * @nwaiting: the WRs of earlier posts whose doorbell is still waiting
 * @now_ns: the time; needed only if pvrdma_batch_is_in_burst()
 */
struct pvrdma_post {
	uint32_t nwrs;
	uint32_t nwaiting;
	uint64_t now_ns;
};

void pvrdma_backoff_extend(struct pvrdma_backoff *backoff);

void pvrdma_batch_init(struct pvrdma_batch *batch, uint32_t nslots, bool enabled);
void pvrdma_batch_handle_miss(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff,
			      uint32_t nmisses, uint64_t now_ns);
/*
 * Each post calls these three in order. It must ring, and need ask no further, if one of the first
 * two returns true or the third returns false.
 */
bool pvrdma_batch_is_untimed(struct pvrdma_batch *batch, uint32_t nwrs, uint32_t polls);
bool pvrdma_batch_backs_off(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff);
bool pvrdma_batch_may_wait(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff,
			   const struct pvrdma_post *post);
void pvrdma_batch_resume(struct pvrdma_batch *batch, uint64_t now_ns);

/* @nmisses is the driver's present count of misses. */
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
