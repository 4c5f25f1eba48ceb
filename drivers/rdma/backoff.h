/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The delay before the next attempt at something that has failed: 0.1 s, doubling to a minute. */
#ifndef PVRDMA_RDMA_BACKOFF_H
#define PVRDMA_RDMA_BACKOFF_H

#include <linux/jiffies.h>
#include <linux/minmax.h>

#define PVRDMA_BACKOFF_MIN_MS 100U
#define PVRDMA_BACKOFF_MAX_MS 60000U

/**
 * struct pvrdma_backoff - the state of one series of attempts
 * @last_ms: the last delay, in milliseconds, or 0 before the first
 */
struct pvrdma_backoff {
	unsigned int last_ms;
};

/* Doubles the delay, and returns it in jiffies. */
static inline unsigned long pvrdma_backoff_next(struct pvrdma_backoff *backoff)
{
	backoff->last_ms = clamp(2 * backoff->last_ms, PVRDMA_BACKOFF_MIN_MS,
				 PVRDMA_BACKOFF_MAX_MS);
	return msecs_to_jiffies(backoff->last_ms);
}

static inline bool pvrdma_backoff_is_longest(const struct pvrdma_backoff *backoff)
{
	return backoff->last_ms == PVRDMA_BACKOFF_MAX_MS;
}

static inline void pvrdma_backoff_halve(struct pvrdma_backoff *backoff, unsigned long ntimes)
{
	backoff->last_ms = ntimes < BITS_PER_TYPE(backoff->last_ms) ? backoff->last_ms >> ntimes :
								      0;
}

static inline void pvrdma_backoff_clear(struct pvrdma_backoff *backoff)
{
	backoff->last_ms = 0;
}

#endif
