/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Lets the handlers of one batch of completions share their doorbells. */
#ifndef PVRDMA_RDMA_ULP_BATCH_H
#define PVRDMA_RDMA_ULP_BATCH_H

#include <linux/cpumask.h>
#include <linux/workqueue.h>

struct pvrdma_adapter;
struct pvrdma_batch;
struct pvrdma_work_ring;

/**
 * struct pvrdma_batches - an adapter's batches
 * @by_cpu: a CPU has at most one open
 * @wq: runs their backstops
 * @with_receives: the CPUs on which a receive doorbell waits. Each batch's lock guards its bit.
 */
struct pvrdma_batches {
	struct pvrdma_batch __percpu *by_cpu;
	struct workqueue_struct *wq;
	struct cpumask with_receives;
};

int pvrdma_batches_alloc(struct pvrdma_adapter *adapter);
void pvrdma_batches_free(struct pvrdma_adapter *adapter);

/*
 * Between these two, the doorbells of the current task's posts wait. A task that may sleep or
 * move to another CPU meanwhile must be a worker of a per-CPU WQ_HIGHPRI workqueue.
 */
void pvrdma_batch_open(struct pvrdma_adapter *adapter, bool may_sleep);
void pvrdma_batch_close(struct pvrdma_adapter *adapter);

/* Under the ring's lock. Returns false if the caller must ring the doorbell itself. */
bool pvrdma_batch_add(const struct pvrdma_work_ring *ring);

/* Once these have returned, the doorbells that were waiting on any CPU have been rung. */
void pvrdma_batches_ring_receives(struct pvrdma_adapter *adapter);
void pvrdma_batches_ring_all(struct pvrdma_adapter *adapter);

#endif
