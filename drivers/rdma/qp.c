// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Queue pairs: creation and destruction. */

#include "rdma/verbs.h"

#define PVRDMA_GSI_QPN 1

static enum pvrdma_qp_type pvrdma_qp_type(const struct ib_qp *ibqp)
{
	if (ibqp->qp_type == IB_QPT_GSI)
		return PVRDMA_QPT_GSI;
	return ibqp->qp_type == IB_QPT_RC ? PVRDMA_QPT_RC : PVRDMA_QPT_UD;
}

/* For a kernel QP that is new on the device, or in RESET. */
void pvrdma_qp_rewind(struct pvrdma_qp *qp)
{
	struct pvrdma_ring_state *header = pvrdma_buf_header(&qp->buf);

	pvrdma_wq_rewind(&qp->sq, &header->tx);
	pvrdma_wq_rewind(&qp->rq, &header->rx);
}

static int pvrdma_qp_create(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);
	const struct pvrdma_object *srq = qp->ibqp.srq ? &to_srq(qp->ibqp.srq)->object : NULL;
	const struct pvrdma_object *send_cq = &qp->sq.cq->object, *recv_cq = &qp->rq.cq->object;
	const struct pvrdma_object *pd = &qp->sq.pd->object;
	struct pvrdma_qp_params params = {
		.type = pvrdma_qp_type(&qp->ibqp),
		.pd_handle = pd->handle,
		.send_cq_handle = send_cq->handle,
		.recv_cq_handle = recv_cq->handle,
		.srq_handle = srq ? srq->handle : 0,
		.has_srq = srq,
		.signal_all = qp->signal_all,
		.sq = qp->sq.size,
		.rq = qp->rq.size,
		.pdir = &qp->buf.pdir,
	};
	u32 qpn;
	int err;

	if (!pd->on_device || !send_cq->on_device || !recv_cq->on_device ||
	    (srq && !srq->on_device))
		return -EIO;

	if (!pvrdma_qp_is_user(qp))
		pvrdma_qp_rewind(qp);

	err = pvrdma_cmd_create_qp(&object->adapter->dev, &params, handle, &qpn);
	if (!err)
		qp->ibqp.qp_num = params.type == PVRDMA_QPT_GSI ? PVRDMA_GSI_QPN : qpn;
	return err;
}

static int pvrdma_kernel_qp_attach(struct pvrdma_object *object)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);
	int err;

	err = pvrdma_qp_restore_state(qp);
	if (err)
		return err;

	pvrdma_wq_attach(&qp->sq, PVRDMA_UAR_QP_OFFSET, PVRDMA_UAR_QP_SEND | object->handle);
	pvrdma_wq_attach(&qp->rq, PVRDMA_UAR_QP_OFFSET, PVRDMA_UAR_QP_RECV | object->handle);
	return 0;
}

static void pvrdma_gsi_qp_detach(struct pvrdma_object *object)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);

	pvrdma_cq_purge(qp->sq.cq, qp);
	if (qp->rq.cq != qp->sq.cq)
		pvrdma_cq_purge(qp->rq.cq, qp);
	pvrdma_wq_detach(&qp->sq);
	pvrdma_wq_detach(&qp->rq);
}

/* To its owner this looks like any other QP that has failed and been flushed. */
static void pvrdma_kernel_qp_detach(struct pvrdma_object *object)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);
	bool was_working = qp->state != IB_QPS_ERR && qp->state != IB_QPS_RESET;

	WRITE_ONCE(qp->state, IB_QPS_ERR);
	pvrdma_gsi_qp_detach(object);
	if (qp->destroying)
		return;

	if (was_working)
		pvrdma_qp_report(qp, IB_EVENT_QP_FATAL);
	if (qp->ibqp.srq && !READ_ONCE(qp->last_wqe_reached))
		pvrdma_qp_report(qp, IB_EVENT_QP_LAST_WQE_REACHED);
}

static const struct pvrdma_object_type pvrdma_user_qp_type = {
	.kind = PVRDMA_KIND_QP,
	.create = pvrdma_qp_create,
};

static const struct pvrdma_object_type pvrdma_kernel_qp_type = {
	.kind = PVRDMA_KIND_QP,
	.create = pvrdma_qp_create,
	.attach = pvrdma_kernel_qp_attach,
	.detach = pvrdma_kernel_qp_detach,
	.for_kernel = true,
};

/* The core makes it once, and no connection can be made without it. */
static const struct pvrdma_object_type pvrdma_gsi_qp_type = {
	.kind = PVRDMA_KIND_QP,
	.create = pvrdma_qp_create,
	.attach = pvrdma_kernel_qp_attach,
	.detach = pvrdma_gsi_qp_detach,
	.for_kernel = true,
	.restorable = true,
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

	/* A provider with no room for the handle would ring the QP's number instead. */
	if (udata && udata->outlen < offsetofend(struct pvrdma_create_qp_resp, qp_handle) &&
	    caps->version >= PVRDMA_QPHANDLE_VERSION)
		return -EOPNOTSUPP;
	return 0;
}

static int pvrdma_qp_size(const struct pvrdma_caps *caps, u32 max_wr, u32 max_sge, bool is_user,
			  struct pvrdma_queue_size *size)
{
	if (max_wr > caps->max_qp_wr || max_sge > caps->max_sge)
		return -EINVAL;

	size->nslots = pvrdma_ring_slots(max_wr);
	size->max_sge = max(max_sge, 1U);

	/* A provider has laid out its ring already, so we cannot round for it. */
	return is_user && (size->nslots != max_wr || size->max_sge != max_sge) ? -EINVAL : 0;
}

static u32 pvrdma_wq_npages(const struct pvrdma_wq *wq)
{
	return pvrdma_ring_npages(wq->size.nslots, wq->stride);
}

static int pvrdma_qp_lay_out(struct pvrdma_qp *qp, const struct ib_qp_init_attr *init, bool is_user)
{
	struct pvrdma_adapter *adapter = to_adapter(qp->ibqp.device);
	const struct pvrdma_caps *caps = &adapter->dev.caps;
	const struct ib_qp_cap *cap = &init->cap;
	int err;

	qp->sq = (struct pvrdma_wq){
		.adapter = adapter,
		.pd = to_pd(qp->ibqp.pd),
		.buf = &qp->buf,
		.qp = &qp->ibqp,
	};
	qp->rq = qp->sq;
	qp->sq.cq = to_cq(init->send_cq);
	qp->rq.cq = to_cq(init->recv_cq);

	err = pvrdma_qp_size(caps, cap->max_send_wr, cap->max_send_sge, is_user, &qp->sq.size);
	if (!err && !init->srq)
		err = pvrdma_qp_size(caps, cap->max_recv_wr, cap->max_recv_sge, is_user,
				     &qp->rq.size);
	if (err)
		return err;

	qp->sq.stride = pvrdma_sq_stride(qp->sq.size.max_sge);
	qp->rq.stride = pvrdma_rq_stride(qp->rq.size.max_sge);
	qp->rq.offset = pvrdma_wq_npages(&qp->sq) * PVRDMA_PAGE_SIZE;
	return 0;
}

static int pvrdma_user_qp_alloc(struct pvrdma_qp *qp, struct ib_udata *udata)
{
	u32 sq_npages = PVRDMA_QP_NUM_HEADER_PAGES + pvrdma_wq_npages(&qp->sq);
	u32 rq_npages = pvrdma_wq_npages(&qp->rq);
	struct ib_device *ibdev = qp->ibqp.device;
	struct pvrdma_create_qp req;
	int err;

	err = ib_copy_validate_udata_in(udata, req, qp_addr);
	if (err)
		return err;

	err = pvrdma_umem_pin_ring(ibdev, req.sbuf_addr, req.sbuf_size, sq_npages, &qp->sq_umem);
	if (err)
		return err;

	err = pvrdma_queue_alloc(to_adapter(ibdev), &qp->buf, sq_npages + rq_npages, qp->sq_umem);
	if (err || !rq_npages)
		return err;

	err = pvrdma_umem_pin_ring(ibdev, req.rbuf_addr, req.rbuf_size, rq_npages, &qp->rq_umem);
	if (!err)
		pvrdma_umem_list(qp->rq_umem, &qp->buf.pdir, sq_npages);
	return err;
}

static int pvrdma_kernel_qp_alloc(struct pvrdma_qp *qp)
{
	u32 npages = PVRDMA_QP_NUM_HEADER_PAGES + pvrdma_wq_npages(&qp->sq) +
		     pvrdma_wq_npages(&qp->rq);
	int err;

	err = pvrdma_wq_alloc(&qp->sq, 0);
	if (err)
		return err;

	err = pvrdma_wq_alloc(&qp->rq, qp->ibqp.qp_type == IB_QPT_GSI ? PVRDMA_WQ_REPLAYED : 0);
	return err ?: pvrdma_queue_alloc(qp->sq.adapter, &qp->buf, npages, NULL);
}

static void pvrdma_qp_free(struct pvrdma_qp *qp)
{
	pvrdma_buf_free(&qp->sq.adapter->dev, &qp->buf);
	pvrdma_wq_free(&qp->rq);
	pvrdma_wq_free(&qp->sq);
	ib_umem_release(qp->rq_umem);
	ib_umem_release(qp->sq_umem);
}

/* The device has no inline sends (U1). A request for them is answered with none. */
struct ib_qp_cap pvrdma_qp_cap(const struct pvrdma_qp *qp)
{
	return (struct ib_qp_cap){
		.max_send_wr = qp->sq.size.nslots,
		.max_recv_wr = qp->rq.size.nslots,
		.max_send_sge = qp->sq.size.max_sge,
		.max_recv_sge = qp->rq.size.max_sge,
	};
}

static int pvrdma_user_qp_create(struct pvrdma_qp *qp, struct ib_udata *udata)
{
	struct pvrdma_create_qp_resp resp = {};
	int err;

	err = pvrdma_user_qp_alloc(qp, udata);
	if (err)
		return err;

	WRITE_ONCE(qp->sq.cq->has_had_qp, true);
	WRITE_ONCE(qp->rq.cq->has_had_qp, true);
	qp->object.context = udata_to_context(udata);
	err = pvrdma_object_create(qp->sq.adapter, &qp->object, &pvrdma_user_qp_type);
	if (err)
		return err;

	resp.qpn = qp->ibqp.qp_num;
	resp.qp_handle = qp->object.handle;
	err = ib_respond_udata(udata, resp);
	if (err)
		pvrdma_object_destroy(&qp->object);
	return err;
}

static int pvrdma_kernel_qp_create(struct pvrdma_qp *qp)
{
	bool is_gsi = qp->ibqp.qp_type == IB_QPT_GSI;
	int err;

	err = pvrdma_kernel_qp_alloc(qp);
	if (err)
		return err;

	return pvrdma_object_create(qp->sq.adapter, &qp->object,
				    is_gsi ? &pvrdma_gsi_qp_type : &pvrdma_kernel_qp_type);
}

int pvrdma_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	u32 max_rdma_ctxs = init->cap.max_rdma_ctxs;
	struct pvrdma_qp *qp = to_qp(ibqp);
	int err;

	err = pvrdma_qp_validate(&to_adapter(ibqp->device)->dev.caps, init, udata);
	if (err)
		return err;

	err = pvrdma_qp_lay_out(qp, init, udata);
	if (err)
		return err;

	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	pvrdma_qp_watchdog_init(qp);
	err = udata ? pvrdma_user_qp_create(qp, udata) : pvrdma_kernel_qp_create(qp);
	if (err) {
		pvrdma_qp_free(qp);
		return err;
	}

	init->cap = pvrdma_qp_cap(qp);
	init->cap.max_rdma_ctxs = max_rdma_ctxs;
	return 0;
}

int pvrdma_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct pvrdma_qp *qp = to_qp(ibqp);

	/* What is in flight ends with no completion, and its owner wants no more events. */
	WRITE_ONCE(qp->destroying, true);
	pvrdma_wq_close(&qp->sq);
	pvrdma_wq_close(&qp->rq);
	pvrdma_qp_fetch_srq_cqes(qp);
	pvrdma_object_destroy(&qp->object);
	cancel_delayed_work_sync(&qp->flush_watchdog);
	pvrdma_qp_free(qp);
	return 0;
}
