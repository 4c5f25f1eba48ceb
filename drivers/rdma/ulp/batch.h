/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Lets the posts of successive completion handlers share their doorbells. batch.c explains how. */
#ifndef PVRDMA_RDMA_ULP_BATCH_H
#define PVRDMA_RDMA_ULP_BATCH_H

#include <linux/cpumask.h>
#include <linux/workqueue.h>

struct pvrdma_adapter;
struct pvrdma_batch;
struct pvrdma_work_ring;

/**
 * struct pvrdma_batches - an adapter's batches
 * @by_cpu: the batch of each CPU, which is either open or closed
 * @wq: runs the work that closes a batch when a handler sleeps
 * @with_receives: the CPUs on which a receive doorbell is waiting. A CPU's bit is written under the
 *	lock of that CPU's batch, and read without a lock.
 */
struct pvrdma_batches {
	struct pvrdma_batch __percpu *by_cpu;
	struct workqueue_struct *wq;
	struct cpumask with_receives;
};

/**
 * pvrdma_batches_alloc() - give each CPU a batch, which starts closed
 * @adapter: the adapter
 *
 * Context: May sleep.
 * Return: 0 or -ENOMEM.
 */
int pvrdma_batches_alloc(struct pvrdma_adapter *adapter);

/**
 * pvrdma_batches_free() - free an adapter's batches
 * @adapter: the adapter, which must have no kernel CQs or QPs left
 *
 * Context: May sleep.
 */
void pvrdma_batches_free(struct pvrdma_adapter *adapter);

/**
 * pvrdma_batch_open() - let the doorbells of the current task's posts on this CPU wait
 * @adapter: the adapter
 * @may_sleep: whether the task may sleep or move to another CPU before it closes the batch. If so,
 *	the task must be a worker of a per-CPU WQ_HIGHPRI workqueue.
 *
 * Context: Any context.
 */
void pvrdma_batch_open(struct pvrdma_adapter *adapter, bool may_sleep);

/**
 * pvrdma_batch_close() - ring the doorbells that wait on this CPU, and let no more wait
 * @adapter: the adapter
 *
 * This function closes this CPU's batch whichever task opened it, and does nothing if it is closed.
 *
 * Context: Any context.
 */
void pvrdma_batch_close(struct pvrdma_adapter *adapter);

/**
 * pvrdma_batch_add() - leave a ring's doorbell waiting, if the current task has a batch open
 * @ring: a ring whose new tail has just been published
 *
 * Context: The caller holds the lock of the work queue or pool that @ring belongs to.
 * Return: true if the batch will ring the doorbell, or false if the caller must.
 */
bool pvrdma_batch_add(const struct pvrdma_work_ring *ring);

/**
 * pvrdma_batches_ring_receives() - ring the receive doorbells that are waiting on any CPU
 * @adapter: the adapter
 *
 * The batches stay open. The doorbells have been written by the time this function returns.
 *
 * Context: Any context.
 */
void pvrdma_batches_ring_receives(struct pvrdma_adapter *adapter);

/**
 * pvrdma_batches_ring_all() - ring the doorbells that are waiting on any CPU, and close every batch
 * @adapter: the adapter
 *
 * The doorbells have been written by the time this function returns. Call it before a command that
 * changes or destroys a kernel queue.
 *
 * Context: Any context. Takes the lock of each open batch in turn.
 */
void pvrdma_batches_ring_all(struct pvrdma_adapter *adapter);

#endif
