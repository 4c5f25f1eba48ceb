// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Refills deep receive queues from CQEs that have not been polled. */

#include "cookie.h"
#include "cq_ring.h"
#include "refill.h"
#include "table.h"

/* A CQ is neglected when nobody has polled it for this long. Reading ahead costs an exit. */
#define PVRDMA_NEGLECT_NS (1000 * PVRDMA_NS_PER_US)

static void pvrdma_refill_from_cqe(struct pvrdma_context *context, const struct pvrdma_cqe *cqe)
{
	struct pvrdma_qp *qp = pvrdma_qp_table_find(&context->qps, le64toh(cqe->qp));
	uint64_t cookie = le64toh(cqe->wr_id);

	if (qp && pvrdma_cookie_is_recv(cookie) && pvrdma_rq_is_deep(qp->rq))
		pvrdma_rq_foresee(qp->rq, cookie);
}

/*
 * Needs the QP table's mutex, which keeps the CQ and the QPs alive.
 *
 * If the CQ's lock is elided, its own thread may consume entries meanwhile, and the device may
 * reuse their slots. That does no harm: any cookie in the ring is of a WR that has completed.
 */
static void pvrdma_refill_from_cq(struct pvrdma_cq *cq)
{
	struct pvrdma_lookahead *ahead = &cq->lookahead;
	uint32_t nslots = cq->ring.nslots, head, tail, polls;

	pvrdma_lock(&cq->lock);
	polls = atomic_load(&cq->poller.polls);
	head = pvrdma_index_load(&cq->ring.shared->cons_head);
	tail = pvrdma_index_load(&cq->ring.shared->prod_tail);
	if (pvrdma_indices_valid(tail, head, nslots)) {
		if (polls != ahead->polls_at_index ||
		    pvrdma_index_wrap(ahead->index - head, nslots) >
			    pvrdma_index_wrap(tail - head, nslots))
			ahead->index = head;
		ahead->polls_at_index = polls;

		for (; ahead->index != tail;
		     ahead->index = pvrdma_index_wrap(ahead->index + 1, nslots))
			pvrdma_refill_from_cqe(pvrdma_cq_context(cq),
					       pvrdma_cq_slot(cq, ahead->index & (nslots - 1)));
	}
	pvrdma_unlock(&cq->lock);
}

static void pvrdma_refill_visit(struct pvrdma_context *context, bool only_neglected)
{
	struct pvrdma_cq *cq;

	pthread_mutex_lock(&context->qps.mutex);
	list_for_each(&context->refill.cqs, cq, lookahead.entry) {
		uint32_t polls = atomic_load(&cq->poller.polls);

		if (!only_neglected || polls == cq->lookahead.polls_at_visit) {
			pvrdma_cq_fetch_all(cq);
			pvrdma_refill_from_cq(cq);
		}
		cq->lookahead.polls_at_visit = polls;
	}
	pthread_mutex_unlock(&context->qps.mutex);
}

/* For a post that finds a deep queue full. The program may know better, as from a limit event. */
void pvrdma_refill_all(struct pvrdma_context *context)
{
	pvrdma_refill_visit(context, false);
}

/* For a poll that comes back short. What it waits for may wait for another CQ's deep queue. */
void pvrdma_refill_neglected(struct pvrdma_context *context)
{
	atomic_ullong *next_visit_ns = &context->refill.next_visit_ns;
	uint64_t now_ns = pvrdma_now_ns();

	if (now_ns < atomic_load_explicit(next_visit_ns, memory_order_relaxed))
		return;
	atomic_store_explicit(next_visit_ns, now_ns + PVRDMA_NEGLECT_NS, memory_order_relaxed);
	pvrdma_refill_visit(context, true);
}

/*
 * A solicited message may need a receive from the backlog, which moves only while the program
 * is awake. So once there is a backlog, a solicited-only arm is widened to any completion.
 */
void pvrdma_refill_widen_arms(struct pvrdma_context *context)
{
	struct pvrdma_cq *cq;

	/* Pairs with pvrdma_refill_after_arm(): a backlog and an arm cannot miss each other. */
	if (!pvrdma_has_backlogs(context) || !atomic_load(&context->refill.has_narrow_arms))
		return;

	pthread_mutex_lock(&context->qps.mutex);
	atomic_store(&context->refill.has_narrow_arms, false);
	list_for_each(&context->refill.cqs, cq, lookahead.entry) {
		if (!atomic_load(&cq->lookahead.has_narrow_arm))
			continue;
		atomic_store(&cq->lookahead.has_narrow_arm, false);
		pvrdma_cq_ring(cq, PVRDMA_UAR_CQ_ARM);
		/* The program need not poll after this arm, and the ring may be used up already. */
		pvrdma_cq_fetch_all(cq);
		pvrdma_refill_from_cq(cq);
	}
	pthread_mutex_unlock(&context->qps.mutex);
}

/* With the device's ring used up, no completion could come to end the program's sleep. */
void pvrdma_refill_after_arm(struct pvrdma_cq *cq, bool solicited_only)
{
	struct pvrdma_context *context = pvrdma_cq_context(cq);

	atomic_store(&cq->lookahead.has_narrow_arm, solicited_only);
	if (!atomic_load(&cq->lookahead.nqps))
		return;

	if (solicited_only) {
		atomic_store(&context->refill.has_narrow_arms, true);
		pvrdma_refill_widen_arms(context);
	} else if (pvrdma_has_backlogs(context)) {
		pthread_mutex_lock(&context->qps.mutex);
		pvrdma_refill_from_cq(cq);
		pthread_mutex_unlock(&context->qps.mutex);
	}
}

void pvrdma_refill_add_qp(struct pvrdma_qp *qp)
{
	struct pvrdma_cq *cq = to_cq(qp->verbs.qp.recv_cq);
	struct pvrdma_context *context = pvrdma_cq_context(cq);

	if (!pvrdma_rq_is_deep(qp->rq))
		return;

	pthread_mutex_lock(&context->qps.mutex);
	if (!atomic_fetch_add(&cq->lookahead.nqps, 1))
		list_add_tail(&context->refill.cqs, &cq->lookahead.entry);
	pthread_mutex_unlock(&context->qps.mutex);

	/* The CQ may be armed already, and an SRQ may have a backlog. */
	atomic_store(&context->refill.has_narrow_arms, true);
	pvrdma_refill_widen_arms(context);
}

void pvrdma_refill_remove_qp(struct pvrdma_qp *qp)
{
	struct pvrdma_cq *cq = to_cq(qp->verbs.qp.recv_cq);
	struct pvrdma_context *context = pvrdma_cq_context(cq);

	if (!pvrdma_rq_is_deep(qp->rq))
		return;

	pthread_mutex_lock(&context->qps.mutex);
	if (atomic_fetch_sub(&cq->lookahead.nqps, 1) == 1)
		list_del(&cq->lookahead.entry);
	pthread_mutex_unlock(&context->qps.mutex);
}
