// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Shared receive queues. */

#include "rdma/mmap.h"
#include "rdma/srq.h"

static int pvrdma_srq_create_on_device(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_srq *srq = container_of(object, struct pvrdma_srq, object);
	struct pvrdma_buf *buf = &object->memory.buf;

	if (!object->context)
		pvrdma_pool_rewind(&srq->pool, &pvrdma_buf_header(buf)->rx);
	return pvrdma_cmd_create_srq(&object->adapter->dev, to_pd(srq->ibsrq.pd)->object.handle,
				     &buf->pdir, srq->size, READ_ONCE(srq->limit), handle);
}

static int pvrdma_kernel_srq_attach(struct pvrdma_object *object)
{
	pvrdma_pool_attach(&container_of(object, struct pvrdma_srq, object)->pool,
			   PVRDMA_UAR_SRQ_RECV | object->handle);
	return 0;
}

static void pvrdma_kernel_srq_detach(struct pvrdma_object *object)
{
	pvrdma_pool_detach(&container_of(object, struct pvrdma_srq, object)->pool);
}

static void pvrdma_user_srq_fail(struct pvrdma_object *object)
{
	pvrdma_memory_mark_lost(&object->memory);
}

static const struct pvrdma_object_type pvrdma_user_srq_type = {
	.kind = PVRDMA_KIND_SRQ,
	.restore = PVRDMA_RESTORE_NEVER,
	.create_on_device = pvrdma_srq_create_on_device,
	.fail = pvrdma_user_srq_fail,
};

static const struct pvrdma_object_type pvrdma_kernel_srq_type = {
	.kind = PVRDMA_KIND_SRQ,
	.restore = PVRDMA_RESTORE_AT_RESTART,
	.create_on_device = pvrdma_srq_create_on_device,
	.attach = pvrdma_kernel_srq_attach,
	.pause = pvrdma_kernel_srq_detach,
	.detach = pvrdma_kernel_srq_detach,
};

static int pvrdma_srq_size(struct pvrdma_dev *dev, const struct ib_srq_attr *attr, bool is_user,
			   struct pvrdma_queue_size *size)
{
	if (!attr->max_wr ||
	    pvrdma_limit_check(dev, PVRDMA_LIMIT_SRQ_DEPTH, attr->max_wr, dev->caps.max_srq_wr) ||
	    pvrdma_limit_check(dev, PVRDMA_LIMIT_SRQ_SGES, attr->max_sge, dev->caps.max_srq_sge))
		return -EINVAL;

	size->nslots = pvrdma_ring_slots(attr->max_wr);
	size->max_sge = max(attr->max_sge, 1U);

	/* A provider has already laid out its ring, so its sizes must need no rounding. */
	if (is_user && (size->nslots != attr->max_wr || size->max_sge != attr->max_sge))
		return -EINVAL;
	return 0;
}

static int pvrdma_create_user_srq(struct pvrdma_srq *srq, u32 npages, struct ib_udata *udata)
{
	struct pvrdma_user_ring ring = { .npages = npages };
	struct ib_device *ibdev = srq->ibsrq.device;
	struct pvrdma_create_srq_resp resp = {};
	struct pvrdma_create_srq req;
	int err;

	err = ib_copy_validate_udata_in(udata, req, reserved);
	if (err)
		return err;

	ring.addr = req.buf_addr;
	ring.size = req.buf_size;
	err = pvrdma_memory_pin_rings(ibdev, udata, &srq->object.memory, &ring, 1);
	if (err)
		return err;

	srq->object.context = udata_to_context(udata);
	err = pvrdma_object_create(to_adapter(ibdev), &srq->object, &pvrdma_user_srq_type);
	if (err)
		return err;

	resp.srqn = srq->object.handle;
	err = pvrdma_doorbells_restore(srq->object.context) ?: ib_respond_udata(udata, resp);
	if (err)
		pvrdma_object_destroy(&srq->object);
	return err;
}

static int pvrdma_create_kernel_srq(struct pvrdma_srq *srq, u32 npages)
{
	const struct pvrdma_work_ring ring = {
		.adapter = to_adapter(srq->ibsrq.device),
		.pd = to_pd(srq->ibsrq.pd),
		.buf = &srq->object.memory.buf,
		.size = srq->size,
		.stride = pvrdma_rq_stride(srq->size.max_sge),
		.doorbell_offset = PVRDMA_UAR_SRQ_OFFSET,
	};
	int err;

	err = pvrdma_buf_alloc(&ring.adapter->dev, &srq->object.memory.buf, npages);
	if (err)
		return err;

	err = pvrdma_pool_alloc(&srq->pool, &ring);
	if (err)
		return err;

	err = pvrdma_object_create(ring.adapter, &srq->object, &pvrdma_kernel_srq_type);
	if (err)
		pvrdma_pool_free(&srq->pool);
	return err;
}

/* @init->attr.srq_limit is ignored: in verbs, only a modify arms an SRQ's limit. */
int pvrdma_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct pvrdma_dev *dev = &to_adapter(ibsrq->device)->dev;
	struct pvrdma_srq *srq = to_srq(ibsrq);
	bool is_user = !!udata;
	u32 npages;
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;

	err = pvrdma_srq_size(dev, &init->attr, is_user, &srq->size);
	if (err)
		return err;

	npages = pvrdma_srq_npages(srq->size.nslots, srq->size.max_sge);
	srq->object.parents[0] = &to_pd(ibsrq->pd)->object;
	err = is_user ? pvrdma_create_user_srq(srq, npages, udata) :
			pvrdma_ulp_errno(pvrdma_create_kernel_srq(srq, npages));
	if (err) {
		pvrdma_memory_free(dev, &srq->object.memory);
		return err;
	}

	init->attr.max_wr = srq->size.nslots;
	init->attr.max_sge = srq->size.max_sge;
	return 0;
}

int pvrdma_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata)
{
	struct pvrdma_dev *dev = &to_adapter(ibsrq->device)->dev;
	struct pvrdma_srq *srq = to_srq(ibsrq);
	int err = -EIO;

	/* Resizing an SRQ is not known to work (U22), and the driver does not advertise it. */
	if (mask & ~IB_SRQ_LIMIT)
		return -EINVAL;
	if (!mask)
		return 0;
	if (pvrdma_limit_check(dev, PVRDMA_LIMIT_SRQ_LIMIT, attr->srq_limit, srq->size.nslots))
		return -EINVAL;

	pvrdma_object_lock(&srq->object);
	if (pvrdma_object_is_live(&srq->object))
		err = pvrdma_cmd_modify_srq(dev, srq->object.handle, attr->srq_limit);
	if (!err)
		WRITE_ONCE(srq->limit, attr->srq_limit);
	pvrdma_object_unlock(&srq->object);
	return pvrdma_object_errno(&srq->object, err);
}

int pvrdma_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct pvrdma_dev *dev = &to_adapter(ibsrq->device)->dev;
	struct pvrdma_srq *srq = to_srq(ibsrq);
	int err = -EIO;

	attr->max_wr = srq->size.nslots;
	attr->max_sge = srq->size.max_sge;

	pvrdma_object_lock(&srq->object);
	if (pvrdma_object_is_live(&srq->object))
		err = pvrdma_cmd_query_srq(dev, srq->object.handle, &attr->srq_limit);
	pvrdma_object_unlock(&srq->object);
	return pvrdma_object_errno(&srq->object, err);
}

int pvrdma_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct pvrdma_srq *srq = to_srq(ibsrq);

	pvrdma_object_destroy(&srq->object);
	if (!srq->object.context)
		pvrdma_pool_free(&srq->pool);
	pvrdma_memory_free(&srq->object.adapter->dev, &srq->object.memory);
	return 0;
}
