// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Polling and arming for kernel ULPs.
 *
 * The host may hold completions back until the guest rings the POLL doorbell (U8). So an empty ring
 * does not prove that the CQ is empty, and each POLL costs a VM exit. When to ring POLL depends on
 * who is polling.
 *
 * Most kernel ULPs leave their CQs to the RDMA core, which makes a pass over the CQ after each
 * completion event. A pass polls for up to 16 completions and calls their handlers, until a poll
 * returns fewer than it asked for. It then arms the CQ, and starts again if the arm reports that
 * there are more completions. So a pass needs to know that the CQ is empty only when it arms, and
 * the pvrdma_pass_*() functions leave most POLLs until then.
 *
 * A kernel ULP that polls for itself may never arm. For it, the pvrdma_direct_*() functions ring
 * POLL before they return fewer completions than were asked for.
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
	/*
	 * The RDMA core would neither post a failed GSI receive again nor revive the QP. So hide
	 * the failure, keep the receive, and let a repair do both.
	 */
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

/* Retires nothing unless the CQE names an outstanding WR of @qp that is due to complete on @cq. */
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
		.status = IB_WC_WR_FLUSH_ERR, /* pvrdma_decode_cqe() replaces this */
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
 * Chooses the status for a MAD whose send was flushed, as it is after a reset.
 *
 * No error status has the right effect. ib_mad_send_error() passes WR_FLUSH_ERR on, and
 * cm_process_send_error() treats that status as a cancellation, so the connect or disconnect never
 * ends. Any other error ends it at once as unreachable, which NFS in a container does not retry. So
 * the send is reported as a success. That is safe, because a datagram's success does not promise
 * delivery. The MAD layer waits for an answer, and sends the MAD again when none comes.
 *
 * Those retries take over a minute. If the driver is being removed from a halted device, they
 * cannot succeed and would only delay the removal, so the send fails at once.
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
	/* Read the SGE first, since a post may reuse the receive's record once it is retired. */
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

/* Reads at most one ring's worth of CQEs, so that a stream of bad ones cannot occupy the CPU. */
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
 * ib_process_cq_direct() stops at the first poll that returns fewer completions than it asked for,
 * so such a poll must mean that the CQ is empty. One POLL may bring only some of the completions
 * that the host holds. So POLL is repeated until one brings nothing, or no WR is outstanding.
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
 * A pass normally rings POLL only when it arms. While WRs are outstanding, there are two
 * exceptions:
 *
 * - The ring is empty and the CQ is no longer armed. The host may have sent the notification while
 *   still holding the completion (U8).
 * - The pass has polled several times since its last POLL. A QP that keeps the ring from emptying
 *   postpones the arm, and would starve another QP whose completions the host holds.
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
 * Returns whether the RDMA core makes passes over @cq. ib_alloc_cq() allocates ibcq.wc, and passes
 * poll into that array. A kernel ULP that creates its CQ with ib_create_cq() polls into an array of
 * its own, as does ib_process_cq_direct().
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

	/*
	 * A corrupt index never recovers, so without a repair the CQ's users would wait for ever.
	 */
	pvrdma_request_repair(&cq->object);
	return nflushed ?: npolled;
}

/*
 * Guesses whether a batch is worth opening. The handler of a receive or an RDMA read usually posts
 * something in reply, but the handler of a send or an RDMA write only frees buffers.
 */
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
	 * In a softirq, always return fewer completions than were asked for. The RDMA core then
	 * arms the CQ straight after the handlers, which closes the batch. After a full poll,
	 * irq_poll may have spent its budget and leave the rest of the pass to ksoftirqd, and the
	 * batch's doorbells would wait until that runs.
	 */
	if (context == IB_POLL_SOFTIRQ && nwcs > 1)
		nwcs--;

	npolled = pvrdma_cq_collect(cq, nwcs, wcs, true);
	/*
	 * An unbound worker gets no batch, since the batch's sleep_work could not tell that it
	 * sleeps.
	 */
	if (context != IB_POLL_UNBOUND_WORKQUEUE && pvrdma_wcs_lead_to_several_posts(wcs, npolled))
		pvrdma_batch_open(cq->object.adapter, context != IB_POLL_SOFTIRQ);
	return npolled;
}

int pvrdma_poll_cq(struct ib_cq *ibcq, int nwcs, struct ib_wc *wcs)
{
	struct pvrdma_cq *cq = to_cq(ibcq);

	/*
	 * Ring the waiting doorbells. Either the last poll's handlers have finished, or one of them
	 * is polling another CQ, where it may be waiting for the effect of its own post.
	 */
	pvrdma_batch_close(cq->object.adapter);

	/* Only a pass polls into the CQ's own array. */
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
	 * The exchange is a full barrier, and pairs with the one that clears is_armed before the
	 * completion handler is called. A software flush makes its WRs visible and then tests
	 * is_armed. So either our caller finds those WRs, or the flush finds the CQ armed. A
	 * notification clears is_event_due and then tests is_armed. So either our caller rings ARM
	 * again, or the notification finds the CQ armed.
	 */
	atomic_xchg(&cq->notify.is_armed, true);
}

/*
 * Returns whether the CQ has completions, so that the pass must go on.
 *
 * The CQ is left unarmed while it has completions: this pass will take them, and an event would
 * only start another pass that finds nothing. POLL is rung after ARM, because the host may notify
 * only for what completes after the arm, and go on holding what completed before it (U8).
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

	/* One POLL may bring only some held completions, so go on until one brings none. */
	pvrdma_pass_fetch(cq);
	cq->ulp.needs_fetch = pvrdma_cq_has_entries(cq);
	return cq->ulp.needs_fetch;
}

static bool pvrdma_direct_arm(struct pvrdma_cq *cq, enum ib_cq_notify_flags notify)
{
	bool solicited = (notify & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	u32 arm = solicited ? PVRDMA_UAR_CQ_ARM_SOL : PVRDMA_UAR_CQ_ARM;

	pvrdma_cq_want_event(cq);
	/* ARM_SOL may replace the ARM of a pass, so the next pass must ring ARM again. */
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
