// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Polling and arming for kernel clients.
 *
 * Most leave that to the RDMA core, which makes a pass over the CQ after each event: it polls
 * and calls their handlers until a batch is short, arms the CQ, and starts again if the arm
 * reports missed completions. So a pass needs to know that the CQ is empty only when it arms.
 */

#include "rdma/translate.h"
#include "rdma/ulp/poll.h"
#include "rdma/ulp/vlan.h"

#define PVRDMA_PASS_ARM_FLAGS (IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS)
#define PVRDMA_PASS_POLLS_PER_FETCH 4

static enum pvrdma_retired pvrdma_cqe_retire_pooled(struct pvrdma_qp *qp,
						    const struct pvrdma_cqe *cqe, u32 number,
						    struct pvrdma_wr_record *record)
{
	/* The core would not post a failed GSI receive again, nor revive the QP. A repair does. */
	if (qp->ulp.receives == PVRDMA_RECEIVES_GSI_POOL &&
	    cqe->status != cpu_to_le32(PVRDMA_WC_SUCCESS)) {
		pvrdma_request_repair(&qp->object);
		return PVRDMA_RETIRED_KEPT;
	}

	record->wc_opcode = IB_WC_RECV;
	return pvrdma_pool_retire(pvrdma_qp_pool(qp), number, &record->wr_id) ?
		       PVRDMA_RETIRED_NAMED :
		       PVRDMA_RETIRED_NONE;
}

/* Retires nothing unless the CQE names a request that @qp has in flight toward @cq. */
static enum pvrdma_retired pvrdma_cqe_retire(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
					     const struct pvrdma_cqe *cqe,
					     struct pvrdma_wr_record *record)
{
	u64 cookie = le64_to_cpu(cqe->wr_id);
	bool is_recv = cookie & PVRDMA_COOKIE_RECV;
	bool is_flush = cqe->status == cpu_to_le32(PVRDMA_WC_WR_FLUSH_ERR);
	u32 number = lower_32_bits(cookie);

	if (cq != (is_recv ? qp->recv_cq : qp->send_cq) || cookie > (PVRDMA_COOKIE_RECV | U32_MAX))
		return PVRDMA_RETIRED_NONE;

	if (is_recv && qp->ulp.receives != PVRDMA_RECEIVES_RQ)
		return pvrdma_cqe_retire_pooled(qp, cqe, number, record);

	return pvrdma_wq_retire(is_recv ? &qp->ulp.rq : &qp->ulp.sq, number, is_flush, record);
}

static void pvrdma_wc_init(struct ib_wc *wc, struct ib_qp *ibqp,
			   const struct pvrdma_wr_record *record)
{
	*wc = (struct ib_wc){
		.wr_id = record->wr_id,
		.status = IB_WC_WR_FLUSH_ERR, /* unless the device says otherwise */
		.opcode = record->wc_opcode,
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
 * No status suits a MAD that a reset has lost. ib_mad_send_error() passes WR_FLUSH_ERR on, and
 * cm_process_send_error() takes that for a cancellation, so the connect or disconnect never ends.
 * Any other error ends it at once as unreachable, which NFS in a container does not retry. But a
 * datagram's success promises no delivery: the MAD layer waits for an answer, and sends again.
 *
 * Those attempts take over a minute. If the driver is leaving, they would only hold it up.
 */
static enum ib_wc_status pvrdma_lost_mad_status(const struct pvrdma_adapter *adapter)
{
	bool is_halted_for_good = READ_ONCE(adapter->registration) == PVRDMA_LEAVING &&
			   !pvrdma_dev_is_running(&adapter->dev);

	return is_halted_for_good ? IB_WC_GENERAL_ERR : IB_WC_SUCCESS;
}

static void pvrdma_wc_finish(struct pvrdma_adapter *adapter, struct ib_wc *wc)
{
	pvrdma_wc_count(adapter, wc);
	if (unlikely(wc->status == IB_WC_WR_FLUSH_ERR) && wc->qp->qp_type == IB_QPT_GSI)
		wc->status = pvrdma_lost_mad_status(adapter);
}

static struct pvrdma_qp *pvrdma_cq_find_qp(struct pvrdma_cq *cq, u32 handle)
{
	if (unlikely(!cq->ulp.last_qp || cq->ulp.last_qp->object.handle != handle))
		cq->ulp.last_qp = xa_load(&cq->ulp.qps, handle);
	return cq->ulp.last_qp;
}

static __always_inline enum pvrdma_retired pvrdma_qp_complete(struct pvrdma_cq *cq,
							      struct pvrdma_qp *qp,
							      const struct pvrdma_cqe *cqe,
							      struct ib_wc *wc)
{
	struct pvrdma_wr_record record;
	enum pvrdma_retired retired;

	retired = pvrdma_cqe_retire(cq, qp, cqe, &record);
	if (retired == PVRDMA_RETIRED_NONE || retired == PVRDMA_RETIRED_KEPT)
		return retired;

	pvrdma_wc_init(wc, &qp->ibqp, &record);
	if (retired == PVRDMA_RETIRED_NAMED)
		pvrdma_decode_cqe(wc, cqe);
	pvrdma_wc_finish(cq->object.adapter, wc);
	return retired;
}

static noinline enum pvrdma_retired pvrdma_gsi_complete(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
							const struct pvrdma_cqe *cqe,
							struct ib_wc *wc)
{
	/* First, since a post may reuse the record once it is retired. */
	struct ib_sge buffer = pvrdma_pool_first_sge(&qp->ulp.gsi_pool, le64_to_cpu(cqe->wr_id));
	enum pvrdma_retired retired = pvrdma_qp_complete(cq, qp, cqe, wc);

	if (retired == PVRDMA_RETIRED_NAMED && wc->opcode & IB_WC_RECV)
		pvrdma_vlan_complete(cq->object.adapter, wc, &buffer);
	return retired;
}

static enum pvrdma_retired pvrdma_cqe_complete(struct pvrdma_cq *cq, u32 slot, struct ib_wc *wc)
{
	struct pvrdma_cqe cqe = *pvrdma_cq_entry(cq, slot);
	struct pvrdma_qp *qp;

	/* The device can still write the slot, so the copy that is checked must be the one used. */
	barrier_data(&cqe);
	qp = pvrdma_cq_find_qp(cq, pvrdma_cqe_qp_handle(&cqe));
	if (unlikely(!qp))
		return PVRDMA_RETIRED_NONE;
	if (unlikely(qp->ulp.receives == PVRDMA_RECEIVES_GSI_POOL))
		return pvrdma_gsi_complete(cq, qp, &cqe, wc);
	return pvrdma_qp_complete(cq, qp, &cqe, wc);
}

/* Looks at no more than a ringful, so that a stream of bad entries cannot hold the CPU. */
static int pvrdma_cq_poll_ring(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	int npolled = 0;

	for (u32 nseen = 0; npolled < nwcs && nseen < cq->nslots; nseen++) {
		int slot = pvrdma_consumer_peek(&cq->ulp.ring);
		enum pvrdma_retired retired;

		if (slot == PVRDMA_RING_CORRUPT && !npolled)
			return -EIO;
		if (slot < 0)
			break;

		retired = pvrdma_cqe_complete(cq, slot, &wcs[npolled]);
		if (retired != PVRDMA_RETIRED_EARLIER)
			pvrdma_consumer_advance(&cq->ulp.ring);

		if (retired == PVRDMA_RETIRED_NONE)
			pvrdma_count(cq->object.adapter, PVRDMA_COUNTER_BAD_CQES, 1);
		else if (retired != PVRDMA_RETIRED_KEPT)
			npolled++;
	}
	pvrdma_consumer_publish(&cq->ulp.ring);
	return npolled;
}

static noinline int pvrdma_cq_poll_flushed(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	struct pvrdma_wr_record record;
	struct pvrdma_wq *wq, *next;
	int npolled = 0;

	list_for_each_entry_safe(wq, next, &cq->ulp.flushing, flush_node) {
		while (npolled < nwcs && pvrdma_wq_flush_one(wq, &record)) {
			struct ib_wc *wc = &wcs[npolled++];

			pvrdma_wc_init(wc, wq->qp, &record);
			pvrdma_wc_finish(cq->object.adapter, wc);
		}
	}
	return npolled;
}

/*
 * ib_process_cq_direct() stops at the first batch that is not full, so a short batch must mean
 * that the CQ is empty. One POLL may bring only some of what the host holds, so it is repeated
 * until one brings nothing, or no request is outstanding.
 */
static int pvrdma_direct_poll_device(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	int npolled = pvrdma_cq_poll_ring(cq, nwcs, wcs);

	while (npolled >= 0 && npolled < nwcs && atomic_read(&cq->ulp.outstanding)) {
		int nfetched;

		pvrdma_cq_ring_doorbell(cq, PVRDMA_UAR_CQ_POLL);
		nfetched = pvrdma_cq_poll_ring(cq, nwcs - npolled, wcs + npolled);
		if (nfetched <= 0)
			break;
		npolled += nfetched;
	}
	return npolled;
}

static void pvrdma_pass_fetch(struct pvrdma_cq *cq)
{
	cq->ulp.npolls_since_fetch = 0;
	pvrdma_cq_ring_doorbell(cq, PVRDMA_UAR_CQ_POLL);
}

/*
 * A pass leaves POLL to its arm, with two exceptions. The event may have come without its
 * completion (U8). And a QP that keeps the ring from emptying puts the arm off, which would starve
 * another QP whose completions the host holds.
 */
static bool pvrdma_pass_must_fetch(struct pvrdma_cq *cq)
{
	if (!atomic_read(&cq->ulp.outstanding))
		return false;
	if (pvrdma_consumer_peek(&cq->ulp.ring) < 0)
		return !READ_ONCE(cq->ulp.is_event_due);
	return cq->ulp.npolls_since_fetch >= PVRDMA_PASS_POLLS_PER_FETCH;
}

static int pvrdma_pass_poll_device(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	if (pvrdma_pass_must_fetch(cq))
		pvrdma_pass_fetch(cq);
	cq->ulp.npolls_since_fetch++;
	return pvrdma_cq_poll_ring(cq, nwcs, wcs);
}

/*
 * ib_alloc_cq() gives a CQ the array into which passes poll. ib_process_cq_direct() has its own,
 * and so has a client that creates its CQ itself.
 */
static bool pvrdma_cq_has_passes(const struct pvrdma_cq *cq)
{
	return cq->ibcq.wc && cq->ibcq.poll_ctx != IB_POLL_DIRECT;
}

static int pvrdma_cq_collect(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs, bool is_pass)
{
	int nflushed = 0, npolled = 0;
	unsigned long flags;

	spin_lock_irqsave(&cq->ulp.lock, flags);
	if (unlikely(!list_empty(&cq->ulp.flushing)))
		nflushed = pvrdma_cq_poll_flushed(cq, nwcs, wcs);
	if (cq->ulp.state == PVRDMA_QUEUE_ONLINE && nflushed < nwcs)
		npolled = is_pass ? pvrdma_pass_poll_device(cq, nwcs - nflushed, wcs + nflushed) :
				    pvrdma_direct_poll_device(cq, nwcs - nflushed, wcs + nflushed);
	spin_unlock_irqrestore(&cq->ulp.lock, flags);

	if (likely(npolled >= 0))
		return nflushed + npolled;

	/* Nothing mends a ring's index, and the CQ's clients would wait for ever. */
	pvrdma_request_repair(&cq->object);
	return nflushed ?: npolled;
}

/* Handlers answer what has arrived. The completion of a send or write only frees its buffers. */
static bool pvrdma_wcs_lead_to_several_posts(const struct ib_wc *wcs, int nwcs)
{
	int narrivals = 0;

	for (int i = 0; i < nwcs; i++)
		narrivals += wcs[i].opcode & IB_WC_RECV || wcs[i].opcode == IB_WC_RDMA_READ;
	return narrivals > 1;
}

static int pvrdma_pass_poll(struct pvrdma_cq *cq, int nwcs, struct ib_wc *wcs)
{
	enum ib_poll_context context = cq->ibcq.poll_ctx;
	int npolled;

	/*
	 * After a full batch, irq_poll may have spent its budget and leave the rest of the pass to
	 * ksoftirqd. After a short one the core always arms at once, which rings what waits.
	 */
	if (context == IB_POLL_SOFTIRQ && nwcs > 1)
		nwcs--;

	npolled = pvrdma_cq_collect(cq, nwcs, wcs, true);
	if (context != IB_POLL_UNBOUND_WORKQUEUE && pvrdma_wcs_lead_to_several_posts(wcs, npolled))
		pvrdma_batch_open(cq->object.adapter, context != IB_POLL_SOFTIRQ);
	return npolled;
}

int pvrdma_poll_cq(struct ib_cq *ibcq, int nwcs, struct ib_wc *wcs)
{
	struct pvrdma_cq *cq = to_cq(ibcq);

	/* Also for a handler that polls another CQ, where it may be waiting for its own post. */
	pvrdma_batch_close(cq->object.adapter);

	if (wcs == ibcq->wc && pvrdma_cq_has_passes(cq))
		return pvrdma_pass_poll(cq, nwcs, wcs);
	return pvrdma_cq_collect(cq, nwcs, wcs, false);
}

static noinline bool pvrdma_cq_has_flushed(struct pvrdma_cq *cq)
{
	struct pvrdma_wq *wq;

	list_for_each_entry(wq, &cq->ulp.flushing, flush_node) {
		if (pvrdma_wq_has_flushed(wq))
			return true;
	}
	return false;
}

static __always_inline bool pvrdma_cq_has_entries(struct pvrdma_cq *cq)
{
	if (unlikely(!list_empty(&cq->ulp.flushing)) && pvrdma_cq_has_flushed(cq))
		return true;
	return cq->ulp.state == PVRDMA_QUEUE_ONLINE && pvrdma_consumer_peek(&cq->ulp.ring) >= 0;
}

static void pvrdma_cq_want_event(struct pvrdma_cq *cq)
{
	/*
	 * A full barrier. Either the caller sees a software flush, or the flush sees us armed.
	 * Likewise for an event, which clears is_event_due first.
	 */
	atomic_xchg(&cq->notify.is_armed, true);
}

/*
 * Returns whether the pass must go on. The CQ stays unarmed while its ring has entries, since
 * an event would only start an empty pass. POLL follows ARM: a host may keep holding what
 * completed before the arm, and raises an event only for what completes after it (U8).
 */
static bool pvrdma_pass_arm(struct pvrdma_cq *cq)
{
	if (pvrdma_cq_has_entries(cq))
		return true;

	pvrdma_cq_want_event(cq);
	if (cq->ulp.state != PVRDMA_QUEUE_ONLINE)
		return pvrdma_cq_has_entries(cq);

	if (!READ_ONCE(cq->ulp.is_event_due)) {
		WRITE_ONCE(cq->ulp.is_event_due, true);
		cq->ulp.needs_fetch = true;
		pvrdma_cq_ring_doorbell(cq, PVRDMA_UAR_CQ_ARM);
	}
	if (pvrdma_cq_has_entries(cq))
		return true;
	if (!cq->ulp.needs_fetch || !atomic_read(&cq->ulp.outstanding))
		return false;

	/* One POLL may bring only some of what is held, so the last must bring nothing. */
	pvrdma_pass_fetch(cq);
	cq->ulp.needs_fetch = pvrdma_cq_has_entries(cq);
	return cq->ulp.needs_fetch;
}

static bool pvrdma_direct_arm(struct pvrdma_cq *cq, enum ib_cq_notify_flags notify)
{
	bool solicited = (notify & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	u32 arm = solicited ? PVRDMA_UAR_CQ_ARM_SOL : PVRDMA_UAR_CQ_ARM;

	pvrdma_cq_want_event(cq);
	/* ARM_SOL may replace a pass's arm. */
	WRITE_ONCE(cq->ulp.is_event_due, false);
	if (cq->ulp.state == PVRDMA_QUEUE_ONLINE)
		pvrdma_cq_ring_doorbell(cq, arm);
	return notify & IB_CQ_REPORT_MISSED_EVENTS && pvrdma_cq_has_entries(cq);
}

int pvrdma_arm_cq(struct pvrdma_cq *cq, enum ib_cq_notify_flags notify)
{
	bool is_pass = notify == PVRDMA_PASS_ARM_FLAGS && pvrdma_cq_has_passes(cq);
	unsigned long flags;
	bool missed;

	pvrdma_batch_close(cq->object.adapter);

	spin_lock_irqsave(&cq->ulp.lock, flags);
	missed = is_pass ? pvrdma_pass_arm(cq) : pvrdma_direct_arm(cq, notify);
	if (!missed)
		cq->ulp.npolls_since_fetch = 0;
	spin_unlock_irqrestore(&cq->ulp.lock, flags);
	return missed;
}
