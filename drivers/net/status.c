// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads what the device says of its queues: their counters, and why one has stopped. */

#include "compat/net.h"
#include "net/nic.h"

/* Returns one counter as the last GET_STATS wrote it, or 0 if the queue is not in use. */
static u64 pvrdma_nic_read_stat(struct pvrdma_nic *nic, u32 queue, size_t stat)
{
	const size_t first_rx = PVRDMA_NIC_RX_STAT(LROPktsRxOK);
	const __le64 *tx = (const __le64 *)&pvrdma_nic_tx_desc(nic, queue)->stats;
	const __le64 *rx = (const __le64 *)&pvrdma_nic_rx_desc(nic, queue)->stats;

	if (stat < first_rx)
		return queue < nic->ntxqs ? le64_to_cpu(tx[stat]) : 0;
	return queue < nic->nrxqs ? le64_to_cpu(rx[stat - first_rx]) : 0;
}

void pvrdma_nic_start_stats(struct pvrdma_nic *nic)
{
	pvrdma_nic_query_shared(nic, VMXNET3_CMD_GET_STATS);

	for (u32 queue = 0; queue < max(nic->ntxqs, nic->nrxqs); queue++) {
		for (size_t stat = 0; stat < PVRDMA_NIC_STATS; stat++)
			nic->stats_seen[queue][stat] = pvrdma_nic_read_stat(nic, queue, stat);
	}
}

void pvrdma_nic_update_stats(struct pvrdma_nic *nic)
{
	pvrdma_nic_query_shared(nic, VMXNET3_CMD_GET_STATS);

	for (u32 queue = 0; queue < max(nic->ntxqs, nic->nrxqs); queue++) {
		u64 *seen = nic->stats_seen[queue];

		for (size_t stat = 0; stat < PVRDMA_NIC_STATS; stat++) {
			u64 now = pvrdma_nic_read_stat(nic, queue, stat);

			if (now > seen[stat])
				nic->stats_total[queue][stat] += now - seen[stat];
			seen[stat] = now;
		}
	}
}

void pvrdma_nic_get_stats(struct pvrdma_nic *nic, u64 totals[PVRDMA_NIC_STATS])
{
	unsigned long flags;

	memset(totals, 0, PVRDMA_NIC_STATS * sizeof(*totals));

	spin_lock_irqsave(&nic->lock, flags);
	if (nic->active)
		pvrdma_nic_update_stats(nic);
	for (u32 queue = 0; queue < PVRDMA_NIC_MAX_QUEUES; queue++) {
		for (size_t stat = 0; stat < PVRDMA_NIC_STATS; stat++)
			totals[stat] += nic->stats_total[queue][stat];
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}

void pvrdma_nic_get_queue_stats(struct pvrdma_nic *nic, u32 queue, u64 totals[PVRDMA_NIC_STATS])
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	memcpy(totals, nic->stats_total[queue], sizeof(nic->stats_total[queue]));
	spin_unlock_irqrestore(&nic->lock, flags);
}

static const char *pvrdma_nic_queue_error_name(u32 error)
{
	switch (error) {
	case VMXNET3_ERR_NOEOP:
		return "packet without an end";
	case VMXNET3_ERR_TXD_REUSE:
		return "descriptor reused";
	case VMXNET3_ERR_BIG_PKT:
		return "too many descriptors";
	case VMXNET3_ERR_DESC_NOT_SPT:
		return "unknown descriptor type";
	case VMXNET3_ERR_SMALL_BUF:
		return "buffer too small";
	case VMXNET3_ERR_STRESS:
		return "host stress option";
	case VMXNET3_ERR_SWITCH:
		return "host mode switch failed";
	case VMXNET3_ERR_TXD_INVALID:
		return "malformed descriptor";
	default:
		return "unknown error";
	}
}

static bool pvrdma_nic_report_stop(struct pvrdma_nic *nic, const char *direction, u32 queue,
				   const struct Vmxnet3_QueueStatus *status)
{
	u32 error = le32_to_cpu(READ_ONCE(status->error));

	if (!READ_ONCE(status->stopped))
		return false;

	dev_err_ratelimited(&nic->pdev->dev, "%s queue %u stopped: %s (%#x)\n", direction, queue,
			    pvrdma_nic_queue_error_name(error), error);
	return true;
}

void pvrdma_nic_find_stopped_queues(struct pvrdma_nic *nic, struct pvrdma_queue_set *stopped)
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	pvrdma_nic_query_shared(nic, VMXNET3_CMD_GET_QUEUE_STATUS);
	for (u32 i = 0; i < nic->ntxqs; i++) {
		if (pvrdma_nic_report_stop(nic, "TX", i, &pvrdma_nic_tx_desc(nic, i)->status))
			set_bit(i, &stopped->tx);
	}
	for (u32 i = 0; i < nic->nrxqs; i++) {
		if (pvrdma_nic_report_stop(nic, "RX", i, &pvrdma_nic_rx_desc(nic, i)->status))
			set_bit(i, &stopped->rx);
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}
