// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The batching policy, which batch.h explains. */

#include "compat/helpers.h"

#include "batch.h"

/* Raises the penalty, and starts a back-off of that many posts. */
void pvrdma_backoff_extend(struct pvrdma_backoff *backoff)
{
	uint32_t penalty = atomic_load(&backoff->penalty) * PVRDMA_BATCH_PENALTY_GROWTH;

	penalty = clamp_t(uint32_t, penalty, PVRDMA_BATCH_MIN_PENALTY, PVRDMA_BATCH_MAX_PENALTY);
	atomic_store(&backoff->penalty, penalty);
	atomic_store(&backoff->nposts_left, penalty);
}

void pvrdma_batch_init(struct pvrdma_batch *batch, uint32_t nslots, bool enabled)
{
	uint32_t limit = min_t(uint32_t, nslots, PVRDMA_BATCH_MAX_WRS);

	*batch = (struct pvrdma_batch){
		.limit = enabled ? limit : 0,
		/* A new queue may be about to stream, so its first posts do read the clock. */
		.nposts_since_poll = PVRDMA_BATCH_LEAD_POSTS + 1,
	};
}

/*
 * Returns true for a post that rings at once and starts no burst, and so need not read the clock.
 * That is a long chain of WRs, or a post of a ping-pong: one of the first PVRDMA_BATCH_LEAD_POSTS
 * after a poll, on a queue that had no more than that many posts before the poll.
 */
bool pvrdma_batch_is_untimed(struct pvrdma_batch *batch, uint32_t nwrs, uint32_t polls)
{
	if (polls != batch->polls) {
		bool was_short = batch->nposts_since_poll <= PVRDMA_BATCH_LEAD_POSTS;

		batch->nuntimed = was_short ? PVRDMA_BATCH_LEAD_POSTS : 0;
		batch->polls = polls;
		batch->nposts_since_poll = 0;
		batch->last_post_ns = 0;
	}
	if (++batch->nposts_since_poll <= batch->nuntimed)
		return true;
	if (nwrs < PVRDMA_BATCH_CHAIN_WRS)
		return false;
	batch->last_post_ns = 0;
	return true;
}

/*
 * Backs off after the driver's count of misses has changed, unless the miss came from the
 * preemption of a stream that was saving doorbells. However far the count has risen, that is one
 * miss: batches that were abandoned together have delayed the application only once.
 */
void pvrdma_batch_handle_miss(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff,
			      uint32_t nmisses, uint64_t now_ns)
{
	bool was_preempted = pvrdma_batch_is_in_burst(batch) &&
			     now_ns - batch->last_post_ns >= PVRDMA_BATCH_PREEMPTED_NS;

	atomic_store(&backoff->nmisses, nmisses);
	if (!was_preempted || !batch->has_halved_penalty)
		pvrdma_backoff_extend(backoff);
	batch->has_halved_penalty = false;
}

/*
 * Returns true while the user context is backing off, and counts the post toward the end of that.
 */
bool pvrdma_batch_backs_off(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff)
{
	uint32_t nposts_left = atomic_load_explicit(&backoff->nposts_left, memory_order_relaxed);

	if (!nposts_left)
		return false;
	/* Subtract several posts at a time, so that threads seldom write the shared cache line. */
	if (++batch->nbacked_off >= min_t(uint32_t, nposts_left, PVRDMA_BATCH_MIN_PENALTY)) {
		atomic_store_explicit(&backoff->nposts_left,
				      nposts_left - min(nposts_left, batch->nbacked_off),
				      memory_order_relaxed);
		batch->nbacked_off = 0;
	}
	return true;
}

/* Adds the post to its burst. Returns false for the burst's first posts, which ring at once. */
static bool pvrdma_batch_is_past_lead(struct pvrdma_batch *batch, const struct pvrdma_post *post)
{
	if (!pvrdma_batch_is_in_burst(batch) ||
	    post->now_ns - batch->last_post_ns > PVRDMA_BATCH_QUIET_NS) {
		batch->follows_stream = batch->nposts == PVRDMA_BATCH_STREAM_POSTS;
		batch->nposts = 0;
	}
	batch->last_post_ns = post->now_ns;

	if (batch->nposts < PVRDMA_BATCH_STREAM_POSTS)
		batch->nposts++;
	return batch->nposts > (batch->follows_stream ? 1 : PVRDMA_BATCH_LEAD_POSTS);
}

static void pvrdma_batch_count_saving(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff)
{
	uint32_t penalty;

	if (++batch->saved < PVRDMA_BATCH_SAVED_PER_HALVING)
		return;
	batch->saved = 0;
	batch->has_halved_penalty = true;
	penalty = atomic_load(&backoff->penalty);
	if (penalty)
		atomic_store(&backoff->penalty, penalty / 2);
}

bool pvrdma_batch_may_wait(struct pvrdma_batch *batch, struct pvrdma_backoff *backoff,
			   const struct pvrdma_post *post)
{
	if (!pvrdma_batch_is_past_lead(batch, post) || post->nwaiting + post->nwrs >= batch->limit)
		return false;

	if (!post->nwaiting) {
		batch->opened_ns = post->now_ns;
		return true;
	}
	pvrdma_batch_count_saving(batch, backoff);
	return post->now_ns - batch->opened_ns < PVRDMA_BATCH_MAX_AGE_NS;
}

/*
 * Measures the next pause from @now_ns. Time that a post has spent in the provider, such as on a
 * doorbell, is not a pause of the application's and must not end the burst.
 */
void pvrdma_batch_resume(struct pvrdma_batch *batch, uint64_t now_ns)
{
	batch->last_post_ns = now_ns;
}
