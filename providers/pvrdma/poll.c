// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Polls and arms CQs, with as few doorbells as docs/abi/pvrdma-device.md, 17.1, allows. */

#include "cookie.h"
#include "provider.h"

static struct pvrdma_context *pvrdma_cq_context(const struct pvrdma_cq *cq)
{
	return to_context(cq->verbs.cq.context);
}

static struct pvrdma_cqe *pvrdma_cq_slot(const struct pvrdma_cq *cq, uint32_t slot)
{
	return (struct pvrdma_cqe *)pvrdma_buf_slots(&cq->buf) + slot;
}

static void pvrdma_cq_ring(struct pvrdma_cq *cq, uint32_t operation)
{
	pvrdma_uar_write(&pvrdma_cq_context(cq)->uar, PVRDMA_UAR_CQ_OFFSET, cq->handle | operation);
	pvrdma_count(&pvrdma_cq_context(cq)->counters, PVRDMA_COUNTER_DOORBELLS, 1);
}

/* An unsignalled send counts until a later completion retires it, since it can still fail. */
static bool pvrdma_cq_expects_completions(struct pvrdma_cq *cq)
{
	return atomic_load(&cq->outstanding) ||
	       (atomic_load(&cq->nsrq_qps) && atomic_load(&pvrdma_cq_context(cq)->srq_outstanding));
}

/* Has the host move the completions that it holds into the ring. */
void pvrdma_cq_fetch(struct pvrdma_cq *cq)
{
	if (!pvrdma_cq_expects_completions(cq))
		return;
	if (atomic_load(&cq->armed))
		atomic_store(&cq->armed, false);
	pvrdma_cq_ring(cq, PVRDMA_UAR_CQ_POLL);
}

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
		verbs_warn(&context->verbs, "CQ %u: discarded a CQE for no known WR\n", cq->handle);
	}
	return slot == PVRDMA_RING_CORRUPT ? EIO : ENOENT;
}

/* Locks the CQ for a poll. Only a change of the count matters, and its writers hold the lock. */
void pvrdma_cq_enter(struct pvrdma_cq *cq)
{
	atomic_uint *polls = &cq->poller.polls;

	pvrdma_lock(&cq->lock);
	atomic_store_explicit(polls, atomic_load_explicit(polls, memory_order_relaxed) + 1,
			      memory_order_relaxed);
}

void pvrdma_cq_leave(struct pvrdma_cq *cq)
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
 * A caller that has completions to work on will be back. But one that has armed the CQ
 * takes a short batch to mean empty, and would sleep on what the host still holds.
 */
static bool pvrdma_cq_must_look_further(struct pvrdma_cq *cq, bool has_some)
{
	return !has_some || atomic_load(&cq->armed);
}

/* Like pvrdma_cq_take(), but goes to the device if it must. Drops the lock for each exit. */
int pvrdma_cq_next(struct pvrdma_cq *cq, struct ibv_wc *wc, bool has_some)
{
	struct pvrdma_backstop *backstop = &pvrdma_cq_context(cq)->backstop;
	int err = pvrdma_cq_take(cq, wc);

	if (err != ENOENT || !pvrdma_cq_must_look_further(cq, has_some))
		return err;

	if (pvrdma_backstop_has_awaited(backstop, &cq->poller)) {
		pvrdma_unlock(&cq->lock);
		pvrdma_backstop_flush(backstop, &cq->poller);
		pvrdma_lock(&cq->lock);
		err = pvrdma_cq_take(cq, wc);
	}
	if (err == ENOENT && pvrdma_cq_expects_completions(cq)) {
		pvrdma_unlock(&cq->lock);
		pvrdma_cq_fetch(cq);
		pvrdma_lock(&cq->lock);
		err = pvrdma_cq_take(cq, wc);
	}
	return err;
}

int pvrdma_poll_cq(struct ibv_cq *ibcq, int nentries, struct ibv_wc *wc)
{
	struct pvrdma_cq *cq = to_cq(ibcq);
	int count = 0, err = 0;

	if (nentries < 0)
		return -EINVAL;

	pvrdma_cq_enter(cq);
	while (count < nentries && !(err = pvrdma_cq_next(cq, &wc[count], count)))
		count++;
	pvrdma_cq_leave(cq);

	/* A corrupt ring stays corrupt, so the next call reports it. */
	return err == EIO && !count ? -EIO : count;
}

/* A repeated arm is never skipped: the event for the earlier one may be on its way. */
int pvrdma_req_notify_cq(struct ibv_cq *ibcq, int solicited_only)
{
	struct pvrdma_backstop *backstop = &to_context(ibcq->context)->backstop;
	struct pvrdma_cq *cq = to_cq(ibcq);

	pvrdma_cq_ring(cq, solicited_only ? PVRDMA_UAR_CQ_ARM_SOL : PVRDMA_UAR_CQ_ARM);
	atomic_store(&cq->armed, true);
	if (pvrdma_backstop_has_awaited(backstop, &cq->poller))
		pvrdma_backstop_flush(backstop, &cq->poller);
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
