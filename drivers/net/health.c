// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The health check finds queues that have stalled although the device has reported no error, and
 * requests a recovery. It looks for completions whose interrupt never comes, and for a receive
 * queue that yields only malformed completions. The stack's watchdog is not enough: it detects only
 * a transmit queue that stays full, and a nearly idle guest never fills one.
 */

#include <linux/timer.h>

#include "compat/net.h"
#include "net/net.h"

/* A stall is measured in checks and not in time, so that a paused VM does not look stalled. */
#define PVRDMA_HEALTH_PERIOD (2 * HZ)
#define PVRDMA_HEALTH_MAX_UNSERVED_CHECKS 3

/* More completions than one packet can have, so that one bad packet never causes a recovery. */
#define PVRDMA_HEALTH_MAX_BAD_IN_A_ROW (PVRDMA_NIC_MAX_RX_BUFS + 2)

/*
 * A host may delay the interrupt for transmit completions. So transmit completions that are waiting
 * suggest a stall only if the queue has had no completion at all since it was started.
 */
static bool pvrdma_channel_tx_waits(const struct pvrdma_channel *channel)
{
	return channel->has_txq && !READ_ONCE(channel->txq.completed) &&
	       pvrdma_txq_has_work(&channel->txq);
}

/* This reads only memory, and so costs no VM exit. */
static void pvrdma_channel_check_interrupt(struct pvrdma_channel *channel)
{
	bool rx_waits = channel->has_rxq && pvrdma_rxq_has_work(&channel->rxq);
	u32 polls = READ_ONCE(channel->polls);

	/* A scheduled poll shows that the interrupt came, however long the poll waits for a CPU. */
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

static void pvrdma_eth_queue_health_check(struct pvrdma_eth *eth)
{
	queue_delayed_work(system_power_efficient_wq, &eth->health_work,
			   round_jiffies_relative(PVRDMA_HEALTH_PERIOD));
}

void pvrdma_eth_health_work(struct work_struct *work)
{
	struct pvrdma_eth *eth = container_of(work, struct pvrdma_eth, health_work.work);

	for (u32 i = 0; i < eth->channels->count; i++) {
		struct pvrdma_channel *channel = &eth->channels->channel[i];

		pvrdma_channel_check_interrupt(channel);
		/* A queue that yields only malformed completions receives nothing. */
		if (READ_ONCE(channel->rxq.bad_in_a_row) >= PVRDMA_HEALTH_MAX_BAD_IN_A_ROW)
			pvrdma_eth_report_rx_stall(eth, i);
	}
	pvrdma_eth_queue_health_check(eth);
}

void pvrdma_eth_start_health_checks(struct pvrdma_eth *eth)
{
	eth->health.started_at = jiffies;
	pvrdma_eth_queue_health_check(eth);
}

void pvrdma_eth_stop_health_checks(struct pvrdma_eth *eth)
{
	bool sent = false, received = false;

	cancel_delayed_work_sync(&eth->health_work);

	for (u32 i = 0; i < eth->channels->count; i++) {
		sent |= READ_ONCE(eth->channels->channel[i].txq.completed) > 0;
		received |= READ_ONCE(eth->channels->channel[i].rxq.completed) > 0;
	}
	eth->health.has_worked |= sent && received;
}

/*
 * Measures the progress of the current run, for pvrdma_health_record_recovery(). Returns the lowest
 * count of completed packets among the @failed queues or, if @failed is empty, the highest count
 * among all queues.
 */
u32 pvrdma_eth_progress(const struct pvrdma_eth *eth, const struct pvrdma_queue_set *failed)
{
	u32 fewest = U32_MAX, most = 0;

	for (u32 i = 0; i < eth->channels->count; i++) {
		u32 tx = READ_ONCE(eth->channels->channel[i].txq.completed);
		u32 rx = READ_ONCE(eth->channels->channel[i].rxq.completed);

		if (test_bit(i, &failed->tx))
			fewest = min(fewest, tx);
		if (test_bit(i, &failed->rx))
			fewest = min(fewest, rx);
		most = max3(most, tx, rx);
	}
	return min(fewest, most);
}
