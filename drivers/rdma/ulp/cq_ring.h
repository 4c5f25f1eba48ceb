/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A kernel CQ's ring, and the QPs that feed it. */
#ifndef PVRDMA_RDMA_ULP_CQ_RING_H
#define PVRDMA_RDMA_ULP_CQ_RING_H

#include <linux/xarray.h>

#include "rdma/ulp/work_ring.h"

struct pvrdma_cq;
struct pvrdma_qp;

/**
 * struct pvrdma_ulp_cq - what a kernel CQ has that a user CQ has not
 * @outstanding: requests in flight, and one for each QP that feeds it from a pool. While
 *	there are none, the host can hold no completion.
 * @qps: the live QPs that feed it, by handle. Holding @lock keeps one that was found alive.
 * @is_event_due: a pass has rung ARM, and no event has come since: the device is still armed,
 *	or its event is on the way. Set under @lock; the event clears it without.
 * @lock: for polling
 * @ring: our end of the device's ring
 * @state: whether @ring is in use
 * @last_qp: the one of @qps that the last CQE named, or NULL
 * @needs_fetch: the host may still hold completions from before a pass's last ARM
 * @npolls_since_fetch: how many batches the current pass has polled since it began or last rang POLL
 * @flushing: the work queues that complete requests in software
 */
struct pvrdma_ulp_cq {
	atomic_t outstanding;
	struct xarray qps;
	bool is_event_due;

	spinlock_t lock; /* guards the rest */
	struct pvrdma_consumer ring;
	enum pvrdma_queue_state state;
	struct pvrdma_qp *last_qp;
	bool needs_fetch;
	u32 npolls_since_fetch;
	struct list_head flushing;
};

void pvrdma_cq_ring_init(struct pvrdma_cq *cq);
void pvrdma_cq_ring_attach(struct pvrdma_cq *cq);
/* Drops the entries that were not polled. Their requests are flushed or posted again. */
void pvrdma_cq_ring_detach(struct pvrdma_cq *cq);

/* Needs the CQ's lock, and the CQ online. */
void pvrdma_cq_ring_doorbell(struct pvrdma_cq *cq, u32 operation);

/* Has the host move completions that it holds into the ring (U8). Returns whether any came. */
bool pvrdma_cq_fetch(struct pvrdma_cq *cq);
/* Removes the entries of a QP that the device has reset or destroyed, and forgets @last_qp. */
void pvrdma_cq_purge(struct pvrdma_cq *cq, struct pvrdma_qp *qp);

static inline u32 pvrdma_cqe_qp_handle(const struct pvrdma_cqe *cqe)
{
	return le64_to_cpu(cqe->qp) & PVRDMA_CQE_QP_MASK;
}

#endif
