// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Completes the WRs of the QPs that a reset has lost, since the device never will.
 *
 * At a reset, the driver marks every CQ, SRQ and QP as lost (lost.h), and marks each QP before its
 * CQs. It reports fatal asynchronous events, and gives one completion event to each CQ that has had
 * a QP, so that a sleeping application wakes and polls. The provider then acts as the device would
 * for QPs in the error state:
 *
 * - A poll returns the CQEs that are still in the ring. It then returns IBV_WC_WR_FLUSH_ERR for
 *   each outstanding WR of the CQ's QPs. No CQE is written for these: each work completion is made
 *   from the WR's record.
 * - A post is accepted, unless the QP is in RESET, and a later poll flushes it. An SRQ accepts
 *   receives too, but they never complete.
 * - An arm gives a completion event as soon as there is a WR to flush.
 *
 * Lost CQs, SRQs, QPs and MRs never work again, so the application should destroy them. Its user
 * context, PDs and address handles stay usable, so it can create new queues and connect again. The
 * in-tree driver marks nothing, so none of this happens there.
 */

#include "cq_ring.h"
#include "flush.h"

void pvrdma_flush_init(struct pvrdma_cq *cq)
{
	pthread_mutex_init(&cq->flush.mutex, NULL);
	TAILQ_INIT(&cq->flush.feeders);
	cq->flush.soft_arm.cq = &cq->verbs.cq;
}

void pvrdma_flush_fini(struct pvrdma_cq *cq)
{
	pthread_mutex_destroy(&cq->flush.mutex);
}

static void pvrdma_feeder_add(struct pvrdma_feeder *feeder, struct pvrdma_qp *qp,
			      struct pvrdma_cq *cq)
{
	struct pvrdma_flush *flush = &cq->flush;

	feeder->qp = qp;
	pthread_mutex_lock(&flush->mutex);
	TAILQ_INSERT_TAIL(&flush->feeders, feeder, entry);
	flush->nfeeders++;
	pthread_mutex_unlock(&flush->mutex);
}

static void pvrdma_feeder_remove(struct pvrdma_feeder *feeder, struct pvrdma_cq *cq)
{
	struct pvrdma_flush *flush = &cq->flush;

	pthread_mutex_lock(&flush->mutex);
	TAILQ_REMOVE(&flush->feeders, feeder, entry);
	flush->nfeeders--;
	pthread_mutex_unlock(&flush->mutex);
}

/*
 * Lists the QP's queues in their CQs. An SRQ is left out, since verbs never flushes its receives.
 */
void pvrdma_flush_add_qp(struct pvrdma_qp *qp)
{
	pvrdma_feeder_add(&qp->send_feeder, qp, qp->send_cq);
	if (pvrdma_qp_owns_rq(qp))
		pvrdma_feeder_add(&qp->recv_feeder, qp, qp->recv_cq);
}

/* On return, no thread is flushing the QP. */
void pvrdma_flush_remove_qp(struct pvrdma_qp *qp)
{
	if (pvrdma_qp_owns_rq(qp))
		pvrdma_feeder_remove(&qp->recv_feeder, qp->recv_cq);
	pvrdma_feeder_remove(&qp->send_feeder, qp->send_cq);
}

static bool pvrdma_feeder_is_sq(const struct pvrdma_feeder *feeder)
{
	return feeder == &feeder->qp->send_feeder;
}

/*
 * Flushes the queue's oldest WR into @wc, if the queue has one. That WR may be an unsignalled send
 * that succeeded. The provider cannot tell such a send from one that never left, whose loss must be
 * reported.
 */
static bool pvrdma_feeder_flush_one(struct pvrdma_feeder *feeder, struct ibv_wc *wc)
{
	struct ibv_wc flushed = { .status = IBV_WC_WR_FLUSH_ERR };
	struct pvrdma_qp *qp = feeder->qp;
	struct pvrdma_recv_record recv;

	if (pvrdma_feeder_is_sq(feeder)) {
		const struct pvrdma_send_record *send = pvrdma_sq_find_oldest(&qp->sq);

		if (!send)
			return false;
		flushed.wr_id = send->wr_id;
		flushed.opcode = send->wc_opcode;
		pvrdma_sq_retire(&qp->sq, send);
	} else {
		if (!pvrdma_rq_retire_oldest(qp->rq, &recv))
			return false;
		flushed.wr_id = recv.wr_id;
		flushed.opcode = IBV_WC_RECV;
	}
	flushed.qp_num = qp->verbs.qp.qp_num;
	*wc = flushed;
	return true;
}

/*
 * Flushes one WR. The queues take turns, because otherwise an application that posts each flushed
 * WR again would never see the WRs of the other queues.
 */
static bool pvrdma_flush_one(struct pvrdma_flush *flush, struct ibv_wc *wc)
{
	for (uint32_t i = 0; i < flush->nfeeders; i++) {
		struct pvrdma_feeder *feeder = TAILQ_FIRST(&flush->feeders);

		TAILQ_REMOVE(&flush->feeders, feeder, entry);
		TAILQ_INSERT_TAIL(&flush->feeders, feeder, entry);
		if (pvrdma_feeder_flush_one(feeder, wc))
			return true;
	}
	return false;
}

/*
 * Flushes up to @nentries WRs into @wc, and returns their number. The caller holds the CQ's lock,
 * and has taken every CQE from its ring.
 */
int pvrdma_flush_poll(struct pvrdma_cq *cq, struct ibv_wc *wc, int nentries)
{
	int count = 0;

	pthread_mutex_lock(&cq->flush.mutex);
	while (count < nentries && pvrdma_flush_one(&cq->flush, &wc[count]))
		count++;
	pthread_mutex_unlock(&cq->flush.mutex);
	pvrdma_count(cq->counters, PVRDMA_COUNTER_FLUSH_ERRORS, count);
	return count;
}

static bool pvrdma_flush_is_pending(struct pvrdma_flush *flush)
{
	struct pvrdma_feeder *feeder;
	bool is_pending = false;

	pthread_mutex_lock(&flush->mutex);
	TAILQ_FOREACH(feeder, &flush->feeders, entry) {
		is_pending = pvrdma_feeder_is_sq(feeder) ? pvrdma_sq_has_wrs(&feeder->qp->sq) :
							   pvrdma_rq_has_wrs(feeder->qp->rq);
		if (is_pending)
			break;
	}
	pthread_mutex_unlock(&flush->mutex);
	return is_pending;
}

/*
 * Arms a lost CQ. If a WR is already waiting to be flushed, the completion event comes at once: an
 * application that posts and then arms may rely on the completion coming after the arm. A flush is
 * an error, so it also satisfies an arm for solicited completions only.
 */
void pvrdma_flush_arm(struct pvrdma_cq *base)
{
	struct pvrdma_cq *part;

	if (!base->verbs.cq.channel)
		return;

	/*
	 * Pairs with pvrdma_soft_arm_fire() in a post: either the post finds the arm, or this
	 * function finds the post's WR.
	 */
	(void)__atomic_exchange_n(&base->flush.soft_arm.is_armed, true, __ATOMIC_SEQ_CST);
	pvrdma_cq_for_each_part(part, base) {
		if (pvrdma_flush_is_pending(&part->flush))
			pvrdma_soft_arm_fire(&base->flush.soft_arm);
	}
}
