// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A kernel CQ's ring, and the QPs that feed it. */

#include "rdma/pvrdma.h"

void pvrdma_cq_ring_init(struct pvrdma_cq *cq)
{
	xa_init(&cq->ulp.qps);
	spin_lock_init(&cq->ulp.lock);
	INIT_LIST_HEAD(&cq->ulp.flushing);
}

void pvrdma_cq_ring_attach(struct pvrdma_cq *cq)
{
	struct pvrdma_ring_state *header = pvrdma_buf_header(&cq->object.memory.buf);

	spin_lock_irq(&cq->ulp.lock);
	pvrdma_consumer_init(&cq->ulp.ring, &header->rx, cq->nslots);
	WRITE_ONCE(cq->ulp.is_event_due, false);
	cq->ulp.state = PVRDMA_QUEUE_ONLINE;
	spin_unlock_irq(&cq->ulp.lock);
}

void pvrdma_cq_ring_detach(struct pvrdma_cq *cq)
{
	spin_lock_irq(&cq->ulp.lock);
	cq->ulp.state = PVRDMA_QUEUE_OFFLINE;
	spin_unlock_irq(&cq->ulp.lock);
}

void pvrdma_cq_ring_doorbell(struct pvrdma_cq *cq, u32 operation)
{
	lockdep_assert_held(&cq->ulp.lock);

	pvrdma_ring_doorbell(cq->object.adapter, PVRDMA_UAR_CQ_OFFSET,
			     operation | cq->object.handle);
}

bool pvrdma_cq_fetch(struct pvrdma_cq *cq)
{
	bool has_grown = false;

	spin_lock_irq(&cq->ulp.lock);
	if (cq->ulp.state == PVRDMA_QUEUE_ONLINE) {
		int nqueued = pvrdma_consumer_refresh(&cq->ulp.ring);

		pvrdma_cq_ring_doorbell(cq, PVRDMA_UAR_CQ_POLL);
		has_grown = pvrdma_consumer_refresh(&cq->ulp.ring) > nqueued;
	}
	spin_unlock_irq(&cq->ulp.lock);
	return has_grown;
}

struct pvrdma_purge {
	struct pvrdma_cq *cq;
	struct pvrdma_qp *qp;
};

static struct pvrdma_cqe *pvrdma_purge_entry(void *arg, u32 slot)
{
	struct pvrdma_purge *purge = arg;

	return pvrdma_cq_entry(purge->cq, slot);
}

static int pvrdma_purge_drop(void *arg, const struct pvrdma_cqe *cqe)
{
	struct pvrdma_qp *qp = ((struct pvrdma_purge *)arg)->qp;
	u64 cookie = le64_to_cpu(READ_ONCE(cqe->wr_id));

	if (pvrdma_cqe_qp_handle(cqe) != qp->object.handle)
		return false;

	if (qp->ulp.receives == PVRDMA_RECEIVES_SRQ && cookie & PVRDMA_COOKIE_RECV)
		pvrdma_pool_mark_purged(pvrdma_qp_pool(qp), lower_32_bits(cookie));
	return true;
}

void pvrdma_cq_purge(struct pvrdma_cq *cq, struct pvrdma_qp *qp)
{
	struct pvrdma_purge purge = { .cq = cq, .qp = qp };

	spin_lock_irq(&cq->ulp.lock);
	cq->ulp.last_qp = NULL;
	if (cq->ulp.state == PVRDMA_QUEUE_ONLINE)
		pvrdma_consumer_purge(&cq->ulp.ring, pvrdma_purge_entry, pvrdma_purge_drop, &purge);
	spin_unlock_irq(&cq->ulp.lock);

	if (qp->ulp.receives == PVRDMA_RECEIVES_SRQ)
		pvrdma_pool_repost_purged(pvrdma_qp_pool(qp));
}
