// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Takes CQEs from a CQ's ring, checks them, and retires their WRs. */

#include "cookie.h"
#include "cq_ring.h"
#include "grh.h"
#include "table.h"
#include "wc.h"

/* CQEs are copied out of the ring in groups of up to this many. */
#define PVRDMA_CQE_GROUP 32

enum pvrdma_cqe_outcome {
	PVRDMA_CQE_COMPLETION, /* the CQE has filled a work completion */
	PVRDMA_CQE_MARKER, /* the application did not ask for the CQE: see backlog.h */
	PVRDMA_CQE_BAD, /* the CQE is for no outstanding WR of a queue that feeds the CQ */
};

static void pvrdma_wc_retire_send(struct pvrdma_qp *qp, const struct pvrdma_send_record *record,
				  struct ibv_wc *wc)
{
	wc->wr_id = record->wr_id;
	wc->opcode = record->wc_opcode;
	pvrdma_sq_retire(&qp->sq, record);
}

static void pvrdma_cq_count_recv(struct pvrdma_cq *cq, const struct ibv_wc *wc)
{
	uint64_t *counters = cq->counters;

	pvrdma_count(counters, PVRDMA_COUNTER_RX_BYTES, wc->byte_len);
	pvrdma_count(counters, PVRDMA_COUNTER_RX_MESSAGES, 1);
}

static __cold void pvrdma_cq_count_bad_cqe(struct pvrdma_cq *cq)
{
	pvrdma_count(cq->counters, PVRDMA_COUNTER_BAD_CQES, 1);
	pvrdma_verbs_warn(cq->verbs.cq.context, "CQ %u: discarded a CQE for no known WR\n",
			  cq->handle);
}

static __cold void pvrdma_cqe_report_error(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
					   const struct pvrdma_cqe *cqe, struct ibv_wc *wc)
{
	bool is_recv = pvrdma_cookie_is_recv(le64toh(cqe->wr_id));

	pvrdma_cqe_decode_error(qp, cqe, wc);
	if (!is_recv || wc->status != IBV_WC_WR_FLUSH_ERR)
		pvrdma_qp_start_flush(qp);
	pvrdma_context_count_change(cq->verbs.cq.context);
	pvrdma_count(cq->counters, pvrdma_error_counter(le32toh(cqe->status)), 1);
}

static enum pvrdma_cqe_outcome pvrdma_cqe_complete_send(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
							const struct pvrdma_cqe *cqe,
							struct ibv_wc *wc)
{
	bool is_success = le32toh(cqe->status) == PVRDMA_WC_SUCCESS;
	const struct pvrdma_send_record *record;
	uint64_t cookie = le64toh(cqe->wr_id);

	if (unlikely(pvrdma_sq_is_deep(&qp->sq))) {
		if (!pvrdma_backlog_handle_cqe(qp->sq.backlog, cookie))
			return PVRDMA_CQE_BAD;
		if (pvrdma_cqe_is_marker(cqe))
			return PVRDMA_CQE_MARKER;
		cookie &= ~PVRDMA_COOKIE_MARKER;
	}

	record = pvrdma_sq_find(&qp->sq, cookie);
	if (unlikely(!record))
		return PVRDMA_CQE_BAD;
	if (is_success)
		pvrdma_cqe_decode_send(qp, cqe, wc);
	else
		pvrdma_cqe_report_error(cq, qp, cqe, wc);
	pvrdma_wc_retire_send(qp, record, wc);
	return PVRDMA_CQE_COMPLETION;
}

static bool pvrdma_cqe_complete_recv(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
				     const struct pvrdma_cqe *cqe, struct ibv_wc *wc)
{
	struct pvrdma_recv_record record;

	if (unlikely(!pvrdma_rq_retire(qp->rq, le64toh(cqe->wr_id), &record)))
		return false;
	if (le32toh(cqe->status) == PVRDMA_WC_SUCCESS) {
		pvrdma_cqe_decode_recv(qp, cqe, wc);
		pvrdma_cq_count_recv(cq, wc);
		if (qp->verbs.qp.qp_type == IBV_QPT_UD)
			wc->sl = pvrdma_packet_type(qp, cqe, &record.first_sge);
	} else {
		pvrdma_cqe_report_error(cq, qp, cqe, wc);
	}
	wc->wr_id = record.wr_id;
	return true;
}

/*
 * Tells the watch whether a CQE came unasked or late. For a UD queue, one late CQE ends the watch.
 * That queue's next CQE may be for another peer and come unasked, so waiting for several late CQEs
 * in a row would not work.
 */
static void pvrdma_cq_count_arrival(struct pvrdma_cq *cq, struct pvrdma_qp *qp, bool is_recv)
{
	struct pvrdma_late_cqes *late = is_recv ? &qp->late_receives : &qp->late_sends;
	bool is_rc = qp->verbs.qp.qp_type == IBV_QPT_RC;

	if (cq->watch.arrival == PVRDMA_ARRIVAL_UNASKED)
		pvrdma_watch_clear_late(&cq->watch, late);
	else if (cq->watch.arrival == PVRDMA_ARRIVAL_LATE)
		pvrdma_watch_count_late(&cq->watch, late, is_rc ? PVRDMA_WATCH_RC_LATE_CQES : 1);
}

static enum pvrdma_cqe_outcome pvrdma_cqe_complete(struct pvrdma_cq *cq,
						   const struct pvrdma_cqe *cqe, struct ibv_wc *wc)
{
	struct pvrdma_qp *qp = pvrdma_qp_table_find(cq->qps, le64toh(cqe->qp));
	bool is_recv = pvrdma_cookie_is_recv(le64toh(cqe->wr_id));

	if (unlikely(!qp || (is_recv ? qp->recv_cq : qp->send_cq) != cq))
		return PVRDMA_CQE_BAD;

	pvrdma_cq_count_arrival(cq, qp, is_recv);
	if (!is_recv)
		return pvrdma_cqe_complete_send(cq, qp, cqe, wc);
	return pvrdma_cqe_complete_recv(cq, qp, cqe, wc) ? PVRDMA_CQE_COMPLETION : PVRDMA_CQE_BAD;
}

/*
 * Copies up to @ncqes CQEs out of the ring, and frees their slots with one store. The slots must be
 * freed before the WRs are retired, because another thread can then post a WR whose CQE needs a
 * slot.
 */
static int pvrdma_cq_copy_out(struct pvrdma_cq *cq, struct pvrdma_cqe *cqes, int ncqes)
{
	int ncopied = 0, slot;

	while (ncopied < ncqes && (slot = pvrdma_consumer_peek(&cq->ring)) >= 0) {
		cqes[ncopied++] = *pvrdma_cq_slot(cq, slot);
		pvrdma_consumer_advance(&cq->ring);
	}
	pvrdma_consumer_publish(&cq->ring);
	return ncopied;
}

/*
 * Fills @wc from index *@count up to @nentries, and advances *@count. The caller holds the CQ's
 * lock. Returns 0 if @wc is full, ENOENT if the ring has too few CQEs, or EIO if it is corrupt.
 */
noinline __flatten int pvrdma_cq_take(struct pvrdma_cq *cq, struct ibv_wc *wc, int *count,
				      int nentries)
{
	while (*count < nentries) {
		struct pvrdma_cqe cqes[PVRDMA_CQE_GROUP];
		int ncqes = pvrdma_consumer_peek(&cq->ring);

		if (ncqes < 0)
			return ncqes == PVRDMA_RING_CORRUPT ? EIO : ENOENT;

		ncqes = pvrdma_cq_copy_out(cq, cqes, min(nentries - *count, PVRDMA_CQE_GROUP));
		for (int i = 0; i < ncqes; i++) {
			enum pvrdma_cqe_outcome outcome;

			outcome = pvrdma_cqe_complete(cq, &cqes[i], &wc[*count]);
			if (likely(outcome == PVRDMA_CQE_COMPLETION))
				++*count;
			else if (outcome == PVRDMA_CQE_MARKER)
				cq->took_marker = true;
			else
				pvrdma_cq_count_bad_cqe(cq);
		}
	}
	return 0;
}

static void pvrdma_cq_free_slot(struct pvrdma_cq *cq)
{
	pvrdma_consumer_advance(&cq->ring);
	pvrdma_consumer_store_head(&cq->ring);
}

static bool pvrdma_cq_take_send(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
				const struct pvrdma_cqe *cqe, uint64_t cookie, struct ibv_wc *wc)
{
	const struct pvrdma_send_record *record;

	if (unlikely(qp->plain_send_cq != cq))
		return false;
	record = pvrdma_sq_find(&qp->sq, cookie);
	if (unlikely(!record))
		return false;

	pvrdma_cqe_decode_send(qp, cqe, wc);
	pvrdma_cq_free_slot(cq);
	pvrdma_wc_retire_send(qp, record, wc);
	pvrdma_watch_clear_late(&cq->watch, &qp->late_sends);
	return true;
}

/*
 * Here the WR is retired before the CQE's slot is freed, unlike in pvrdma_cq_copy_out(). That is
 * safe because retiring makes no room for posts in a receive queue that is not deep.
 */
static bool pvrdma_cq_take_recv(struct pvrdma_cq *cq, struct pvrdma_qp *qp,
				const struct pvrdma_cqe *cqe, uint64_t cookie, struct ibv_wc *wc)
{
	if (unlikely(qp->plain_recv_cq != cq || !pvrdma_rq_try_retire(qp->rq, cookie, &wc->wr_id)))
		return false;

	pvrdma_cqe_decode_recv(qp, cqe, wc);
	pvrdma_cq_count_recv(cq, wc);
	pvrdma_cq_free_slot(cq);
	pvrdma_watch_clear_late(&cq->watch, &qp->late_receives);
	return true;
}

/*
 * The fast path of a poll, which decodes the next CQE in its slot. The caller holds the CQ's lock.
 * It handles only a success that involves no deep queue or datagram receive, and that the watch
 * need not count. Otherwise it returns false, and leaves the CQE for pvrdma_cq_take().
 */
bool pvrdma_cq_take_plain(struct pvrdma_cq *cq, struct ibv_wc *wc)
{
	const struct pvrdma_cqe *cqe;
	struct pvrdma_qp *qp;
	uint64_t cookie;

	if (pvrdma_consumer_refresh(&cq->ring) <= 0)
		return false;
	cqe = pvrdma_cq_slot(cq, pvrdma_consumer_slot(&cq->ring));
	qp = pvrdma_qp_table_find(cq->qps, le64toh(cqe->qp));
	if (unlikely(!qp || (le32toh(cqe->status) != PVRDMA_WC_SUCCESS) |
				    (cq->watch.arrival != PVRDMA_ARRIVAL_UNASKED)))
		return false;

	/* Read the cookie only once, so that the device cannot change it after it is checked. */
	cookie = le64toh(*(const volatile __le64 *)&cqe->wr_id);
	if (pvrdma_cookie_is_recv(cookie))
		return pvrdma_cq_take_recv(cq, qp, cqe, cookie, wc);
	return pvrdma_cq_take_send(cq, qp, cqe, cookie, wc);
}
