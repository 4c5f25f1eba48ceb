// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Shared receive queues. */

#include "rdma/verbs.h"

static int pvrdma_srq_create(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_srq *srq = container_of(object, struct pvrdma_srq, object);
	const struct pvrdma_object *pd = &srq->wq.pd->object;

	if (!pd->on_device)
		return -EIO;

	if (!srq->umem)
		pvrdma_wq_rewind(&srq->wq, &pvrdma_buf_header(&srq->buf)->rx);
	return pvrdma_cmd_create_srq(&object->adapter->dev, pd->handle, &srq->buf.pdir,
				     srq->wq.size, READ_ONCE(srq->limit), handle);
}

static int pvrdma_kernel_srq_attach(struct pvrdma_object *object)
{
	pvrdma_wq_attach(&container_of(object, struct pvrdma_srq, object)->wq,
			 PVRDMA_UAR_SRQ_OFFSET, PVRDMA_UAR_SRQ_RECV | object->handle);
	return 0;
}

static void pvrdma_kernel_srq_detach(struct pvrdma_object *object)
{
	pvrdma_wq_detach(&container_of(object, struct pvrdma_srq, object)->wq);
}

static const struct pvrdma_object_type pvrdma_user_srq_type = {
	.kind = PVRDMA_KIND_SRQ,
	.create = pvrdma_srq_create,
};

static const struct pvrdma_object_type pvrdma_kernel_srq_type = {
	.kind = PVRDMA_KIND_SRQ,
	.create = pvrdma_srq_create,
	.attach = pvrdma_kernel_srq_attach,
	.detach = pvrdma_kernel_srq_detach,
	.for_kernel = true,
	.restorable = true,
};

static int pvrdma_srq_size(const struct pvrdma_caps *caps, const struct ib_srq_attr *attr,
			   bool is_user, struct pvrdma_queue_size *size)
{
	if (!attr->max_wr || attr->max_wr > caps->max_srq_wr || attr->max_sge > caps->max_srq_sge)
		return -EINVAL;

	size->nslots = pvrdma_ring_slots(attr->max_wr);
	size->max_sge = max(attr->max_sge, 1U);

	/* A provider has laid out its ring already, so we cannot round for it. */
	if (is_user && (size->nslots != attr->max_wr || size->max_sge != attr->max_sge))
		return -EINVAL;
	return 0;
}

static int pvrdma_srq_alloc(struct pvrdma_srq *srq, struct ib_udata *udata)
{
	struct pvrdma_wq *wq = &srq->wq;
	u32 npages = pvrdma_srq_npages(wq->size.nslots, wq->size.max_sge);
	struct pvrdma_create_srq req;
	int err;

	if (udata) {
		err = ib_copy_validate_udata_in(udata, req, reserved);
		if (err)
			return err;

		err = pvrdma_umem_pin_ring(srq->ibsrq.device, req.buf_addr, req.buf_size, npages,
					   &srq->umem);
	} else {
		err = pvrdma_wq_alloc(wq, PVRDMA_WQ_SHARED | PVRDMA_WQ_REPLAYED);
	}
	if (err)
		return err;

	return pvrdma_queue_alloc(wq->adapter, &srq->buf, npages, srq->umem);
}

static void pvrdma_srq_free(struct pvrdma_srq *srq)
{
	pvrdma_buf_free(&srq->wq.adapter->dev, &srq->buf);
	pvrdma_wq_free(&srq->wq);
	ib_umem_release(srq->umem);
}

int pvrdma_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct pvrdma_adapter *adapter = to_adapter(ibsrq->device);
	struct pvrdma_create_srq_resp resp = {};
	struct pvrdma_srq *srq = to_srq(ibsrq);
	struct pvrdma_queue_size size;
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;

	err = pvrdma_srq_size(&adapter->dev.caps, &init->attr, udata, &size);
	if (err)
		return err;

	/* Verbs arm the limit only by a modify, whatever the attributes say here. */
	srq->wq = (struct pvrdma_wq){
		.adapter = adapter,
		.pd = to_pd(ibsrq->pd),
		.buf = &srq->buf,
		.size = size,
		.stride = pvrdma_rq_stride(size.max_sge),
	};
	srq->object.context = udata_to_context(udata);
	err = pvrdma_srq_alloc(srq, udata);
	if (err)
		goto free;

	err = pvrdma_object_create(adapter, &srq->object,
				   udata ? &pvrdma_user_srq_type : &pvrdma_kernel_srq_type);
	if (err)
		goto free;

	resp.srqn = srq->object.handle;
	err = udata ? ib_respond_udata(udata, resp) : 0;
	if (err)
		goto destroy;

	init->attr.max_wr = size.nslots;
	init->attr.max_sge = size.max_sge;
	return 0;

destroy:
	pvrdma_object_destroy(&srq->object);
free:
	pvrdma_srq_free(srq);
	return err;
}

int pvrdma_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata)
{
	struct pvrdma_dev *dev = &to_adapter(ibsrq->device)->dev;
	struct pvrdma_srq *srq = to_srq(ibsrq);
	int err = -EIO;

	/* The device cannot resize (U22), and does not say that it can. */
	if (mask & ~IB_SRQ_LIMIT || (mask && attr->srq_limit > srq->wq.size.nslots))
		return -EINVAL;
	if (!mask)
		return 0;

	pvrdma_object_lock(&srq->object);
	if (srq->object.on_device)
		err = pvrdma_cmd_modify_srq(dev, srq->object.handle, attr->srq_limit);
	if (!err)
		WRITE_ONCE(srq->limit, attr->srq_limit);
	pvrdma_object_unlock(&srq->object);
	return err;
}

int pvrdma_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct pvrdma_dev *dev = &to_adapter(ibsrq->device)->dev;
	struct pvrdma_srq *srq = to_srq(ibsrq);
	int err = -EIO;

	attr->max_wr = srq->wq.size.nslots;
	attr->max_sge = srq->wq.size.max_sge;

	pvrdma_object_lock(&srq->object);
	if (srq->object.on_device)
		err = pvrdma_cmd_query_srq(dev, srq->object.handle, &attr->srq_limit);
	pvrdma_object_unlock(&srq->object);
	return err;
}

int pvrdma_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct pvrdma_srq *srq = to_srq(ibsrq);

	pvrdma_object_destroy(&srq->object);
	pvrdma_srq_free(srq);
	return 0;
}
