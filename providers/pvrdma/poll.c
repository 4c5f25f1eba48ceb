// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Polls and arms CQs: docs/abi/pvrdma-device.md, 17.1. */

#include "cookie.h"
#include "cq_ring.h"
#include "flush.h"
#include "refill.h"

static void pvrdma_cq_count(struct pvrdma_cq *cq, const struct pvrdma_cqe *cqe,
			    const struct ibv_wc *wc)
{
	if (wc->status != IBV_WC_SUCCESS) {
		pvrdma_count(&pvrdma_cq_context(cq)->counters,
			     pvrdma_error_counter(le32toh(cqe->status)), 1);
	} else if (wc->opcode & IBV_WC_RECV) {
		cq->rx_messages++;
		cq->rx_bytes += wc->byte_len;
	}
}

/* Takes the next completion that is in the ring. Returns ENOENT if there is none. */
static int pvrdma_cq_take(struct pvrdma_cq *cq, struct ibv_wc *wc)
{
	struct pvrdma_context *context = pvrdma_cq_context(cq);
	int slot;

	while ((slot = pvrdma_consumer_peek(&cq->ring)) >= 0) {
		struct pvrdma_cqe cqe = *pvrdma_cq_slot(cq, slot);

		/* Retiring the WR lets another be posted, whose CQE may need this very slot. */
		pvrdma_consumer_advance(&cq->ring);
		pvrdma_consumer_publish(&cq->ring);
		if (pvrdma_cqe_complete(cq, &cqe, wc)) {
			pvrdma_cq_count(cq, &cqe, wc);
			return 0;
		}
		pvrdma_count(&context->counters, PVRDMA_COUNTER_BAD_CQES, 1);
		pvrdma_verbs_warn(&context->ibv, "CQ %u: discarded a CQE for no known WR\n",
				  cq->handle);
	}
	return slot == PVRDMA_RING_CORRUPT ? EIO : ENOENT;
}

/* Locks the CQ for a poll. Only a change of the count matters, and its writers hold the lock. */
static void pvrdma_cq_enter(struct pvrdma_cq *cq)
{
	atomic_uint *polls = &cq->poller.polls;

	pvrdma_lock(&cq->lock);
	atomic_store_explicit(polls, atomic_load_explicit(polls, memory_order_relaxed) + 1,
			      memory_order_relaxed);
}

static void pvrdma_cq_leave(struct pvrdma_cq *cq)
{
	const struct pvrdma_counters *counters = &pvrdma_cq_context(cq)->counters;

	if (cq->rx_messages) {
		pvrdma_count(counters, PVRDMA_COUNTER_RX_MESSAGES, cq->rx_messages);
		pvrdma_count(counters, PVRDMA_COUNTER_RX_BYTES, cq->rx_bytes);
		cq->rx_messages = 0;
		cq->rx_bytes = 0;
	}
	pvrdma_unlock(&cq->lock);
}

/*
 * One POLL may bring only some of what the host holds, so it is repeated until one brings
 * nothing. A stream of unsignalled sends is spared the repeat, which could only bring an error
 * that its next poll will find. That is not so if a QP is known to have failed, or if the program
 * may sleep on the CQ.
 */
static bool pvrdma_cq_must_fetch_again(struct pvrdma_cq *cq, const struct ibv_wc *last)
{
	return pvrdma_outstanding_signalled(&cq->outstanding) || last->status != IBV_WC_SUCCESS ||
	       atomic_load(&cq->had_failed_qp) || cq->verbs.cq.channel;
}

/* Fills @wc up to @nentries from the ring. Returns ENOENT if the ring has too few. */
static int pvrdma_cq_take_many(struct pvrdma_cq *cq, struct ibv_wc *wc, int *count, int nentries)
{
	int err = 0;

	while (*count < nentries && !(err = pvrdma_cq_take(cq, &wc[*count])))
		++*count;
	return err;
}

/* Likewise, but ENOENT means that the host holds none either. Drops the lock for each exit. */
static int pvrdma_cq_drain(struct pvrdma_cq *cq, struct ibv_wc *wc, int *count, int nentries)
{
	struct pvrdma_backstop *backstop = &pvrdma_cq_context(cq)->backstop;
	int err = pvrdma_cq_take_many(cq, wc, count, nentries);

	if (err == ENOENT && pvrdma_backstop_has_notes(backstop)) {
		pvrdma_unlock(&cq->lock);
		pvrdma_backstop_flush(backstop, &cq->poller);
		pvrdma_lock(&cq->lock);
		err = pvrdma_cq_take_many(cq, wc, count, nentries);
	}

	while (err == ENOENT && pvrdma_outstanding_any(&cq->outstanding)) {
		int count_before = *count;

		pvrdma_unlock(&cq->lock);
		pvrdma_cq_fetch(cq);
		pvrdma_lock(&cq->lock);
		err = pvrdma_cq_take_many(cq, wc, count, nentries);
		if (*count == count_before || !pvrdma_cq_must_fetch_again(cq, &wc[*count - 1]))
			break;
	}
	return err;
}

/* Fills the rest of @wc from a lost CQ. A corrupt ring counts as empty: the flush needs none. */
static int pvrdma_cq_drain_lost(struct pvrdma_cq *cq, struct ibv_wc *wc, int *count, int nentries)
{
	/* The device may have written more between our last look and its reset. */
	if (pvrdma_cq_take_many(cq, wc, count, nentries))
		*count += pvrdma_flush_poll(cq, &wc[*count], nentries - *count);
	return *count < nentries ? ENOENT : 0;
}

int pvrdma_poll_cq(struct ibv_cq *ibcq, int nentries, struct ibv_wc *wc)
{
	struct pvrdma_context *context = to_context(ibcq->context);
	struct pvrdma_cq *cq = to_cq(ibcq);
	int count = 0, err;

	if (nentries < 0)
		return -pvrdma_result(EINVAL);

	pvrdma_cq_enter(cq);
	err = pvrdma_cq_drain(cq, wc, &count, nentries);
	if (err && pvrdma_cq_is_lost(cq))
		err = pvrdma_cq_drain_lost(cq, wc, &count, nentries);
	pvrdma_cq_leave(cq);
	if (err == ENOENT && pvrdma_has_backlogs(context))
		pvrdma_refill_unpolled(context);

	/* A corrupt ring stays corrupt, so the next call reports it. */
	return err == EIO && !count ? -pvrdma_result(EIO) : count;
}

/* A repeated arm is never skipped: the event for the earlier one may be on its way. */
int pvrdma_req_notify_cq(struct ibv_cq *ibcq, int solicited_only)
{
	struct pvrdma_backstop *backstop = &to_context(ibcq->context)->backstop;
	struct pvrdma_cq *cq = to_cq(ibcq);

	/* If the CQ is lost after this test, the driver's own completion event answers the arm. */
	if (pvrdma_cq_is_lost(cq))
		pvrdma_flush_arm(cq);
	else
		pvrdma_cq_ring(cq, solicited_only ? PVRDMA_UAR_CQ_ARM_SOL : PVRDMA_UAR_CQ_ARM);
	pvrdma_backstop_flush(backstop, &cq->poller);
	pvrdma_refill_after_arm(cq, solicited_only);
	return 0;
}

struct pvrdma_purge {
	struct pvrdma_cq *cq;
	struct pvrdma_qp *qp;
};

static struct pvrdma_cqe *pvrdma_purge_cqe_at(void *arg, __u32 slot)
{
	return pvrdma_cq_slot(((struct pvrdma_purge *)arg)->cq, slot);
}

static int pvrdma_purge_drops(void *arg, const struct pvrdma_cqe *cqe)
{
	struct pvrdma_qp *qp = ((struct pvrdma_purge *)arg)->qp;
	uint64_t cookie = le64toh(cqe->wr_id);
	struct pvrdma_recv_record record;

	if ((le64toh(cqe->qp) ^ qp->handle) & PVRDMA_CQE_QP_MASK)
		return false;
	/* An SRQ outlives the QP, and needs its records back. */
	if (pvrdma_cookie_is_recv(cookie) && !pvrdma_qp_owns_rq(qp))
		pvrdma_rq_retire(qp->rq, cookie, &record);
	return true;
}

static void pvrdma_cq_purge(struct pvrdma_cq *cq, struct pvrdma_qp *qp)
{
	struct pvrdma_purge purge = { .cq = cq, .qp = qp };

	pvrdma_lock(&cq->lock);
	pvrdma_consumer_purge(&cq->ring, pvrdma_purge_cqe_at, pvrdma_purge_drops, &purge);
	pvrdma_unlock(&cq->lock);
}

/* Removes the CQEs of a QP that the device has reset or destroyed. */
void pvrdma_qp_purge(struct pvrdma_qp *qp)
{
	struct ibv_qp *ibqp = &qp->verbs.qp;

	pvrdma_cq_purge(to_cq(ibqp->send_cq), qp);
	if (ibqp->recv_cq != ibqp->send_cq)
		pvrdma_cq_purge(to_cq(ibqp->recv_cq), qp);
}
