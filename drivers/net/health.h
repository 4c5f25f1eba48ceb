/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Decides when restarts have stopped helping, so that vmxnet3 should have the function. */
#ifndef PVRDMA_NET_HEALTH_H
#define PVRDMA_NET_HEALTH_H

#include <linux/jiffies.h>

#define PVRDMA_HEALTH_MAX_FUTILE_RECOVERIES 3

/* A few packets between failures that come quickly are no use to anyone. */
#define PVRDMA_HEALTH_LONG_RUN (30 * HZ)
#define PVRDMA_HEALTH_SHORT_RUN_PACKETS 64

/* A hand-over costs the netdev its addresses, so one that has worked outwaits a host's stall. */
#define PVRDMA_HEALTH_GRACE_TIME (60 * HZ)

/* Kept from when the netdev is opened. Times are in jiffies. */
struct pvrdma_health {
	bool has_worked; /* it has both sent and received */
	unsigned long started_at;
	unsigned long futile_since;
	u32 futile_recoveries; /* in a row */
};

/**
 * pvrdma_health_record_recovery() - judge the run that a recovery ends
 * @health: the record
 * @completed: the fewest packets that a failed queue has completed in that run
 * @now: jiffies
 *
 * Return: whether to give up. The count then starts afresh.
 */
static inline bool pvrdma_health_record_recovery(struct pvrdma_health *health, u32 completed,
						 unsigned long now)
{
	bool long_run = time_after_eq(now, health->started_at + PVRDMA_HEALTH_LONG_RUN);

	if (completed >= (long_run ? 1 : PVRDMA_HEALTH_SHORT_RUN_PACKETS)) {
		health->futile_recoveries = 0;
		return false;
	}

	if (!health->futile_recoveries++)
		health->futile_since = now;
	if (health->futile_recoveries < PVRDMA_HEALTH_MAX_FUTILE_RECOVERIES)
		return false;
	if (health->has_worked && time_before(now, health->futile_since + PVRDMA_HEALTH_GRACE_TIME))
		return false;

	health->futile_recoveries = 0;
	return true;
}

#endif
