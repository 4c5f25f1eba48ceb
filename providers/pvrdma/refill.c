// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Refills deep queues from CQEs that have not been polled. */

#include "compat/barrier.h"
#include "cookie.h"
#include "cq_ring.h"
#include "refill.h"
#include "table.h"

/*
 * How often a thread that keeps polling scans for CQs that nobody has polled since the last scan.
 */
#define PVRDMA_SCAN_PERIOD_NS (1000 * PVRDMA_NS_PER_US)
/* Reading a CQ costs a POLL, so scans read an idle CQ ever less often, down to one in this many. */
#define PVRDMA_MAX_SCAN_SPACING 128

/* Refills the deep queue that @cqe belongs to. Returns true for a marker, which may be removed. */
static int pvrdma_refill_from_cqe(void *part, const struct pvrdma_cqe *cqe)
{
	struct pvrdma_cq *cq = part;
	struct pvrdma_qp *qp = pvrdma_qp_table_find(cq->qps, le64toh(cqe->qp));
	uint64_t cookie = le64toh(cqe->wr_id);

	if (!qp)
		return false;
	if (!pvrdma_cookie_is_recv(cookie))
		return qp->send_cq == cq && pvrdma_sq_is_deep(&qp->sq) &&
		       pvrdma_backlog_handle_cqe(qp->sq.backlog, cookie) &&
		       pvrdma_cqe_is_marker(cqe);
	if (pvrdma_rq_is_deep(qp->rq))
		pvrdma_rq_read_ahead(qp->rq, cookie);
	return false;
}

/*
 * In a CQ whose lock is elided, markers stay until the CQ is polled. Each refill for a marker lets
 * its queue cause another marker, so those refills stop before markers can overflow the ring.
 */
static bool pvrdma_refill_has_room_for_markers(struct pvrdma_cq *cq, uint32_t ncqes)
{
	return !cq->lock.elided || ncqes + atomic_load(&cq->lookahead.nqueues) <= cq->ring.nslots;
}

/* Refills for the unread CQEs between @head and @tail. Returns whether one of them is a marker. */
static bool pvrdma_refill_from_ring(struct pvrdma_cq *cq, uint32_t head, uint32_t tail)
{
	uint32_t nslots = cq->ring.nslots, polls = atomic_load(&cq->batching.polls);
	uint32_t ncqes = pvrdma_index_wrap(tail - head, nslots);
	bool has_room = pvrdma_refill_has_room_for_markers(cq, ncqes);
	struct pvrdma_lookahead *ahead = &cq->lookahead;
	bool has_marker = false;

	if (polls != ahead->polls_at_index ||
	    pvrdma_index_wrap(ahead->index - head, nslots) > ncqes)
		ahead->index = head;
	ahead->polls_at_index = polls;

	for (; ahead->index != tail; ahead->index = pvrdma_index_wrap(ahead->index + 1, nslots)) {
		struct pvrdma_cqe cqe = *pvrdma_cq_slot(cq, ahead->index & (nslots - 1));

		/* If the CQ's lock is elided, a poll may have freed the slot during the copy. */
		pvrdma_read_barrier();
		if (pvrdma_index_load(&cq->ring.shared->cons_head) != head)
			break;
		if (has_room || !pvrdma_cqe_is_marker(&cqe))
			has_marker |= pvrdma_refill_from_cqe(cq, &cqe);
		ahead->idle_scans = 0;
	}
	return has_marker;
}

static struct pvrdma_cqe *pvrdma_refill_cqe_at(void *part, __u32 slot)
{
	return pvrdma_cq_slot(part, slot);
}

/*
 * Refills the deep queues that feed @cq. With @fetch, first rings POLL for the completions that the
 * host holds. The caller holds the QP table's mutex, which keeps the CQ and the QPs alive.
 */
static void pvrdma_refill_from_cq(struct pvrdma_cq *cq, bool fetch)
{
	uint32_t head, tail;

	if (fetch)
		pvrdma_cq_fetch_all(cq);

	pvrdma_lock(&cq->lock);
	head = pvrdma_index_load(&cq->ring.shared->cons_head);
	tail = pvrdma_index_load(&cq->ring.shared->prod_tail);
	/*
	 * Markers are removed, since the application did not size the CQ for them. They have to
	 * stay if the lock is elided, because then only the thread that polls may change the ring.
	 */
	if (pvrdma_indices_valid(tail, head, cq->ring.nslots) &&
	    pvrdma_refill_from_ring(cq, head, tail) && !cq->lock.elided)
		pvrdma_consumer_purge(&cq->ring, pvrdma_refill_cqe_at, pvrdma_refill_from_cqe, cq);
	pvrdma_unlock(&cq->lock);
}

/*
 * Called when a post finds a deep receive queue full. The device may have used receives whose CQEs
 * nobody has polled, and the application may know that, as it does after an SRQ limit event.
 */
void pvrdma_refill_all(struct pvrdma_context *context)
{
	struct pvrdma_cq *cq;

	pthread_mutex_lock(&context->qps.mutex);
	TAILQ_FOREACH(cq, &context->refill.cqs, lookahead.entry)
		pvrdma_refill_from_cq(cq, true);
	pthread_mutex_unlock(&context->qps.mutex);
}

/* A CQ that nobody polls is read at its 1st, 2nd, 4th, 8th idle scan, and so on. */
static bool pvrdma_scan_is_due(struct pvrdma_cq *cq)
{
	uint32_t polls = atomic_load(&cq->batching.polls), nidle;
	struct pvrdma_lookahead *ahead = &cq->lookahead;

	if (polls != ahead->polls_at_scan) {
		ahead->polls_at_scan = polls;
		ahead->idle_scans = 0;
		return false;
	}
	nidle = ++ahead->idle_scans;
	return !(nidle & (nidle - 1)) || nidle % PVRDMA_MAX_SCAN_SPACING == 0;
}

/*
 * Scans for CQs that nobody is polling, and refills their deep queues. Called by a short poll,
 * since the completion that it waits for may depend on the backlog of a queue that feeds another
 * CQ. Also called by posts to a deep send queue while its CQ has a send backlog.
 */
noinline void pvrdma_refill_unpolled(struct pvrdma_context *context)
{
	atomic_ullong *next_scan_ns = &context->refill.next_scan_ns;
	struct pvrdma_cq *cq;

	if (pvrdma_now_ns() < atomic_load(next_scan_ns) ||
	    pthread_mutex_trylock(&context->qps.mutex))
		return;

	TAILQ_FOREACH(cq, &context->refill.cqs, lookahead.entry) {
		if (pvrdma_scan_is_due(cq))
			pvrdma_refill_from_cq(cq, true);
	}
	atomic_store(next_scan_ns, pvrdma_now_ns() + PVRDMA_SCAN_PERIOD_NS);
	pthread_mutex_unlock(&context->qps.mutex);
}

/*
 * A solicited message may need a WR from a backlog, and a backlog moves only while the application
 * is awake. So once the user context has a backlog, each CQ that a deep queue feeds and that is
 * armed for solicited completions only is armed again, for any completion.
 */
void pvrdma_refill_widen_arms(struct pvrdma_context *context)
{
	struct pvrdma_cq *cq;

	/*
	 * Pairs with pvrdma_refill_save_arm(): if a backlog begins as a CQ is armed, at least one
	 * of the two threads sees both.
	 */
	if (!pvrdma_has_backlogs(context) || !atomic_load(&context->refill.has_solicited_arms))
		return;

	pthread_mutex_lock(&context->qps.mutex);
	atomic_store(&context->refill.has_solicited_arms, false);
	TAILQ_FOREACH(cq, &context->refill.cqs, lookahead.entry) {
		if (!atomic_load(&cq->lookahead.has_solicited_arm))
			continue;
		atomic_store(&cq->lookahead.has_solicited_arm, false);
		pvrdma_cq_ring(cq, PVRDMA_UAR_CQ_ARM);
		/*
		 * The device may have used up its ring already, and then no completion would come
		 * for this arm. The application need not poll again, so refill here.
		 */
		pvrdma_refill_from_cq(cq, true);
	}
	pthread_mutex_unlock(&context->qps.mutex);
}

/*
 * An application may sleep on one CQ for the reply to sends that wait in the backlog of a queue
 * that feeds another. No completion would wake it. So this has the driver give the armed CQ a
 * completion event about a millisecond later, and the application's next arm then refills the
 * queue. The caller holds the QP table's mutex.
 */
static void pvrdma_refill_wake(struct pvrdma_cq *base)
{
	if (pvrdma_cq_pending_arm(base))
		pvrdma_call_cq_method(base->verbs.cq.context->cmd_fd, RDMA_DRIVER_VMW_PVRDMA,
				      PVRDMA_METHOD_WAKE_CQ, PVRDMA_ATTR_CQ, &base->verbs.cq.handle,
				      1);
}

/*
 * Refills for as long as that shortens the backlog, since the device has often finished the WRs in
 * its ring long ago. Returns true if the backlog is then empty.
 */
static bool pvrdma_refill_empty_backlog(struct pvrdma_qp *qp)
{
	uint32_t length = pvrdma_backlog_length(qp->sq.backlog), length_before = UINT32_MAX;

	while (length && length < length_before) {
		pvrdma_refill_from_cq(qp->send_cq, true);
		length_before = length;
		length = pvrdma_backlog_length(qp->sq.backlog);
	}
	return !length;
}

/* Called after each post to a deep send queue, with the result of pvrdma_sq_commit_deep(). */
noinline void pvrdma_refill_after_send(struct pvrdma_qp *qp, bool has_begun_backlog)
{
	struct pvrdma_context *context = pvrdma_cq_context(qp->send_cq);
	struct pvrdma_cq *base;

	if (!has_begun_backlog) {
		if (atomic_load(&qp->send_cq->lookahead.nsend_backlogs))
			pvrdma_refill_unpolled(context);
		return;
	}

	pthread_mutex_lock(&context->qps.mutex);
	if (!pvrdma_refill_empty_backlog(qp)) {
		/*
		 * Pairs with pvrdma_refill_after_arm(): either this loop finds the arm, or that
		 * function finds the backlog.
		 */
		TAILQ_FOREACH(base, &context->refill.channel_cqs, lookahead.channel_entry) {
			if (base != qp->send_cq->growth.base)
				pvrdma_refill_wake(base);
		}
	}
	pthread_mutex_unlock(&context->qps.mutex);
	pvrdma_refill_widen_arms(context);
}

void pvrdma_refill_save_arm(struct pvrdma_cq *part, bool solicited_only)
{
	if (atomic_load(&part->lookahead.has_solicited_arm) != solicited_only)
		atomic_store(&part->lookahead.has_solicited_arm, solicited_only);
	if (solicited_only && atomic_load(&part->lookahead.nqueues))
		atomic_store(&pvrdma_cq_context(part)->refill.has_solicited_arms, true);
}

/*
 * Refills all deep queues before the application sleeps. If the device has used up a ring, no
 * completion might come to wake the application.
 *
 * Another CQ gets a POLL only if it has a send backlog. Its receive queues could run out too, but
 * they can have a backlog permanently, and a POLL for each such CQ at every arm would cost too many
 * VM exits.
 */
void pvrdma_refill_after_arm(struct pvrdma_cq *base, bool solicited_only)
{
	struct pvrdma_context *context = pvrdma_cq_context(base);
	bool needs_wake = false;
	struct pvrdma_cq *each;

	if (!pvrdma_has_backlogs(context))
		return;

	pvrdma_refill_widen_arms(context);
	pthread_mutex_lock(&context->qps.mutex);
	TAILQ_FOREACH(each, &context->refill.cqs, lookahead.entry) {
		atomic_uint *nsend_backlogs = &each->lookahead.nsend_backlogs;

		if (each->growth.base == base) {
			pvrdma_refill_from_cq(each, !solicited_only);
		} else {
			pvrdma_refill_from_cq(each, atomic_load(nsend_backlogs));
			needs_wake |= atomic_load(nsend_backlogs) && !pvrdma_cq_is_lost(each);
		}
	}
	if (needs_wake)
		pvrdma_refill_wake(base);
	pthread_mutex_unlock(&context->qps.mutex);
}

static void pvrdma_refill_add_queue(struct pvrdma_cq *cq)
{
	struct pvrdma_context *context = pvrdma_cq_context(cq);

	pthread_mutex_lock(&context->qps.mutex);
	if (!atomic_fetch_add(&cq->lookahead.nqueues, 1))
		TAILQ_INSERT_TAIL(&context->refill.cqs, cq, lookahead.entry);
	pthread_mutex_unlock(&context->qps.mutex);

	/* The CQ may be armed already, and the QP may bring an SRQ that has a backlog. */
	atomic_store(&context->refill.has_solicited_arms, true);
	pvrdma_refill_widen_arms(context);
}

static void pvrdma_refill_remove_queue(struct pvrdma_cq *cq)
{
	struct pvrdma_context *context = pvrdma_cq_context(cq);

	pthread_mutex_lock(&context->qps.mutex);
	if (atomic_fetch_sub(&cq->lookahead.nqueues, 1) == 1)
		TAILQ_REMOVE(&context->refill.cqs, cq, lookahead.entry);
	pthread_mutex_unlock(&context->qps.mutex);
}

void pvrdma_refill_add_qp(struct pvrdma_qp *qp)
{
	if (pvrdma_sq_is_deep(&qp->sq))
		pvrdma_refill_add_queue(qp->send_cq);
	if (pvrdma_rq_is_deep(qp->rq))
		pvrdma_refill_add_queue(qp->recv_cq);
}

void pvrdma_refill_remove_qp(struct pvrdma_qp *qp)
{
	if (pvrdma_rq_is_deep(qp->rq))
		pvrdma_refill_remove_queue(qp->recv_cq);
	if (pvrdma_sq_is_deep(&qp->sq))
		pvrdma_refill_remove_queue(qp->send_cq);
}

void pvrdma_refill_add_channel_cq(struct pvrdma_cq *base)
{
	struct pvrdma_context *context = pvrdma_cq_context(base);

	pthread_mutex_lock(&context->qps.mutex);
	TAILQ_INSERT_TAIL(&context->refill.channel_cqs, base, lookahead.channel_entry);
	pthread_mutex_unlock(&context->qps.mutex);
}

void pvrdma_refill_remove_channel_cq(struct pvrdma_cq *base)
{
	struct pvrdma_context *context = pvrdma_cq_context(base);

	pthread_mutex_lock(&context->qps.mutex);
	TAILQ_REMOVE(&context->refill.channel_cqs, base, lookahead.channel_entry);
	pthread_mutex_unlock(&context->qps.mutex);
}
