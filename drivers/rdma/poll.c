// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Polling and arming for kernel clients. */

#include "rdma/verbs.h"

static struct pvrdma_cqe *pvrdma_cq_entry(const struct pvrdma_cq *cq, u32 slot)
{
	return pvrdma_buf_entry(&cq->buf, slot * sizeof(struct pvrdma_cqe));
}

static u32 pvrdma_cqe_qp_handle(const struct pvrdma_cqe *cqe)
{
	return le64_to_cpu(cqe->qp) & PVRDMA_CQE_QP_MASK;
}

/* Retires nothing unless the CQE names a request that @qp has in flight toward @cq. */
static enum pvrdma_retired pvrdma_cqe_retire(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
					     const struct pvrdma_cqe *cqe,
					     struct pvrdma_request *request)
{
	u64 cookie = le64_to_cpu(cqe->wr_id);
	bool is_recv = cookie & PVRDMA_COOKIE_RECV;
	struct pvrdma_wq *wq = is_recv ? &qp->rq : &qp->sq;

	if (wq->cq != cq || cookie > (PVRDMA_COOKIE_RECV | U32_MAX))
		return PVRDMA_RETIRED_NONE;

	/* The core would not post a flushed GSI receive again. Keep it for the reset to replay. */
	if (wq->saved_sges && cqe->status == cpu_to_le32(PVRDMA_WC_WR_FLUSH_ERR)) {
		pvrdma_reset_request(wq->adapter);
		return PVRDMA_RETIRED_NONE;
	}

	if (is_recv && qp->ibqp.srq)
		wq = &to_srq(qp->ibqp.srq)->wq;
	return wq->requests ? pvrdma_wq_retire(wq, lower_32_bits(cookie), request) :
			      PVRDMA_RETIRED_NONE;
}

static void pvrdma_wc_init(struct ib_wc *wc, struct ib_qp *ibqp,
			   const struct pvrdma_request *request)
{
	*wc = (struct ib_wc){
		.wr_id = request->wr_id,
		.status = IB_WC_WR_FLUSH_ERR, /* unless the device says otherwise */
		.opcode = request->wc_opcode,
		.qp = ibqp,
		.port_num = PVRDMA_PORT_NUM,
	};
}

static void pvrdma_wc_count(struct pvrdma_adapter *adapter, const struct ib_wc *wc)
{
	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		pvrdma_count(adapter, pvrdma_error_counter(wc->status), 1);
	} else if (wc->opcode & IB_WC_RECV) {
		pvrdma_count(adapter, PVRDMA_COUNTER_RX_MESSAGES, 1);
		pvrdma_count(adapter, PVRDMA_COUNTER_RX_BYTES, wc->byte_len);
	}
}

/*
 * The connection manager takes a flushed message for one that it cancelled, and never
 * ends that connect or disconnect. One that seems lost in the network, it sends again.
 */
static void pvrdma_wc_finish(struct pvrdma_adapter *adapter, struct ib_wc *wc)
{
	pvrdma_wc_count(adapter, wc);
	if (unlikely(wc->status == IB_WC_WR_FLUSH_ERR) && wc->opcode == IB_WC_SEND &&
	    wc->qp->qp_type == IB_QPT_GSI)
		wc->status = IB_WC_SUCCESS;
}

static enum pvrdma_retired pvrdma_cqe_complete(struct pvrdma_cq *cq, const struct pvrdma_cqe *cqe,
					       struct ib_wc *wc)
{
	struct pvrdma_adapter *adapter = cq->object.adapter;
	struct pvrdma_request request;
	struct pvrdma_object *object;
	enum pvrdma_retired retired;
	struct pvrdma_qp *qp;

	object = pvrdma_object_get(adapter, PVRDMA_KIND_QP, pvrdma_cqe_qp_handle(cqe));
	if (!object)
		return PVRDMA_RETIRED_NONE;

	qp = container_of(object, struct pvrdma_qp, object);
	retired = pvrdma_cqe_retire(cq, qp, cqe, &request);
	if (retired != PVRDMA_RETIRED_NONE) {
		pvrdma_wc_init(wc, &qp->ibqp, &request);
		if (retired == PVRDMA_RETIRED_IT)
			pvrdma_decode_cqe(wc, cqe);
		pvrdma_wc_finish(adapter, wc);
	}
	pvrdma_object_put(object);
	return retired;
}

/* Looks at no more than a ringful, so that a stream of bad entries cannot hold the CPU. */
static int pvrdma_cq_poll_ring(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	int npolled = 0;

	for (u32 nseen = 0; npolled < nwcs && nseen < cq->nslots; nseen++) {
		int slot = pvrdma_consumer_peek(&cq->ring);
		enum pvrdma_retired retired;
		struct pvrdma_cqe cqe;

		if (slot == PVRDMA_RING_CORRUPT && !npolled)
			return -EIO;
		if (slot < 0)
			break;

		/* What is checked must be what is used. */
		cqe = *pvrdma_cq_entry(cq, slot);
		barrier_data(&cqe);
		retired = pvrdma_cqe_complete(cq, &cqe, &wcs[npolled]);
		if (retired != PVRDMA_RETIRED_EARLIER)
			pvrdma_consumer_advance(&cq->ring);

		if (retired != PVRDMA_RETIRED_NONE)
			npolled++;
		else
			pvrdma_count(cq->object.adapter, PVRDMA_COUNTER_BAD_CQES, 1);
	}
	pvrdma_consumer_publish(&cq->ring);
	return npolled;
}

static int pvrdma_cq_poll_flushed(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	struct pvrdma_request request;
	struct pvrdma_wq *wq, *next;
	int npolled = 0;

	list_for_each_entry_safe(wq, next, &cq->flushing, flush_node) {
		while (npolled < nwcs && pvrdma_wq_flush_one(wq, &request)) {
			struct ib_wc *wc = &wcs[npolled++];

			pvrdma_wc_init(wc, wq->qp, &request);
			pvrdma_wc_finish(wq->adapter, wc);
		}
	}
	return npolled;
}

/* Has the host move completions that it holds into the ring (U8). */
static void pvrdma_cq_ring_poll(struct pvrdma_cq *cq)
{
	pvrdma_ring_doorbell(cq->object.adapter, PVRDMA_UAR_CQ_OFFSET,
			     PVRDMA_UAR_CQ_POLL | cq->object.handle);
}

/*
 * ib_process_cq() stops at the first batch that is not full, so a short batch must mean that
 * the CQ is empty. One POLL may bring only some of what the host holds, so it is repeated
 * until one brings nothing, or no request is outstanding.
 */
static int pvrdma_cq_poll_device(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	int npolled = pvrdma_cq_poll_ring(cq, nwcs, wcs);

	while (npolled >= 0 && npolled < nwcs && atomic_read(&cq->outstanding)) {
		int nfetched;

		pvrdma_cq_ring_poll(cq);
		nfetched = pvrdma_cq_poll_ring(cq, nwcs - npolled, wcs + npolled);
		if (nfetched <= 0)
			break;
		npolled += nfetched;
	}
	return npolled;
}

int pvrdma_poll_cq(struct ib_cq *ibcq, int nwcs, struct ib_wc *wcs)
{
	struct pvrdma_cq *cq = to_cq(ibcq);
	int nflushed, npolled = 0;
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	nflushed = pvrdma_cq_poll_flushed(cq, nwcs, wcs);
	if (cq->attached && nflushed < nwcs)
		npolled = pvrdma_cq_poll_device(cq, nwcs - nflushed, wcs + nflushed);
	spin_unlock_irqrestore(&cq->lock, flags);

	if (likely(npolled >= 0))
		return nflushed + npolled;

	/* Nothing mends a ring's index, and the CQ's clients would wait for ever. */
	pvrdma_reset_request(cq->object.adapter);
	return nflushed ?: npolled;
}

static bool pvrdma_cq_has_entries(struct pvrdma_cq *cq)
{
	struct pvrdma_wq *wq;

	list_for_each_entry(wq, &cq->flushing, flush_node) {
		if (pvrdma_wq_flushing(wq))
			return true;
	}
	return cq->attached && pvrdma_consumer_peek(&cq->ring) >= 0;
}

int pvrdma_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags notify)
{
	bool solicited = (notify & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	u32 arm = solicited ? PVRDMA_UAR_CQ_ARM_SOL : PVRDMA_UAR_CQ_ARM;
	struct pvrdma_cq *cq = to_cq(ibcq);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&cq->lock, flags);
	/* A full barrier: either we see a software flush below, or its notice sees us armed. */
	atomic_xchg(&cq->armed, true);
	if (cq->attached)
		pvrdma_ring_doorbell(cq->object.adapter, PVRDMA_UAR_CQ_OFFSET,
				     arm | cq->object.handle);
	missed = notify & IB_CQ_REPORT_MISSED_EVENTS && pvrdma_cq_has_entries(cq);
	spin_unlock_irqrestore(&cq->lock, flags);
	return missed;
}

/* Returns whether a POLL has added to the ring. */
static bool pvrdma_cq_fetch(struct pvrdma_cq *cq)
{
	bool has_grown = false;

	spin_lock_irq(&cq->lock);
	if (cq->attached) {
		int nqueued = pvrdma_consumer_refresh(&cq->ring);

		pvrdma_cq_ring_poll(cq);
		has_grown = pvrdma_consumer_refresh(&cq->ring) > nqueued;
	}
	spin_unlock_irq(&cq->lock);
	return has_grown;
}

/*
 * For a QP that is about to be reset or destroyed. The host drops the completions that it still
 * holds for it, and only their CQEs tell which receives of a kernel SRQ must be posted again.
 */
void pvrdma_qp_fetch_srq_cqes(struct pvrdma_qp *qp)
{
	struct pvrdma_cq *cq = qp->rq.cq;

	if (!qp->ibqp.srq || pvrdma_qp_is_user(qp))
		return;

	/* The bound is for a CQ that other QPs keep busy. */
	for (u32 npolls = to_srq(qp->ibqp.srq)->wq.size.nslots; npolls && pvrdma_cq_fetch(cq);
	     npolls--)
		cond_resched();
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
	const struct pvrdma_qp *qp = ((struct pvrdma_purge *)arg)->qp;
	u64 cookie = le64_to_cpu(READ_ONCE(cqe->wr_id));

	if (pvrdma_cqe_qp_handle(cqe) != qp->object.handle)
		return false;

	if (qp->ibqp.srq && cookie & PVRDMA_COOKIE_RECV)
		pvrdma_wq_mark_purged(&to_srq(qp->ibqp.srq)->wq, lower_32_bits(cookie));
	return true;
}

/* Removes the entries of a QP that the device has reset or destroyed. */
void pvrdma_cq_purge(struct pvrdma_cq *cq, struct pvrdma_qp *qp)
{
	struct pvrdma_purge purge = { .cq = cq, .qp = qp };

	spin_lock_irq(&cq->lock);
	if (cq->attached)
		pvrdma_consumer_purge(&cq->ring, pvrdma_purge_entry, pvrdma_purge_drop, &purge);
	spin_unlock_irq(&cq->lock);

	if (qp->ibqp.srq)
		pvrdma_wq_repost_purged(&to_srq(qp->ibqp.srq)->wq);
}
