// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sizes and allocates the queues of a QP: docs/abi/pvrdma-device.md, 14.2. */

#include <sys/param.h>
#include <sys/resource.h>

#include "commands.h"
#include "provider.h"

/* Sends the driver a request for @cap with no rings, so that it refuses and logs the limit. */
static int pvrdma_qp_refuse(const struct ibv_qp_init_attr_ex *wanted, struct ibv_qp_cap cap)
{
	struct ibv_qp_init_attr_ex attr = { .comp_mask = IBV_QP_INIT_ATTR_PD, .pd = wanted->pd };
	struct pvrdma_qp_cmd_resp resp;
	struct pvrdma_qp_cmd cmd = {};
	struct pvrdma_qp refused = {};

	memcpy(&attr, wanted, offsetof(struct ibv_qp_init_attr_ex, comp_mask));
	attr.cap = cap;
	libibverbs.ibv_cmd_create_qp_ex(attr.pd->context, &refused.verbs, &attr, &cmd.core,
					sizeof(cmd), &resp.core, sizeof(resp));
	return EINVAL;
}

static bool pvrdma_qp_serves_depth(const struct pvrdma_context *context, uint32_t max_wr)
{
	return pvrdma_depth_is_served(max(max_wr, 1U), context->limits.max_qp_wr,
				      context->deep_queues);
}

static int pvrdma_qp_check_cap(const struct ibv_qp_init_attr_ex *attr)
{
	struct pvrdma_context *context = to_context(attr->pd->context);
	const struct ibv_qp_cap *cap = &attr->cap;
	uint32_t max_sge = context->limits.max_sge;
	/*
	 * Pass on only the size that is too large. Otherwise the driver might log a depth that the
	 * provider would have served with a backlog.
	 */
	struct ibv_qp_cap excess = { 1, 1, 1, 1, 0 };

	if (!pvrdma_qp_serves_depth(context, cap->max_send_wr))
		excess.max_send_wr = cap->max_send_wr;
	else if (cap->max_send_sge > max_sge)
		excess.max_send_sge = cap->max_send_sge;
	else if (!attr->srq && !pvrdma_qp_serves_depth(context, cap->max_recv_wr))
		excess.max_recv_wr = cap->max_recv_wr;
	else if (!attr->srq && cap->max_recv_sge > max_sge)
		excess.max_recv_sge = cap->max_recv_sge;
	else if (cap->max_inline_data > PVRDMA_MAX_INLINE_DATA)
		excess.max_inline_data = cap->max_inline_data;
	else
		return 0;

	/* Only once: libfabric finds the inline limit by bisection, and would fill the log. */
	if (excess.max_inline_data &&
	    __atomic_exchange_n(&context->has_refused_inline, true, __ATOMIC_RELAXED))
		return EINVAL;
	return pvrdma_qp_refuse(attr, excess);
}

/*
 * Inline buffers may take half of the memlock limit, which leaves the rest for what the application
 * pins later. The limit does not apply to root.
 */
static bool pvrdma_inline_fits_memlock(size_t nbytes)
{
	struct rlimit limit;

	return !geteuid() || getrlimit(RLIMIT_MEMLOCK, &limit) || nbytes <= limit.rlim_cur / 2;
}

static struct ibv_mr *pvrdma_qp_pin_inline(struct pvrdma_qp *qp, struct ibv_pd *pd, uint64_t npages)
{
	atomic_size_t *inline_bytes = &to_context(pd->context)->inline_bytes;
	struct pvrdma_buf *buf = &qp->inline_buf;
	struct ibv_mr *mr;

	if (!pvrdma_inline_fits_memlock(atomic_load(inline_bytes) + npages * PVRDMA_PAGE_SIZE) ||
	    pvrdma_buf_alloc(buf, to_pd(pd), PVRDMA_BUF_INLINE, npages))
		return NULL;

	/*
	 * Ask for write access. A read-only pin of an untouched page would pin the zero page, and
	 * the device would never see the data that is copied in later.
	 */
	mr = pvrdma_reg_mr(pd, buf->addr, buf->size, (uintptr_t)buf->addr, IBV_ACCESS_LOCAL_WRITE);
	if (mr)
		atomic_fetch_add(inline_bytes, buf->size);
	else
		pvrdma_buf_free(buf);
	return mr;
}

/*
 * The device has no known format for inline data (U1), so the provider copies such data to an MR of
 * its own and sends it from there. That MR is pinned after the QP's rings. If pinning fails, the QP
 * is granted no inline data, as by the stock provider.
 */
void pvrdma_qp_grant_inline(struct pvrdma_qp *qp, struct ibv_pd *pd, uint32_t max_inline_data)
{
	/* Whole cache lines, since the device reads one slot while a post fills the next. */
	uint32_t max_inline = roundup(max_inline_data, PVRDMA_CACHELINE_SIZE);
	struct pvrdma_sq_attr *queue = &qp->sq.attr;

	if (!max_inline)
		return;

	qp->inline_mr = pvrdma_qp_pin_inline(qp, pd, pvrdma_ring_npages(queue->nslots, max_inline));
	qp->was_denied_inline = !qp->inline_mr;
	if (qp->was_denied_inline)
		return;
	queue->max_inline = max_inline;
	queue->inline_slots = qp->inline_buf.addr;
	queue->inline_lkey = qp->inline_mr->lkey;
}

/* Also changes @queue, so that it posts to the backlog instead of the device's ring. */
static struct pvrdma_backlog *pvrdma_qp_alloc_backlog(struct pvrdma_qp *qp,
						      struct pvrdma_sq_attr *queue, uint32_t depth)
{
	struct pvrdma_context *context = to_context(qp->send_cq->verbs.cq.context);
	struct pvrdma_backlog_attr attr = {
		.header = queue->header,
		.device_slots = queue->slots,
		.nslots = queue->nslots,
		.depth = depth,
		.stride = pvrdma_sq_stride(queue->max_sge),
		.signals_all = qp->implied_send_flags & IBV_SEND_SIGNALED,
		.doorbell = &qp->sq.doorbell,
		.context_count = &context->refill.nbacklogs,
		.cq_count = &qp->send_cq->lookahead.nsend_backlogs,
	};
	struct pvrdma_backlog *backlog = pvrdma_backlog_alloc(&attr);

	if (backlog) {
		queue->slots = backlog->slots;
		queue->nslots = depth;
	}
	return backlog;
}

static int pvrdma_qp_alloc_sq(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr)
{
	uint32_t depth = pvrdma_ring_slots(attr->cap.max_send_wr);
	struct pvrdma_backlog *backlog = NULL;
	struct pvrdma_pd *pd = to_pd(attr->pd);
	struct pvrdma_sq_attr queue = {
		.nslots = min_t(uint32_t, depth, to_context(attr->pd->context)->limits.max_qp_wr),
		.max_sge = max(attr->cap.max_send_sge, 1U),
		.lane = qp->send_lane,
		.soft_arm = &to_cq(attr->send_cq)->flush.soft_arm,
		.single_threaded = pd->parent.td,
	};
	uint64_t npages = pvrdma_ring_npages(queue.nslots, pvrdma_sq_stride(queue.max_sge));
	int err;

	err = pvrdma_buf_alloc(&qp->sq_buf, pd, PVRDMA_BUF_SQ, PVRDMA_QP_NUM_HEADER_PAGES + npages);
	if (err)
		return err;
	queue.header = pvrdma_buf_header(&qp->sq_buf);
	queue.slots = pvrdma_buf_slots(&qp->sq_buf);
	if (depth > queue.nslots) {
		backlog = pvrdma_qp_alloc_backlog(qp, &queue, depth);
		if (!backlog)
			return ENOMEM;
	}

	err = pvrdma_sq_init(&qp->sq, &queue, backlog);
	if (err && backlog)
		pvrdma_backlog_free(backlog);
	return err;
}

/*
 * Polls change a receive queue too, so its lock is elided only if its CQ is in its thread domain.
 */
static bool pvrdma_rq_is_single_threaded(const struct pvrdma_pd *pd, const struct pvrdma_cq *cq)
{
	return pd->parent.td && cq->parent && cq->parent->parent.td == pd->parent.td;
}

static int pvrdma_qp_alloc_rq(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr)
{
	struct pvrdma_context *context = to_context(attr->pd->context);
	struct pvrdma_cq *cq = to_cq(attr->recv_cq);
	struct pvrdma_pd *pd = to_pd(attr->pd);
	uint32_t depth = pvrdma_ring_slots(attr->cap.max_recv_wr);
	struct pvrdma_rq_attr queue = {
		.header = pvrdma_buf_header(&qp->sq_buf),
		.nslots = min_t(uint32_t, depth, context->limits.max_qp_wr),
		.depth = depth,
		.max_sge = max(attr->cap.max_recv_sge, 1U),
		.lane = qp->recv_lane,
		.soft_arm = &cq->flush.soft_arm,
		.nbacklogs = &context->refill.nbacklogs,
		.takes_datagrams = attr->qp_type == IBV_QPT_UD,
		.single_threaded = pvrdma_rq_is_single_threaded(pd, cq),
	};
	int err;

	err = pvrdma_buf_alloc(&qp->rq_buf, pd, PVRDMA_BUF_RQ,
			       pvrdma_ring_npages(queue.nslots, pvrdma_rq_stride(queue.max_sge)));
	if (err)
		return err;
	queue.slots = qp->rq_buf.addr;
	return pvrdma_rq_init(&qp->own_rq, &queue);
}

/* Frees those of the QP's buffers that have been allocated. */
static void pvrdma_qp_free_buffers(struct pvrdma_qp *qp)
{
	pvrdma_buf_free(&qp->rq_buf);
	if (qp->inline_mr) {
		atomic_fetch_sub(&to_context(qp->inline_mr->context)->inline_bytes,
				 qp->inline_buf.size);
		/* If this fails, the kernel keeps the pages pinned until the context ends. */
		pvrdma_dereg_mr(container_of(qp->inline_mr, struct verbs_mr, ibv_mr));
	}
	pvrdma_buf_free(&qp->inline_buf);
	pvrdma_buf_free(&qp->sq_buf);
}

/*
 * watch.c assumes that an exclusive lane completes in order, which is true only of an RC QP's own
 * queues. A QP with an SRQ may take a receive from it at any time, so it counts as one outstanding
 * receive for as long as it exists.
 */
static void pvrdma_qp_claim_lanes(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr)
{
	bool is_rc = attr->qp_type == IBV_QPT_RC;

	qp->send_lane = pvrdma_lane_claim(&qp->send_cq->outstanding,
					  is_rc ? PVRDMA_LANE_SEND : PVRDMA_LANE_SHARED);
	qp->recv_lane = pvrdma_lane_claim(&qp->recv_cq->outstanding, is_rc && !attr->srq ?
									     PVRDMA_LANE_RECV :
									     PVRDMA_LANE_SHARED);
	if (attr->srq)
		pvrdma_lane_post(qp->recv_lane, pvrdma_tally(1, 1));
}

static void pvrdma_qp_release_lanes(struct pvrdma_qp *qp)
{
	if (!pvrdma_qp_owns_rq(qp))
		pvrdma_lane_withdraw(qp->recv_lane, pvrdma_tally(1, 1));
	pvrdma_lane_release(qp->recv_lane);
	pvrdma_lane_release(qp->send_lane);
}

int pvrdma_qp_alloc_queues(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr)
{
	int err;

	err = pvrdma_qp_check_cap(attr);
	if (err)
		return err;

	qp->rq = attr->srq ? &to_srq(attr->srq)->rq : &qp->own_rq;
	pvrdma_qp_attach_cqs(qp, attr);
	pvrdma_qp_claim_lanes(qp, attr);
	err = pvrdma_qp_alloc_sq(qp, attr);
	if (err)
		goto err_free_buffers;
	err = attr->srq ? 0 : pvrdma_qp_alloc_rq(qp, attr);
	if (err)
		goto err_fini_sq;

	if (!pvrdma_sq_is_deep(&qp->sq))
		qp->plain_send_cq = qp->send_cq;
	if (attr->qp_type == IBV_QPT_RC && !pvrdma_rq_is_deep(qp->rq))
		qp->plain_recv_cq = qp->recv_cq;
	return 0;

err_fini_sq:
	pvrdma_sq_fini(&qp->sq);
err_free_buffers:
	pvrdma_qp_free_buffers(qp);
	pvrdma_qp_release_lanes(qp);
	pvrdma_qp_detach_cqs(qp);
	return err;
}

void pvrdma_qp_free_queues(struct pvrdma_qp *qp)
{
	if (pvrdma_qp_owns_rq(qp))
		pvrdma_rq_fini(qp->rq);
	pvrdma_sq_fini(&qp->sq);
	pvrdma_qp_free_buffers(qp);
	pvrdma_qp_release_lanes(qp);
	pvrdma_qp_detach_cqs(qp);
}

/* The QP's capacities as the application sees them, which include backlogs and inline data. */
struct ibv_qp_cap pvrdma_qp_cap(const struct pvrdma_qp *qp)
{
	return (struct ibv_qp_cap){
		.max_send_wr = qp->sq.attr.nslots,
		.max_send_sge = qp->sq.attr.max_sge,
		.max_recv_wr = qp->own_rq.attr.depth,
		.max_recv_sge = qp->own_rq.attr.max_sge,
		.max_inline_data = qp->sq.attr.max_inline,
	};
}
