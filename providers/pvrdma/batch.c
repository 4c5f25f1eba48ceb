// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The batching policy of one queue. docs/provider.md gives the rules in words. */

#include <config.h>
#include <ccan/minmax.h>

#include "batch.h"

void pvrdma_batch_init(struct pvrdma_batch *batch, uint32_t nslots, bool enabled)
{
	/* With half of the ring, the device can work on one batch while the next one fills. */
	*batch = (struct pvrdma_batch){
		.limit = enabled ? min_t(uint32_t, nslots / 2, PVRDMA_BATCH_MAX_WRS) : 0,
	};
}

/* Ask first, once for each post: true if it must ring whatever the time is. */
bool pvrdma_batch_bypass(struct pvrdma_batch *batch)
{
	if (!batch->hold)
		return batch->limit <= 1;
	batch->hold--;
	return true;
}

static bool pvrdma_batch_in_burst(struct pvrdma_batch *batch, const struct pvrdma_post *post)
{
	if (post->polls != batch->polls ||
	    post->now_ns - batch->last_post_ns > PVRDMA_BATCH_QUIET_NS) {
		batch->follows_stream = batch->nposts == PVRDMA_BATCH_STREAM_POSTS;
		batch->nposts = 0;
	}
	batch->polls = post->polls;
	batch->last_post_ns = post->now_ns;

	if (batch->nposts < PVRDMA_BATCH_STREAM_POSTS)
		batch->nposts++;
	return batch->nposts > (batch->follows_stream ? 1 : PVRDMA_BATCH_LEAD_POSTS);
}

static void pvrdma_batch_count_saving(struct pvrdma_batch *batch)
{
	if (++batch->saved == PVRDMA_BATCH_PARDON) {
		batch->saved = 0;
		batch->penalty /= 2;
	}
}

bool pvrdma_batch_may_wait(struct pvrdma_batch *batch, const struct pvrdma_post *post)
{
	if (!pvrdma_batch_in_burst(batch, post) || post->nwrs >= PVRDMA_BATCH_CHAIN_WRS ||
	    post->nwaiting + post->nwrs >= batch->limit)
		return false;

	if (!post->nwaiting) {
		batch->opened_ns = post->now_ns;
		return true;
	}
	pvrdma_batch_count_saving(batch);
	return post->now_ns - batch->opened_ns < PVRDMA_BATCH_MAX_AGE_NS;
}

/* Time spent in the provider, as on a doorbell, is no pause of the application's. */
void pvrdma_batch_resume(struct pvrdma_batch *batch, uint64_t now_ns)
{
	batch->last_post_ns = now_ns;
}

/* The backstop had to ring: somebody may have been waiting for the batch. */
void pvrdma_batch_missed(struct pvrdma_batch *batch)
{
	uint32_t grown = batch->penalty * PVRDMA_BATCH_PENALTY_GROWTH;

	batch->penalty = max_t(uint32_t, grown, PVRDMA_BATCH_MIN_PENALTY);
	batch->penalty = min_t(uint32_t, batch->penalty, PVRDMA_BATCH_MAX_PENALTY);
	batch->hold = batch->penalty;
	batch->saved = 0;
}
