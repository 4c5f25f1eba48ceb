/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What send and receive queues have in common when they are deeper than the device's ring. */
#ifndef PVRDMA_DEPTH_H
#define PVRDMA_DEPTH_H

#include <stdbool.h>
#include <stdint.h>

#define PVRDMA_MAX_DEPTH 32768

/*
 * A refill waits until 1/PVRDMA_REFILL_DIVISOR of the device's ring is free, so that many WRs share
 * its doorbell.
 */
#define PVRDMA_REFILL_DIVISOR 16

/* Whether the provider can create a queue of @max_wr WRs, with a backlog if need be. */
static inline bool pvrdma_depth_is_served(uint32_t max_wr, uint32_t device_max_wr, bool may_be_deep)
{
	return max_wr <= device_max_wr ||
	       (may_be_deep && device_max_wr && max_wr <= PVRDMA_MAX_DEPTH);
}

#endif
