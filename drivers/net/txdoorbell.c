// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Decides when a transmit queue rings its doorbell, which is a VM exit. */

#include <linux/percpu.h>
#include <linux/sched.h>

#include "compat/net.h"
#include "net/tx.h"

/* Holds doorbells back during one poll, which stays on its CPU. Only the owner uses the rest. */
struct pvrdma_tx_plug {
	struct task_struct *owner;
	const struct pvrdma_nic *nic;
	unsigned long waiting; /* a bit for each transmit queue whose doorbell waits */
};

static DEFINE_PER_CPU(struct pvrdma_tx_plug, pvrdma_tx_plugs);

/* The host clears the count whenever it likes, so the doorbell is decided on our own sum. */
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

	/* Netpoll sends with interrupts off, and may be in a hard interrupt on top of the owner. */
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

/**
 * pvrdma_tx_plug() - hold back the doorbells for what the stack sends during the caller's poll
 * @nic: whose transmit queues this applies to; the stack may pick any of them
 *
 * The stack sends ACKs, the data that ACKs release and forwarded packets one by one, with no
 * xmit_more. Their descriptors still turn valid at once, and only the doorbells wait for
 * pvrdma_tx_unplug().
 */
void pvrdma_tx_plug(const struct pvrdma_nic *nic)
{
	/* With PREEMPT_RT this poll may have preempted another, and then holds nothing back. */
	if (!this_cpu_cmpxchg(pvrdma_tx_plugs.owner, NULL, current))
		this_cpu_write(pvrdma_tx_plugs.nic, nic);
}

/* Returns a bit for each queue that the caller must now pass to pvrdma_txq_lock_and_end_batch(). */
unsigned long pvrdma_tx_unplug(void)
{
	unsigned long waiting;

	if (this_cpu_read(pvrdma_tx_plugs.owner) != current)
		return 0;

	waiting = this_cpu_xchg(pvrdma_tx_plugs.waiting, 0);
	this_cpu_write(pvrdma_tx_plugs.owner, NULL);
	return waiting;
}
