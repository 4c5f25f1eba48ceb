/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A kernel CQ's ring, and the QPs that feed it. */
#ifndef PVRDMA_RDMA_ULP_CQ_RING_H
#define PVRDMA_RDMA_ULP_CQ_RING_H

#include <linux/xarray.h>

#include "rdma/ulp/work_ring.h"

struct pvrdma_cq;
struct pvrdma_qp;

/**
 * struct pvrdma_ulp_cq - the part of a CQ that only a kernel CQ has
 * @outstanding: the outstanding WRs of the work queues that feed this CQ, plus one for each QP
 *	whose receives come from a pool and complete here. While it is zero, the host cannot be
 *	holding a completion, so no POLL is needed.
 * @qps: the live QPs that feed this CQ, by handle. A QP that is looked up under @lock is not freed
 *	until @lock is released.
 * @is_event_due: a pass has rung ARM and no notification has come since, so either the CQ is still
 *	armed on the device or its notification is on the way. It is set under @lock, and the
 *	notification clears it without @lock.
 * @lock: serialises polling and arming. It guards @ring, @state, @last_qp, @needs_fetch,
 *	@npolls_since_fetch and @flushing, and the completion side of each &struct pvrdma_wq that
 *	feeds this CQ.
 * @ring: the driver's end of the ring of CQEs
 * @state: %PVRDMA_QUEUE_ONLINE while @ring is in use, and otherwise %PVRDMA_QUEUE_OFFLINE
 * @last_qp: the QP that the last CQE named, or NULL. It saves a lookup in @qps.
 * @needs_fetch: the host may still hold completions from before the last ARM of a pass
 * @npolls_since_fetch: how often the current pass has polled since it began or last rang POLL
 * @flushing: the work queues that may have WRs to flush in software, linked by their flush_node
 */
struct pvrdma_ulp_cq {
	atomic_t outstanding;
	struct xarray qps;
	bool is_event_due;

	spinlock_t lock; /* guards ring, state, last_qp, flushing and the fetch fields */
	struct pvrdma_consumer ring;
	enum pvrdma_queue_state state;
	struct pvrdma_qp *last_qp;
	bool needs_fetch;
	u32 npolls_since_fetch;
	struct list_head flushing;
};

/**
 * pvrdma_cq_ring_init() - set up a new kernel CQ, which starts offline
 * @cq: the CQ, whose &struct pvrdma_ulp_cq must be zeroed
 */
void pvrdma_cq_ring_init(struct pvrdma_cq *cq);

/**
 * pvrdma_cq_ring_attach() - start to use the ring of a kernel CQ that has become live
 * @cq: the CQ. Its shared indices were zeroed before it was created on the device.
 *
 * Context: The caller holds the device's lock. Takes the CQ's lock.
 */
void pvrdma_cq_ring_attach(struct pvrdma_cq *cq);

/**
 * pvrdma_cq_ring_detach() - stop using a kernel CQ's ring and ringing its doorbell
 * @cq: the CQ, which is about to be destroyed on the device, or which the device has lost
 *
 * CQEs that have not been polled are dropped. Their WRs are still outstanding, so a work queue
 * flushes them in software, and a pool posts them again.
 *
 * Context: The caller holds the device's lock. Takes the CQ's lock.
 */
void pvrdma_cq_ring_detach(struct pvrdma_cq *cq);

/* Rings ARM, ARM_SOL or POLL. The caller holds the CQ's lock, and the CQ must be online. */
void pvrdma_cq_ring_doorbell(struct pvrdma_cq *cq, u32 operation);

/*
 * Rings POLL once, which asks the host to write the completions that it holds to the ring. One POLL
 * may not bring them all (U8). Takes the CQ's lock, and returns whether any CQE came.
 */
bool pvrdma_cq_fetch(struct pvrdma_cq *cq);
/*
 * Removes the CQEs of @qp, which the device has reset, destroyed or lost, and clears the CQ's
 * last_qp. The SRQ receives that those CQEs had consumed are posted again. Takes the CQ's lock.
 */
void pvrdma_cq_purge(struct pvrdma_cq *cq, struct pvrdma_qp *qp);

static inline u32 pvrdma_cqe_qp_handle(const struct pvrdma_cqe *cqe)
{
	return le64_to_cpu(cqe->qp) & PVRDMA_CQE_QP_MASK;
}

#endif
