// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Finds queues whose interrupt does not come, and judges whether a restart has helped. The stack's
 * watchdog sees only a transmit queue that is full, which on an idle guest none ever is.
 */

#include <linux/timer.h>

#include "compat/net.h"
#include "net/net.h"

/* Counting checks, and not time, keeps a VM that was paused from looking stalled. */
#define PVRDMA_HEALTH_PERIOD (2 * HZ)
#define PVRDMA_HEALTH_MAX_UNSERVED_CHECKS 3

/* A host may be slow to announce transmit completions, so they count only if none has come yet. */
static bool pvrdma_channel_tx_waits(const struct pvrdma_channel *channel)
{
	return !READ_ONCE(channel->txq.has_completed) && pvrdma_txq_has_work(&channel->txq);
}

/* This reads only memory, and so costs no VM exit. */
static void pvrdma_channel_check_health(struct pvrdma_channel *channel)
{
	bool rx_waits = pvrdma_rxq_has_work(&channel->rxq);
	u32 polls = READ_ONCE(channel->polls);

	/* A poll that is scheduled has had its interrupt, however long it waits for a CPU. */
	if (polls != channel->polls_seen || test_bit(NAPI_STATE_SCHED, &channel->napi.state) ||
	    !(rx_waits || pvrdma_channel_tx_waits(channel))) {
		channel->polls_seen = polls;
		channel->unserved_checks = 0;
		return;
	}

	if (++channel->unserved_checks < PVRDMA_HEALTH_MAX_UNSERVED_CHECKS)
		return;

	if (rx_waits)
		pvrdma_eth_report_rx_stall(channel->eth, channel->rxq.index);
	else
		pvrdma_eth_report_tx_stall(channel->eth, channel->txq.index);
}

void pvrdma_eth_health_work(struct work_struct *work)
{
	struct pvrdma_eth *eth = container_of(work, struct pvrdma_eth, health_work.work);

	for (u32 i = 0; i < eth->channels->count; i++)
		pvrdma_channel_check_health(&eth->channels->channel[i]);
	pvrdma_eth_start_health_checks(eth);
}

void pvrdma_eth_start_health_checks(struct pvrdma_eth *eth)
{
	queue_delayed_work(system_power_efficient_wq, &eth->health_work,
			   round_jiffies_relative(PVRDMA_HEALTH_PERIOD));
}

void pvrdma_eth_stop_health_checks(struct pvrdma_eth *eth)
{
	cancel_delayed_work_sync(&eth->health_work);
}

/* Whether, since the last start, each queue that has now failed did some work, and any did. */
bool pvrdma_eth_made_progress(const struct pvrdma_eth *eth, const struct pvrdma_queue_set *failed)
{
	bool any = false;

	for (u32 i = 0; i < eth->channels->count; i++) {
		bool tx = READ_ONCE(eth->channels->channel[i].txq.has_completed);
		bool rx = READ_ONCE(eth->channels->channel[i].rxq.has_completed);

		if ((!tx && test_bit(i, &failed->tx)) || (!rx && test_bit(i, &failed->rx)))
			return false;
		any |= tx || rx;
	}
	return any;
}
