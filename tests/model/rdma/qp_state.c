// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a QP does on entering each state, and with a doorbell while in it. */

#include "device.h"
#include "qp.h"
#include "send.h"

void qp_raise(const struct qp *qp, enum pvrdma_eqe_type type)
{
	event_raise(qp->object.dev, type, qp->object.handle);
}

/* Of a failed completion only wr_id, qp and status can be trusted, so the opcode is a trap. */
static void flush(const struct qp *qp, struct wq *wq, struct cq *cq)
{
	struct pvrdma_cqe cqe = { .qp = qp->object.handle, .status = PVRDMA_WC_WR_FLUSH_ERR };

	while (wq_pending(wq)) {
		memcpy(&cqe.wr_id, ring_slot(&wq->ring, wq->next), sizeof(cqe.wr_id));
		wq_take(wq);
		cq_complete(cq, wq, &cqe, false);
	}
}

static void enter_error(struct qp *qp)
{
	const struct settings *settings = &qp->object.dev->settings;

	send_stop(qp);
	if (!settings->lazy_flush)
		flush(qp, &qp->sq, qp->send_cq);
	if (qp->state != PVRDMA_QPS_ERR)
		return;
	if (!settings->lazy_flush)
		flush(qp, &qp->rq, qp->recv_cq);
	if (qp->srq && !settings->no_last_wqe)
		qp_raise(qp, PVRDMA_EVENT_QP_LAST_WQE_REACHED);
}

static void enter_reset(struct qp *qp)
{
	send_stop(qp);
	cq_forget(qp->send_cq, qp->object.handle);
	cq_forget(qp->recv_cq, qp->object.handle);
	wq_rewind(&qp->sq);
	wq_rewind(&qp->rq);
	qp->attr = (struct pvrdma_qp_attr){};
	qp->established = false;
}

void qp_enter(struct qp *qp, enum pvrdma_qp_state state)
{
	if (state == qp->state)
		return;
	qp->state = state;

	switch (state) {
	case PVRDMA_QPS_RESET:
		enter_reset(qp);
		break;
	case PVRDMA_QPS_INIT:
		ring_expect_zeroed(qp->object.dev, qp->pd->context, &qp->object.pages);
		break;
	case PVRDMA_QPS_RTR:
		break;
	case PVRDMA_QPS_RTS:
		send_run(qp);
		break;
	case PVRDMA_QPS_SQD:
		send_stop(qp);
		if (qp->attr.en_sqd_async_notify)
			qp_raise(qp, PVRDMA_EVENT_SQ_DRAINED);
		break;
	case PVRDMA_QPS_SQE:
	case PVRDMA_QPS_ERR:
		enter_error(qp);
		break;
	}
}

static bool accept_doorbell(struct qp *qp, struct wq *wq, enum pvrdma_qp_state first_state)
{
	if (qp->state < first_state) {
		complain_of(qp->object.dev, qp->pd->context, "a %s doorbell for qp %u in state %u",
			    wq == &qp->sq ? "send" : "receive", qp->object.handle, qp->state);
		return false;
	}
	if (wq_doorbell(wq))
		return true;
	if (qp->state != PVRDMA_QPS_ERR)
		qp_raise(qp, PVRDMA_EVENT_QP_FATAL);
	qp_enter(qp, PVRDMA_QPS_ERR);
	return false;
}

void qp_send_doorbell(struct qp *qp)
{
	if (!accept_doorbell(qp, &qp->sq, PVRDMA_QPS_RTS))
		return;
	if (qp->state >= PVRDMA_QPS_SQE)
		flush(qp, &qp->sq, qp->send_cq);
	else
		send_run(qp);
}

void qp_recv_doorbell(struct qp *qp)
{
	if (qp->srq) {
		complain_of(qp->object.dev, qp->pd->context,
			    "a receive doorbell for qp %u, which has an SRQ", qp->object.handle);
		return;
	}
	if (!accept_doorbell(qp, &qp->rq, PVRDMA_QPS_INIT))
		return;
	if (qp->state == PVRDMA_QPS_ERR)
		flush(qp, &qp->rq, qp->recv_cq);
	else
		send_feed_starved(&qp->rq);
}
