// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Resizes completion queues.
 *
 * The device is not known to resize a CQ (U22), and cannot move a QP to another CQ. So a CQ grows
 * by gaining a further device CQ of the new size, called a part. QPs that are created from then on
 * feed the new part, and older QPs stay with theirs. The application knows only the first part,
 * called the base. Polling or arming the base polls or arms the other parts too.
 */

#include <stdio.h>

#include "cq_ring.h"
#include "table.h"

/* Counts the CQEs in all parts. Returns a negative number if a ring is corrupt. */
static int pvrdma_cq_count_cqes(struct pvrdma_cq *base)
{
	struct pvrdma_cq *part;
	int total = 0, count;

	pvrdma_cq_for_each_part(part, base) {
		pvrdma_cq_fetch_all(part);
		pvrdma_lock(&part->lock);
		count = pvrdma_consumer_refresh(&part->ring);
		pvrdma_unlock(&part->lock);
		if (count < 0)
			return count;
		total += count;
	}
	return total;
}

/* A QP that is connected and has never had a receive posted is assumed to receive nothing. */
static bool pvrdma_qp_may_receive(struct pvrdma_qp *qp)
{
	return atomic_load(&qp->state) < IBV_QPS_RTR || pvrdma_rq_was_ever_posted_to(qp->rq);
}

/* An SRQ counts only once in each @walk of the QP table, however many QPs share it. */
static uint32_t pvrdma_qp_count_recv_depth(struct pvrdma_qp *qp, uint64_t walk)
{
	struct pvrdma_srq *srq;

	if (pvrdma_qp_owns_rq(qp))
		return qp->asked_recv_depth;
	srq = container_of(qp->rq, struct pvrdma_srq, rq);
	if (srq->last_walk == walk)
		return 0;
	srq->last_walk = walk;
	return srq->rq.attr.depth;
}

/* How many completions the QPs that feed @part can be expected to leave in it. */
static uint64_t pvrdma_cq_demand(struct pvrdma_cq *part)
{
	struct pvrdma_qp_table *table = &pvrdma_cq_context(part)->qps;
	uint64_t sends = 0, receives = 0, likely_receives = 0;

	pthread_mutex_lock(&table->mutex);
	table->nwalks++;
	for (uint32_t handle = 0; handle <= PVRDMA_CQE_QP_MASK; handle++) {
		struct pvrdma_qp *qp = pvrdma_qp_table_find(table->slots, handle);

		if (qp && qp->send_cq == part)
			sends += qp->asked_send_depth;
		if (qp && qp->recv_cq == part) {
			uint32_t depth = pvrdma_qp_count_recv_depth(qp, table->nwalks);

			receives += depth;
			likely_receives += pvrdma_qp_may_receive(qp) ? depth : 0;
		}
	}
	pthread_mutex_unlock(&table->mutex);
	return max(sends + likely_receives, receives);
}

/*
 * If the QPs that already feed @part could overflow it, the application may be resizing the CQ for
 * their sake. A new part would not help them, so the resize is refused.
 */
static bool pvrdma_cq_is_too_small_for_its_qps(struct pvrdma_cq *part, uint32_t cqe)
{
	static bool has_explained;
	uint64_t demand = pvrdma_cq_demand(part);

	if (demand <= part->ring.nslots)
		return false;
	/* The driver does not know of this limit, so the kernel log cannot explain it. */
	if (!__atomic_exchange_n(&has_explained, true, __ATOMIC_RELAXED))
		fprintf(stderr,
			"libpvrdma: a CQ of %u cannot grow to %u: its QPs, with %llu WRs, would keep the old size\n",
			part->ring.nslots, cqe, (unsigned long long)demand);
	return true;
}

static int pvrdma_cq_grow(struct pvrdma_cq *base, uint32_t cqe)
{
	struct pvrdma_cq *older = pvrdma_cq_newest_part(base), *part;

	if (!pvrdma_cq_has_methods(base) || !pvrdma_cq_context(base)->deep_queues ||
	    pvrdma_cq_is_too_small_for_its_qps(older, cqe))
		return EOPNOTSUPP;

	part = pvrdma_cq_create_part(base, cqe);
	if (!part)
		return errno;
	part->growth.older = older;
	__atomic_store_n(&base->growth.newest, part, __ATOMIC_SEQ_CST);
	base->verbs.cq.cqe = part->ring.nslots;
	return 0;
}

/* The CQ keeps its size, since verbs allows a CQ to be larger than was asked for. */
static int pvrdma_cq_shrink(struct pvrdma_cq *base, int cqe)
{
	int ncqes = pvrdma_cq_count_cqes(base);

	if (ncqes < 0)
		return EIO;
	return cqe < ncqes ? EINVAL : 0;
}

int pvrdma_resize_cq(struct ibv_cq *ibcq, int cqe)
{
	struct pvrdma_cq *base = to_cq(ibcq);
	int err = pvrdma_cq_check_size(ibcq->context, cqe);

	if (err)
		return pvrdma_result(err);

	pthread_mutex_lock(&base->growth.mutex);
	err = cqe > ibcq->cqe ? pvrdma_cq_grow(base, cqe) : pvrdma_cq_shrink(base, cqe);
	pthread_mutex_unlock(&base->growth.mutex);
	return pvrdma_result(err);
}

/*
 * Chooses the part that a new queue feeds. The CQ may have been armed before that part existed or
 * had a queue, so a pending arm is rung for the part too.
 */
static struct pvrdma_cq *pvrdma_cq_attach_queue(struct pvrdma_cq *base)
{
	struct pvrdma_cq *part = pvrdma_cq_newest_part(base);
	uint32_t arm;

	/*
	 * Pairs with pvrdma_req_notify_cq(): either the arm finds this queue, or the load below
	 * finds the arm.
	 */
	atomic_fetch_add(&part->growth.nqueues, 1);
	if (!pvrdma_cq_is_grown(base))
		return part;

	arm = pvrdma_cq_pending_arm(base);
	if (arm == PVRDMA_ARM_SOLICITED)
		atomic_store(&part->lookahead.has_solicited_arm, true);
	if (arm)
		pvrdma_cq_ring_arm(part, arm == PVRDMA_ARM_SOLICITED);
	return part;
}

/* Chooses the parts that a new QP will feed. */
void pvrdma_qp_attach_cqs(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr)
{
	qp->send_cq = pvrdma_cq_attach_queue(to_cq(attr->send_cq));
	qp->recv_cq = pvrdma_cq_attach_queue(to_cq(attr->recv_cq));
	qp->asked_send_depth = attr->cap.max_send_wr;
	qp->asked_recv_depth = attr->cap.max_recv_wr;
}

void pvrdma_qp_detach_cqs(struct pvrdma_qp *qp)
{
	atomic_fetch_sub(&qp->recv_cq->growth.nqueues, 1);
	atomic_fetch_sub(&qp->send_cq->growth.nqueues, 1);
}
