// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Queue pairs: creation and destruction. */

#include "rdma/notify.h"
#include "rdma/qp.h"
#include "rdma/qp_state.h"
#include "rdma/report.h"
#include "rdma/ulp/watchdog.h"

#define PVRDMA_GSI_QPN 1

static enum pvrdma_qp_type pvrdma_qp_type(const struct ib_qp *ibqp)
{
	if (ibqp->qp_type == IB_QPT_GSI)
		return PVRDMA_QPT_GSI;
	return ibqp->qp_type == IB_QPT_RC ? PVRDMA_QPT_RC : PVRDMA_QPT_UD;
}

static int pvrdma_qp_create_on_device(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);
	struct ib_srq *srq = qp->ibqp.srq;
	struct pvrdma_qp_params params = {
		.type = pvrdma_qp_type(&qp->ibqp),
		.pd_handle = to_pd(qp->ibqp.pd)->object.handle,
		.send_cq_handle = qp->send_cq->object.handle,
		.recv_cq_handle = qp->recv_cq->object.handle,
		.srq_handle = srq ? to_srq(srq)->object.handle : 0,
		.has_srq = !!srq,
		.signal_all = qp->signal_all,
		.sq = qp->sq_size,
		.rq = qp->rq_size,
		.pdir = &object->memory.buf.pdir,
	};
	u32 qpn;
	int err;

	if (!pvrdma_qp_is_user(qp))
		pvrdma_queues_rewind(qp);

	err = pvrdma_cmd_create_qp(&object->adapter->dev, &params, handle, &qpn);
	if (!err)
		qp->ibqp.qp_num = params.type == PVRDMA_QPT_GSI ? PVRDMA_GSI_QPN : qpn;
	return err;
}

static int pvrdma_kernel_qp_attach(struct pvrdma_object *object)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);

	return pvrdma_qp_restore_state(qp) ?: pvrdma_queues_attach(qp);
}

static void pvrdma_kernel_qp_pause(struct pvrdma_object *object)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);

	pvrdma_queues_pause(qp);
	pvrdma_queues_fetch_srq_cqes(qp);
}

/*
 * Moves a QP that the device has refused to destroy to RESET. If that fails too, a kernel QP is a
 * danger unless it is in the error state and drained: it can reach any memory, and its owner is
 * about to reuse the buffers. A user QP reaches only MRs, which stay pinned for as long as the
 * device has them.
 */
static int pvrdma_qp_stop_dma(struct pvrdma_object *object)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);
	int err = pvrdma_qp_stop(qp);

	if (pvrdma_qp_is_user(qp) || (qp->state == IB_QPS_ERR && pvrdma_queues_are_drained(qp)))
		return 0;
	return err;
}

static void pvrdma_kernel_qp_detach(struct pvrdma_object *object)
{
	pvrdma_queues_detach(container_of(object, struct pvrdma_qp, object));
}

/* Makes a dead QP look to its owner like any other QP that has failed and been flushed. */
static void pvrdma_qp_fail(struct pvrdma_object *object)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);
	bool was_working = qp->state != IB_QPS_ERR && qp->state != IB_QPS_RESET;

	if (pvrdma_qp_is_user(qp))
		pvrdma_memory_mark_lost(&object->memory);
	if (was_working && qp->state != IB_QPS_INIT && qp->ibqp.qp_type == IB_QPT_RC)
		pvrdma_disconnect_add(qp);

	WRITE_ONCE(qp->state, IB_QPS_ERR);
	if (was_working)
		pvrdma_qp_report_event_later(qp, IB_EVENT_QP_FATAL);
	if (qp->ibqp.srq && !READ_ONCE(qp->last_wqe_reached))
		pvrdma_qp_report_event_later(qp, IB_EVENT_QP_LAST_WQE_REACHED);
}

static const struct pvrdma_object_type pvrdma_user_qp_type = {
	.kind = PVRDMA_KIND_QP,
	.restore = PVRDMA_RESTORE_NEVER,
	.create_on_device = pvrdma_qp_create_on_device,
	.stop_dma = pvrdma_qp_stop_dma,
	.fail = pvrdma_qp_fail,
};

static const struct pvrdma_object_type pvrdma_kernel_qp_type = {
	.kind = PVRDMA_KIND_QP,
	.restore = PVRDMA_RESTORE_NEVER,
	.create_on_device = pvrdma_qp_create_on_device,
	.attach = pvrdma_kernel_qp_attach,
	.pause = pvrdma_kernel_qp_pause,
	.stop_dma = pvrdma_qp_stop_dma,
	.detach = pvrdma_kernel_qp_detach,
	.fail = pvrdma_qp_fail,
};

/* A port has only one GSI QP, so no decoy can be used to get it another handle. */
static struct pvrdma_object *pvrdma_gsi_qp_find_namesake(struct pvrdma_object *object, u32 handle)
{
	return NULL;
}

/* The GSI QP is restored: the RDMA core creates it only once, and every connection needs it. */
static const struct pvrdma_object_type pvrdma_gsi_qp_type = {
	.kind = PVRDMA_KIND_QP,
	.restore = PVRDMA_RESTORE_AT_RESTART,
	.create_on_device = pvrdma_qp_create_on_device,
	.attach = pvrdma_kernel_qp_attach,
	.pause = pvrdma_kernel_qp_pause,
	.stop_dma = pvrdma_qp_stop_dma,
	.detach = pvrdma_kernel_qp_detach,
	.find_namesake = pvrdma_gsi_qp_find_namesake,
};

static int pvrdma_qp_validate(const struct pvrdma_caps *caps, const struct ib_qp_init_attr *init,
			      struct ib_udata *udata)
{
	if (init->create_flags || init->rwq_ind_tbl)
		return -EOPNOTSUPP;
	if (init->qp_type != IB_QPT_RC && init->qp_type != IB_QPT_UD &&
	    (init->qp_type != IB_QPT_GSI || udata))
		return -EOPNOTSUPP;
	if (!init->send_cq || !init->recv_cq)
		return -EINVAL;

	/*
	 * A provider whose reply has no room for the handle would ring doorbells with the QP
	 * number, which can differ from the handle from device version 20 on.
	 */
	if (udata && udata->outlen < offsetofend(struct pvrdma_create_qp_resp, qp_handle) &&
	    caps->version >= PVRDMA_QPHANDLE_VERSION)
		return -EOPNOTSUPP;
	return 0;
}

static int pvrdma_qp_check_limits(struct pvrdma_dev *dev, const struct ib_qp_init_attr *init)
{
	u32 max_wr = dev->caps.max_qp_wr, max_sge = dev->caps.max_sge;
	const struct ib_qp_cap *cap = &init->cap;

	if (pvrdma_limit_check(dev, PVRDMA_LIMIT_SQ_DEPTH, cap->max_send_wr, max_wr) ||
	    pvrdma_limit_check(dev, PVRDMA_LIMIT_SQ_SGES, cap->max_send_sge, max_sge))
		return -EINVAL;
	if (init->srq)
		return 0;
	if (pvrdma_limit_check(dev, PVRDMA_LIMIT_RQ_DEPTH, cap->max_recv_wr, max_wr) ||
	    pvrdma_limit_check(dev, PVRDMA_LIMIT_RQ_SGES, cap->max_recv_sge, max_sge))
		return -EINVAL;
	return 0;
}

static int pvrdma_qp_size_queue(u32 max_wr, u32 max_sge, bool is_user,
				struct pvrdma_queue_size *size)
{
	size->nslots = pvrdma_ring_slots(max_wr);
	size->max_sge = max(max_sge, 1U);

	/* A provider has already laid out its ring, so its sizes must need no rounding. */
	return is_user && (size->nslots != max_wr || size->max_sge != max_sge) ? -EINVAL : 0;
}

static int pvrdma_qp_lay_out(struct pvrdma_qp *qp, const struct ib_qp_init_attr *init, bool is_user)
{
	const struct ib_qp_cap *cap = &init->cap;
	int err;

	err = pvrdma_qp_size_queue(cap->max_send_wr, cap->max_send_sge, is_user, &qp->sq_size);
	if (err || init->srq)
		return err;

	return pvrdma_qp_size_queue(cap->max_recv_wr, cap->max_recv_sge, is_user, &qp->rq_size);
}

static void pvrdma_qp_init(struct pvrdma_qp *qp, const struct ib_qp_init_attr *init)
{
	qp->send_cq = to_cq(init->send_cq);
	qp->recv_cq = to_cq(init->recv_cq);
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->object.parents[0] = &to_pd(qp->ibqp.pd)->object;
	qp->object.parents[1] = &qp->send_cq->object;
	qp->object.parents[2] = &qp->recv_cq->object;
	qp->object.parents[3] = init->srq ? &to_srq(init->srq)->object : NULL;
	pvrdma_qp_reports_init(qp);
}

static void pvrdma_qp_free(struct pvrdma_qp *qp)
{
	pvrdma_qp_reports_cancel(qp);
	pvrdma_memory_free(&to_adapter(qp->ibqp.device)->dev, &qp->object.memory);
}

static int pvrdma_user_qp_pin(struct pvrdma_qp *qp, u32 max_inline_data, struct ib_udata *udata)
{
	struct pvrdma_user_ring rings[2];
	struct pvrdma_create_qp req;
	int err;

	err = ib_copy_validate_udata_in(udata, req, qp_addr);
	if (err)
		return err;

	/*
	 * Our provider sends a request with no rings when it has refused a size, only to have the
	 * limit logged. The inline size of a request with rings is not checked, because the stock
	 * provider may ask for any.
	 */
	if (!req.sbuf_size &&
	    pvrdma_limit_check(&to_adapter(qp->ibqp.device)->dev, PVRDMA_LIMIT_INLINE_SIZE,
			       max_inline_data, PVRDMA_MAX_INLINE_DATA))
		return -EINVAL;

	rings[0] = (struct pvrdma_user_ring){
		.addr = req.sbuf_addr,
		.size = req.sbuf_size,
		.npages = PVRDMA_QP_NUM_HEADER_PAGES + pvrdma_qp_sq_npages(qp),
	};
	rings[1] = (struct pvrdma_user_ring){
		.addr = req.rbuf_addr,
		.size = req.rbuf_size,
		.npages = pvrdma_qp_rq_npages(qp),
	};
	return pvrdma_memory_pin_rings(qp->ibqp.device, udata, &qp->object.memory, rings,
				       qp->ibqp.srq ? 1 : 2);
}

static int pvrdma_create_user_qp(struct pvrdma_qp *qp, u32 max_inline_data, struct ib_udata *udata)
{
	struct pvrdma_create_qp_resp resp = {};
	int err;

	err = pvrdma_user_qp_pin(qp, max_inline_data, udata);
	if (err)
		return err;

	/*
	 * A user CQ's events are enabled by its first QP. Until then it can have no completions,
	 * and the RDMA core may still be creating the CQ, or undoing a create that failed. They
	 * stay enabled after the last QP has gone, because a notification can still arrive then,
	 * and the application needs the event to learn that its arm has been used up.
	 */
	pvrdma_cq_notify_enable(qp->send_cq);
	pvrdma_cq_notify_enable(qp->recv_cq);
	qp->object.context = udata_to_context(udata);
	err = pvrdma_object_create(to_adapter(qp->ibqp.device), &qp->object, &pvrdma_user_qp_type);
	if (err)
		return err;

	resp.qpn = qp->ibqp.qp_num;
	resp.qp_handle = qp->object.handle;
	resp.pd_handle = READ_ONCE(to_pd(qp->ibqp.pd)->object.handle);
	err = ib_respond_udata(udata, resp);
	if (err)
		pvrdma_object_destroy(&qp->object);
	return err;
}

static int pvrdma_create_kernel_qp(struct pvrdma_qp *qp)
{
	u32 npages = PVRDMA_QP_NUM_HEADER_PAGES + pvrdma_qp_sq_npages(qp) + pvrdma_qp_rq_npages(qp);
	struct pvrdma_adapter *adapter = to_adapter(qp->ibqp.device);
	bool is_gsi = qp->ibqp.qp_type == IB_QPT_GSI;
	int err;

	err = pvrdma_buf_alloc(&adapter->dev, &qp->object.memory.buf, npages);
	if (err)
		return err;

	err = pvrdma_queues_alloc(qp);
	if (err)
		return err;

	pvrdma_watchdog_init(qp);
	err = pvrdma_object_create(adapter, &qp->object,
				   is_gsi ? &pvrdma_gsi_qp_type : &pvrdma_kernel_qp_type);
	if (err)
		pvrdma_queues_free(qp);
	return err;
}

int pvrdma_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct pvrdma_adapter *adapter = to_adapter(ibqp->device);
	u32 max_rdma_ctxs = init->cap.max_rdma_ctxs;
	struct pvrdma_qp *qp = to_qp(ibqp);
	bool is_user = !!udata;
	int err;

	err = pvrdma_qp_validate(&adapter->dev.caps, init, udata);
	if (err)
		return err;

	err = pvrdma_qp_check_limits(&adapter->dev, init);
	if (err)
		return err;

	err = pvrdma_qp_lay_out(qp, init, is_user);
	if (err)
		return err;

	pvrdma_qp_init(qp, init);
	err = is_user ? pvrdma_create_user_qp(qp, init->cap.max_inline_data, udata) :
			pvrdma_ulp_errno(pvrdma_create_kernel_qp(qp));
	if (err) {
		pvrdma_qp_free(qp);
		return err;
	}

	pvrdma_disconnect_before_reuse(adapter, ibqp->qp_num);
	init->cap = pvrdma_qp_cap(qp);
	init->cap.max_rdma_ctxs = max_rdma_ctxs;
	return 0;
}

/* The WRs that are still outstanding get no completions. */
static void pvrdma_destroy_kernel_qp(struct pvrdma_qp *qp)
{
	pvrdma_queues_close(qp);
	pvrdma_object_destroy(&qp->object);
	pvrdma_watchdog_cancel(qp);
	pvrdma_queues_free(qp);
}

int pvrdma_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct pvrdma_qp *qp = to_qp(ibqp);

	if (pvrdma_qp_is_user(qp))
		pvrdma_object_destroy(&qp->object);
	else
		pvrdma_destroy_kernel_qp(qp);
	pvrdma_qp_free(qp);
	return 0;
}
