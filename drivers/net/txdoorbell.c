// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Decides when a transmit queue rings its doorbell, which costs a VM exit.
 *
 * A packet's descriptors become valid at once, and only the doorbell ever waits. Three things save
 * doorbells:
 *
 * - The batch. Packets that the stack sends with xmit_more share one doorbell, which is rung when
 *   the batch ends.
 * - The host's threshold. The driver counts in txNumDeferred the frames that have had no doorbell.
 *   A host that is polling the ring raises txThreshold, and needs no doorbell while the count is
 *   below it.
 * - The plug. While a NAPI poll delivers packets, the stack sends ACKs, the data that incoming ACKs
 *   release, and forwarded packets. It sends them one by one, without xmit_more. So the poll plugs
 *   its CPU, and the batches of those packets end only when the poll does.
 */

#include <linux/percpu.h>
#include <linux/sched.h>

#include "compat/net.h"
#include "net/tx.h"

/**
 * struct pvrdma_tx_plug - the doorbells that wait for the end of the NAPI poll on this CPU
 * @owner: the task that is running the poll, or NULL if there is no plug
 * @nic: the device whose transmit queues are plugged
 * @waiting: a bit for each transmit queue whose batch has yet to be ended
 *
 * A poll stays on its CPU and only @owner uses @nic and @waiting, so no lock is needed.
 */
struct pvrdma_tx_plug {
	struct task_struct *owner;
	const struct pvrdma_nic *nic;
	unsigned long waiting;
};

static DEFINE_PER_CPU(struct pvrdma_tx_plug, pvrdma_tx_plugs);

/*
 * Counts a packet's frames in txNumDeferred. The host may clear that field at any time, so
 * txq->deferred keeps its highest value in this batch, and the doorbell is decided on that.
 */
void pvrdma_txq_add_to_batch(struct pvrdma_txq *txq, u32 wire_packets)
{
	struct Vmxnet3_TxQueueCtrl *ctrl = &pvrdma_nic_tx_desc(txq->nic, txq->index)->ctrl;
	u32 deferred = le32_to_cpu(READ_ONCE(ctrl->txNumDeferred)) + wire_packets;

	WRITE_ONCE(ctrl->txNumDeferred, cpu_to_le32(deferred));
	txq->deferred = max(txq->deferred, deferred);
}

/* Below its threshold the host finds packets by polling, and needs no doorbell. */
static bool pvrdma_txq_reached_threshold(struct pvrdma_txq *txq)
{
	const struct Vmxnet3_TxQueueCtrl *ctrl = &pvrdma_nic_tx_desc(txq->nic, txq->index)->ctrl;

	/*
	 * A host that stops polling lowers the threshold, and then looks at the ring once more.
	 * Either it sees the descriptors that we have made valid, or we see the new threshold.
	 */
	virt_mb();
	return txq->deferred >= le32_to_cpu(READ_ONCE(ctrl->txThreshold));
}

void pvrdma_txq_end_batch(struct pvrdma_txq *txq)
{
	if (!txq->deferred)
		return;

	/* A stopped queue will send nothing more that could reach the threshold. */
	if (netif_xmit_stopped(txq->stack_queue) || pvrdma_txq_reached_threshold(txq)) {
		WRITE_ONCE(pvrdma_nic_tx_desc(txq->nic, txq->index)->ctrl.txNumDeferred, 0);
		pvrdma_nic_write_pt(txq->nic, VMXNET3_REG_TXPROD, txq->index, txq->ring.next);
		pvrdma_eth_count(txq->xmit_counters, PVRDMA_TX_DOORBELLS, 1);
	}
	txq->deferred = 0;
}

void pvrdma_txq_end_batch_unless_plugged(struct pvrdma_txq *txq)
{
	struct pvrdma_tx_plug *plug = this_cpu_ptr(&pvrdma_tx_plugs);

	static_assert(BITS_PER_TYPE(plug->waiting) >= PVRDMA_NIC_MAX_QUEUES);

	/*
	 * Netpoll, which sends with interrupts disabled, must not wait for the poll. It may be in a
	 * hard interrupt that has interrupted the owner, so comparing tasks is not enough.
	 */
	if (READ_ONCE(plug->owner) == current && plug->nic == txq->nic && !irqs_disabled())
		plug->waiting |= BIT(txq->index);
	else
		pvrdma_txq_end_batch(txq);
}

void pvrdma_txq_lock_and_end_batch(struct pvrdma_txq *txq)
{
	__netif_tx_lock(txq->stack_queue, smp_processor_id());
	pvrdma_txq_end_batch(txq);
	__netif_tx_unlock(txq->stack_queue);
}

void pvrdma_tx_plug(const struct pvrdma_nic *nic)
{
	/* With PREEMPT_RT this poll may have preempted the plug's owner, and then gets no plug. */
	if (!this_cpu_cmpxchg(pvrdma_tx_plugs.owner, NULL, current))
		this_cpu_write(pvrdma_tx_plugs.nic, nic);
}

unsigned long pvrdma_tx_unplug(void)
{
	unsigned long waiting;

	if (this_cpu_read(pvrdma_tx_plugs.owner) != current)
		return 0;

	waiting = this_cpu_xchg(pvrdma_tx_plugs.waiting, 0);
	this_cpu_write(pvrdma_tx_plugs.owner, NULL);
	return waiting;
}
