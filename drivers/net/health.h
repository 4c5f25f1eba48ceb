/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Decides when restarts have stopped helping, so that function 0 should be handed over to vmxnet3.
 *
 * A recovery is a restart that follows a fault, and a run is the time from a start to the next
 * recovery. A recovery is futile if the run that it ends made no progress. Several futile
 * recoveries in a row lead to a hand-over.
 */
#ifndef PVRDMA_NET_HEALTH_H
#define PVRDMA_NET_HEALTH_H

#include <linux/jiffies.h>

#define PVRDMA_HEALTH_MAX_FUTILE_RECOVERIES 3

/*
 * A run has made progress if the failed queue completed PVRDMA_HEALTH_SHORT_RUN_PACKETS packets.
 * One packet is enough after a run of PVRDMA_HEALTH_LONG_RUN, since the guest may be nearly idle. A
 * function that fails quickly, after a few packets each time, is not usable.
 */
#define PVRDMA_HEALTH_LONG_RUN (30 * HZ)
#define PVRDMA_HEALTH_SHORT_RUN_PACKETS 64

/*
 * A hand-over destroys the netdev, and its addresses with it. So if the netdev has worked before,
 * the futile recoveries must also span this time, which lets a temporary stall of the host pass.
 */
#define PVRDMA_HEALTH_GRACE_TIME (60 * HZ)

/**
 * struct pvrdma_health - how well the function has run since its netdev was opened
 * @has_worked: some run has both sent and received packets
 * @started_at: when the current run began, in jiffies
 * @futile_since: when the first of @futile_recoveries took place, in jiffies
 * @futile_recoveries: the number of consecutive futile recoveries
 *
 * Every field is guarded by the RTNL.
 */
struct pvrdma_health {
	bool has_worked;
	unsigned long started_at;
	unsigned long futile_since;
	u32 futile_recoveries;
};

/**
 * pvrdma_health_record_recovery() - count a recovery, and decide whether to hand over
 * @health: the netdev's history
 * @completed: the packets completed in the run that has just ended, from pvrdma_eth_progress()
 * @now: the time, in jiffies
 *
 * Return: true if the caller should request a hand-over. The count of futile recoveries then starts
 *   again from 0, because this driver stays bound on a system that has no vmxnet3.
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
