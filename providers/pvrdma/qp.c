// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Creates, changes, queries and destroys queue pairs. */

#include "commands.h"
#include "cq_ring.h"
#include "flush.h"
#include "grh.h"
#include "refill.h"
#include "table.h"
#include "wqe.h"

#define PVRDMA_QP_COMP_MASK \
	(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)

static int pvrdma_qp_check(struct ibv_context *context, const struct ibv_qp_init_attr_ex *attr)
{
	if (!check_comp_mask(attr->comp_mask, PVRDMA_QP_COMP_MASK) ||
	    ((attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS) && attr->create_flags) ||
	    (attr->qp_type != IBV_QPT_RC && attr->qp_type != IBV_QPT_UD))
		return EOPNOTSUPP;
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || !attr->pd || !attr->send_cq ||
	    !attr->recv_cq)
		return EINVAL;
	/*
	 * The kernel looks uverbs handles up in this user context, where the handle of another
	 * context's object could name a different object.
	 */
	if (attr->pd->context != context || attr->send_cq->context != context ||
	    attr->recv_cq->context != context || (attr->srq && attr->srq->context != context))
		return EINVAL;
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS))
		return 0;
	return pvrdma_qp_check_send_ops(pvrdma_wqe_opcodes(to_context(context), attr->qp_type),
					attr->send_ops_flags);
}

static void pvrdma_qp_init_doorbells(struct pvrdma_qp *qp)
{
	struct pvrdma_context *context = to_context(qp->verbs.qp.context);
	struct pvrdma_doorbell_attr attr = {
		.backstop = &context->backstop,
		.header = qp->sq.attr.header,
		.kind = PVRDMA_NOTE_SQ,
		.handle = qp->handle,
		.cqs = { &qp->send_cq->batching, &qp->recv_cq->batching },
		.batches = context->batch_sends,
	};

	pvrdma_doorbell_init(&qp->sq.doorbell, pvrdma_sq_device_nslots(&qp->sq), &attr);
	if (!pvrdma_qp_owns_rq(qp))
		return;
	attr.kind = PVRDMA_NOTE_RQ;
	attr.batches = context->batch_receives;
	pvrdma_doorbell_init(&qp->rq->doorbell, qp->rq->attr.nslots, &attr);
}

static void pvrdma_qp_fini_doorbells(struct pvrdma_qp *qp)
{
	if (pvrdma_qp_owns_rq(qp))
		pvrdma_doorbell_fini(&qp->rq->doorbell);
	pvrdma_doorbell_fini(&qp->sq.doorbell);
}

/*
 * Creates the QP on the device, which is told its rings' sizes but not of backlogs or inline data.
 */
static int pvrdma_qp_register(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *wanted)
{
	struct ibv_qp_init_attr_ex attr = { .comp_mask = IBV_QP_INIT_ATTR_PD, .pd = wanted->pd };
	struct ibv_context *context = wanted->pd->context;
	struct pvrdma_qp_cmd_resp resp = {};
	struct pvrdma_qp_cmd cmd = {};
	int err;

	memcpy(&attr, wanted, offsetof(struct ibv_qp_init_attr_ex, comp_mask));
	attr.send_cq = &qp->send_cq->verbs.cq;
	attr.recv_cq = &qp->recv_cq->verbs.cq;
	attr.cap = pvrdma_qp_cap(qp);
	attr.cap.max_send_wr = pvrdma_sq_device_nslots(&qp->sq);
	attr.cap.max_recv_wr = qp->own_rq.attr.nslots;
	cmd.driver.sbuf_addr = (uintptr_t)qp->sq_buf.addr;
	cmd.driver.sbuf_size = qp->sq_buf.size;
	cmd.driver.rbuf_addr = (uintptr_t)qp->rq_buf.addr;
	cmd.driver.rbuf_size = qp->rq_buf.size;
	err = libibverbs.ibv_cmd_create_qp_ex(context, &qp->verbs, &attr, &cmd.core, sizeof(cmd),
					      &resp.core, sizeof(resp));
	if (err)
		return err;

	qp->verbs.qp.send_cq = wanted->send_cq;
	qp->verbs.qp.recv_cq = wanted->recv_cq;
	if (to_context(context)->features & PVRDMA_FEATURE_RECOVERY)
		qp->pd_handle = resp.driver.pd_handle;
	else
		qp->pd_handle = to_pd(wanted->pd)->handle;
	qp->handle = resp.driver.qp_handle;
	if (qp->handle > PVRDMA_UAR_HANDLE_MASK)
		err = EIO;
	else
		err = pvrdma_qp_table_insert(&to_context(context)->qps, qp);
	if (err)
		libibverbs.ibv_cmd_destroy_qp(&qp->verbs.qp);
	return err;
}

struct ibv_qp *pvrdma_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	int err = pvrdma_qp_check(context, attr);
	struct pvrdma_qp *qp;

	if (err)
		return pvrdma_fail(NULL, err);
	qp = pvrdma_alloc_cachelines(sizeof(*qp));
	if (!qp)
		return NULL;
	qp->implied_send_flags = attr->sq_sig_all ? IBV_SEND_SIGNALED : 0;
	qp->speaks_roce_v1 = attr->qp_type == IBV_QPT_UD && pvrdma_port_speaks_roce_v1(context);

	err = pvrdma_qp_alloc_queues(qp, attr);
	if (err)
		return pvrdma_fail(qp, err);
	err = pvrdma_qp_register(qp, attr);
	if (err) {
		pvrdma_qp_free_queues(qp);
		return pvrdma_fail(qp, err);
	}

	pvrdma_qp_init_doorbells(qp);
	pvrdma_qp_grant_inline(qp, attr->pd, attr->cap.max_inline_data);
	pvrdma_qp_set_opcodes(qp);
	pvrdma_qp_set_post_op(qp);
	if (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
		pvrdma_qp_set_send_ops(qp);
	pvrdma_refill_add_qp(qp);
	pvrdma_flush_add_qp(qp);
	pvrdma_pd_get(attr->pd);
	attr->cap = pvrdma_qp_cap(qp);
	return &qp->verbs.qp;
}

struct ibv_qp *pvrdma_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct ibv_qp_init_attr_ex attr_ex = { .comp_mask = IBV_QP_INIT_ATTR_PD, .pd = pd };
	struct ibv_qp *qp;

	memcpy(&attr_ex, attr, offsetof(struct ibv_qp_init_attr_ex, comp_mask));
	qp = pvrdma_create_qp_ex(pd->context, &attr_ex);
	attr->cap = attr_ex.cap;
	return qp;
}

/*
 * Prepares for a command that resets or destroys the QP. After that command, the QP must get no
 * doorbell, and the device writes no more CQEs for it.
 */
static void pvrdma_qp_pause(struct pvrdma_qp *qp)
{
	if (pvrdma_context_is_inherited(qp->verbs.qp.context))
		return;

	if (pvrdma_sq_is_deep(&qp->sq))
		pvrdma_backlog_pause(qp->sq.backlog, true);
	pvrdma_doorbell_ring_waiting(&qp->sq.doorbell);
	if (pvrdma_qp_owns_rq(qp)) {
		pvrdma_rq_pause(qp->rq, true);
		pvrdma_doorbell_ring_waiting(&qp->rq->doorbell);
		return;
	}

	/*
	 * After the command, completions that the host holds for the QP may be gone. Fetch them
	 * first, because the SRQ needs them to free its records and, if it is deep, to refill its
	 * ring.
	 */
	if (pvrdma_rq_is_deep(qp->rq))
		pvrdma_cq_fetch_all(qp->recv_cq);
	else
		pvrdma_cq_fetch(qp->recv_cq);
}

static void pvrdma_qp_resume(struct pvrdma_qp *qp)
{
	if (pvrdma_sq_is_deep(&qp->sq))
		pvrdma_backlog_pause(qp->sq.backlog, false);
	if (pvrdma_qp_owns_rq(qp))
		pvrdma_rq_pause(qp->rq, false);
}

static void pvrdma_qp_set_state(struct pvrdma_qp *qp, enum ibv_qp_state state)
{
	atomic_store(&qp->state, state);
	pvrdma_context_count_change(qp->verbs.qp.context);
	if (state != IBV_QPS_ERR)
		return;
	atomic_store(&qp->send_cq->had_failed_qp, true);
	pvrdma_qp_start_flush(qp);
}

static int pvrdma_qp_reset(struct pvrdma_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	struct ibv_modify_qp cmd = {};
	int err;

	pvrdma_qp_pause(qp);
	err = libibverbs.ibv_cmd_modify_qp(&qp->verbs.qp, attr, mask, &cmd, sizeof(cmd));
	if (!err) {
		pvrdma_qp_set_state(qp, IBV_QPS_RESET);
		/*
		 * If a reset of the device loses the QP just now, a poll could flush the WRs that
		 * are being discarded here. To prevent that, the QP is taken off its CQs' lists of
		 * feeders meanwhile.
		 */
		pvrdma_flush_remove_qp(qp);
		pvrdma_qp_purge(qp);
		pvrdma_sq_reset(&qp->sq);
		if (pvrdma_qp_owns_rq(qp))
			pvrdma_rq_reset(qp->rq);
		else
			pvrdma_rq_qp_ended(qp->rq);
		pvrdma_flush_add_qp(qp);
	}
	pvrdma_qp_resume(qp);
	return pvrdma_result(err);
}

int pvrdma_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	struct ibv_modify_qp cmd = {};
	int err;

	/* The stock provider accepts an empty mask too. The kernel refuses it in some states. */
	if (!mask)
		return 0;
	if ((mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_RESET)
		return pvrdma_qp_reset(qp, attr, mask);

	err = libibverbs.ibv_cmd_modify_qp(ibqp, attr, mask, &cmd, sizeof(cmd));
	if (err)
		return pvrdma_result(err);
	if (mask & IBV_QP_QKEY)
		atomic_store(&qp->qkey, attr->qkey);
	if (mask & IBV_QP_STATE)
		pvrdma_qp_set_state(qp, attr->qp_state);
	return 0;
}

int pvrdma_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init_attr)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	struct ibv_query_qp cmd;
	int err;

	err = libibverbs.ibv_cmd_query_qp(ibqp, attr, mask, init_attr, &cmd, sizeof(cmd));
	if (err)
		return pvrdma_result(err);

	/* Even a QP that failed before RTS must now accept sends, so that they are flushed. */
	if ((mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_ERR)
		pvrdma_qp_set_state(qp, IBV_QPS_ERR);
	attr->cap = pvrdma_qp_cap(qp);
	init_attr->cap = attr->cap;
	init_attr->sq_sig_all = !!qp->implied_send_flags;
	return 0;
}

int pvrdma_destroy_qp(struct ibv_qp *ibqp)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	int err;

	pvrdma_qp_pause(qp);
	atomic_store(&qp->dying, true);
	err = libibverbs.ibv_cmd_destroy_qp(ibqp);
	if (err) {
		atomic_store(&qp->dying, false);
		pvrdma_qp_resume(qp);
		return pvrdma_result(err);
	}

	/* In a child of fork(), the CQs may be locked for ever, or their rings may be unmapped. */
	if (!pvrdma_context_is_inherited(ibqp->context)) {
		pvrdma_flush_remove_qp(qp);
		pvrdma_qp_table_remove(&to_context(ibqp->context)->qps, qp);
		pvrdma_refill_remove_qp(qp);
		if (ibqp->srq)
			pvrdma_rq_qp_ended(qp->rq);
		pvrdma_qp_fini_doorbells(qp);
	}
	pvrdma_context_count_change(ibqp->context);
	pvrdma_qp_free_queues(qp);
	pvrdma_pd_put(ibqp->pd);
	free(qp);
	return 0;
}

/* Called by ibv_get_async_event(). The event's QP lives until the event is acknowledged. */
void pvrdma_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
	pvrdma_context_count_change(context);
	if (event->event_type == IBV_EVENT_QP_FATAL || event->event_type == IBV_EVENT_QP_REQ_ERR ||
	    event->event_type == IBV_EVENT_QP_ACCESS_ERR)
		pvrdma_qp_start_flush(to_qp(event->element.qp));
}
