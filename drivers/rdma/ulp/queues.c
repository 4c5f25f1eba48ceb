// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Keeps the queues of a kernel QP in step with the QP's life cycle. */

#include "rdma/pvrdma.h"

static int pvrdma_queues_alloc_receives(struct pvrdma_qp *qp, const struct pvrdma_work_ring *ring)
{
	struct pvrdma_ulp_qp *ulp = &qp->ulp;
	int err;

	if (ulp->receives == PVRDMA_RECEIVES_RQ)
		return pvrdma_wq_alloc(&ulp->rq, ring, &qp->ibqp, qp->recv_cq);

	if (ulp->receives == PVRDMA_RECEIVES_GSI_POOL) {
		err = pvrdma_pool_alloc(&ulp->gsi_pool, ring);
		if (err)
			return err;
	}
	/*
	 * A pool does not know on which CQ each of its receives will complete. So for as long as
	 * the QP exists, it counts as one outstanding WR of its CQ, which keeps polls ringing POLL.
	 */
	atomic_inc(&qp->recv_cq->ulp.outstanding);
	return 0;
}

int pvrdma_queues_alloc(struct pvrdma_qp *qp)
{
	struct pvrdma_work_ring ring = {
		.adapter = to_adapter(qp->ibqp.device),
		.pd = to_pd(qp->ibqp.pd),
		.buf = &qp->object.memory.buf,
		.size = qp->sq_size,
		.stride = pvrdma_sq_stride(qp->sq_size.max_sge),
		.is_send = true,
		.doorbell_offset = PVRDMA_UAR_QP_OFFSET,
	};
	int err;

	if (qp->ibqp.srq)
		qp->ulp.receives = PVRDMA_RECEIVES_SRQ;
	else if (qp->ibqp.qp_type == IB_QPT_GSI)
		qp->ulp.receives = PVRDMA_RECEIVES_GSI_POOL;

	err = pvrdma_wq_alloc(&qp->ulp.sq, &ring, &qp->ibqp, qp->send_cq);
	if (err)
		return err;

	ring.size = qp->rq_size;
	ring.offset = pvrdma_qp_sq_npages(qp) * PVRDMA_PAGE_SIZE;
	ring.stride = pvrdma_rq_stride(qp->rq_size.max_sge);
	ring.is_send = false;
	err = pvrdma_queues_alloc_receives(qp, &ring);
	if (err)
		pvrdma_wq_free(&qp->ulp.sq);
	return err;
}

void pvrdma_queues_free(struct pvrdma_qp *qp)
{
	struct pvrdma_ulp_qp *ulp = &qp->ulp;

	if (ulp->receives == PVRDMA_RECEIVES_RQ)
		pvrdma_wq_free(&ulp->rq);
	else
		atomic_dec(&qp->recv_cq->ulp.outstanding);
	if (ulp->receives == PVRDMA_RECEIVES_GSI_POOL)
		pvrdma_pool_free(&ulp->gsi_pool);
	pvrdma_wq_free(&ulp->sq);
}

void pvrdma_queues_rewind(struct pvrdma_qp *qp)
{
	struct pvrdma_ring_state *header = pvrdma_buf_header(&qp->object.memory.buf);
	struct pvrdma_ulp_qp *ulp = &qp->ulp;

	pvrdma_wq_rewind(&ulp->sq, &header->tx);
	if (ulp->receives == PVRDMA_RECEIVES_RQ)
		pvrdma_wq_rewind(&ulp->rq, &header->rx);
	else if (ulp->receives == PVRDMA_RECEIVES_GSI_POOL)
		pvrdma_pool_rewind(&ulp->gsi_pool, &header->rx);
}

void pvrdma_queues_fetch_srq_cqes(struct pvrdma_qp *qp)
{
	if (qp->ulp.receives != PVRDMA_RECEIVES_SRQ)
		return;

	/* Other QPs may keep the CQ busy, so ring POLL at most once for each slot of the SRQ. */
	for (u32 npolls = to_srq(qp->ibqp.srq)->size.nslots; npolls && pvrdma_cq_fetch(qp->recv_cq);
	     npolls--)
		cond_resched();
}

static void pvrdma_queues_purge(struct pvrdma_qp *qp)
{
	pvrdma_cq_purge(qp->send_cq, qp);
	if (qp->recv_cq != qp->send_cq)
		pvrdma_cq_purge(qp->recv_cq, qp);
}

void pvrdma_queues_reset(struct pvrdma_qp *qp)
{
	struct pvrdma_ulp_qp *ulp = &qp->ulp;

	pvrdma_queues_purge(qp);
	pvrdma_wq_discard(&ulp->sq);
	if (ulp->receives == PVRDMA_RECEIVES_RQ)
		pvrdma_wq_discard(&ulp->rq);
	else if (ulp->receives == PVRDMA_RECEIVES_GSI_POOL)
		pvrdma_pool_discard(&ulp->gsi_pool);
	pvrdma_queues_rewind(qp);
}

bool pvrdma_queues_are_drained(const struct pvrdma_qp *qp)
{
	if (pvrdma_wq_in_flight(&qp->ulp.sq))
		return false;

	return qp->ulp.receives == PVRDMA_RECEIVES_RQ ? !pvrdma_wq_in_flight(&qp->ulp.rq) :
							READ_ONCE(qp->last_wqe_reached);
}

int pvrdma_queues_attach(struct pvrdma_qp *qp)
{
	struct pvrdma_ulp_qp *ulp = &qp->ulp;
	u32 handle = qp->object.handle;
	int err;

	err = xa_err(xa_store(&qp->send_cq->ulp.qps, handle, qp, GFP_NOIO)) ?:
		      xa_err(xa_store(&qp->recv_cq->ulp.qps, handle, qp, GFP_NOIO));
	if (err)
		return err;

	pvrdma_wq_attach(&ulp->sq, PVRDMA_UAR_QP_SEND | handle);
	if (ulp->receives == PVRDMA_RECEIVES_RQ)
		pvrdma_wq_attach(&ulp->rq, PVRDMA_UAR_QP_RECV | handle);
	else if (ulp->receives == PVRDMA_RECEIVES_GSI_POOL)
		pvrdma_pool_attach(&ulp->gsi_pool, PVRDMA_UAR_QP_RECV | handle);
	return 0;
}

void pvrdma_queues_pause(struct pvrdma_qp *qp)
{
	struct pvrdma_ulp_qp *ulp = &qp->ulp;

	pvrdma_wq_pause(&ulp->sq);
	if (ulp->receives == PVRDMA_RECEIVES_RQ)
		pvrdma_wq_pause(&ulp->rq);
	else if (ulp->receives == PVRDMA_RECEIVES_GSI_POOL)
		pvrdma_pool_detach(&ulp->gsi_pool);
	pvrdma_batches_ring_all(qp->object.adapter);
}

void pvrdma_queues_detach(struct pvrdma_qp *qp)
{
	struct pvrdma_ulp_qp *ulp = &qp->ulp;

	pvrdma_queues_purge(qp);
	xa_erase(&qp->send_cq->ulp.qps, qp->object.handle);
	xa_erase(&qp->recv_cq->ulp.qps, qp->object.handle);
	/* A stray CQE may have led a poller to the QP since the first purge, and set last_qp. */
	pvrdma_queues_purge(qp);

	pvrdma_wq_detach(&ulp->sq);
	if (ulp->receives == PVRDMA_RECEIVES_RQ)
		pvrdma_wq_detach(&ulp->rq);
	else if (ulp->receives == PVRDMA_RECEIVES_GSI_POOL)
		pvrdma_pool_detach(&ulp->gsi_pool);
	/* A doorbell from before a reset must not reach the device after its restart. */
	pvrdma_batches_ring_all(qp->object.adapter);
}

void pvrdma_queues_close(struct pvrdma_qp *qp)
{
	pvrdma_wq_close(&qp->ulp.sq);
	if (qp->ulp.receives == PVRDMA_RECEIVES_RQ)
		pvrdma_wq_close(&qp->ulp.rq);
}
