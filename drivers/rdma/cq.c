// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Completion queues: creation and destruction. */

#include "rdma/verbs.h"

static int pvrdma_cq_create(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_cq *cq = container_of(object, struct pvrdma_cq, object);
	u32 context_handle;
	int err;

	err = pvrdma_context_handle(object->context, &context_handle);
	if (err)
		return err;

	return pvrdma_cmd_create_cq(&object->adapter->dev, context_handle, &cq->buf.pdir,
				    cq->nslots, handle);
}

static int pvrdma_kernel_cq_attach(struct pvrdma_object *object)
{
	struct pvrdma_cq *cq = container_of(object, struct pvrdma_cq, object);

	spin_lock_irq(&cq->lock);
	pvrdma_consumer_init(&cq->ring, &pvrdma_buf_header(&cq->buf)->rx, cq->nslots);
	cq->attached = true;
	spin_unlock_irq(&cq->lock);

	/* The device has forgotten an arm from before a reset: have the client do it again. */
	if (atomic_read(&cq->armed))
		pvrdma_cq_notify_later(cq);
	return 0;
}

/* Entries that were not polled are dropped. Their requests are flushed or posted again. */
static void pvrdma_kernel_cq_detach(struct pvrdma_object *object)
{
	struct pvrdma_cq *cq = container_of(object, struct pvrdma_cq, object);

	spin_lock_irq(&cq->lock);
	cq->attached = false;
	*pvrdma_buf_header(&cq->buf) = (struct pvrdma_ring_state){};
	spin_unlock_irq(&cq->lock);
}

static const struct pvrdma_object_type pvrdma_user_cq_type = {
	.kind = PVRDMA_KIND_CQ,
	.create = pvrdma_cq_create,
};

static const struct pvrdma_object_type pvrdma_kernel_cq_type = {
	.kind = PVRDMA_KIND_CQ,
	.create = pvrdma_cq_create,
	.attach = pvrdma_kernel_cq_attach,
	.detach = pvrdma_kernel_cq_detach,
	.for_kernel = true,
	.restorable = true,
};

static int pvrdma_cq_alloc(struct pvrdma_cq *cq, struct ib_udata *udata)
{
	u32 npages = pvrdma_cq_npages(cq->nslots);
	struct pvrdma_create_cq req;
	int err;

	if (udata) {
		cq->object.context = udata_to_context(udata);
		err = ib_copy_validate_udata_in(udata, req, reserved);
		if (err)
			return err;

		err = pvrdma_umem_pin_ring(cq->ibcq.device, req.buf_addr, req.buf_size, npages,
					   &cq->umem);
		if (err)
			return err;
	}
	return pvrdma_queue_alloc(to_adapter(cq->ibcq.device), &cq->buf, npages, cq->umem);
}

static void pvrdma_cq_free(struct pvrdma_cq *cq)
{
	pvrdma_buf_free(&to_adapter(cq->ibcq.device)->dev, &cq->buf);
	ib_umem_release(cq->umem);
}

int pvrdma_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct pvrdma_adapter *adapter = to_adapter(ibcq->device);
	struct pvrdma_create_cq_resp resp = {};
	struct pvrdma_cq *cq = to_cq(ibcq);
	int err;

	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > adapter->dev.caps.max_cqe)
		return -EINVAL;

	/* The stock provider takes the size in the reply for that of the ring. */
	cq->nslots = pvrdma_ring_slots(attr->cqe);
	ibcq->cqe = cq->nslots;
	spin_lock_init(&cq->lock);
	INIT_LIST_HEAD(&cq->flushing);
	pvrdma_cq_notify_init(cq, attr->comp_vector);

	err = pvrdma_cq_alloc(cq, udata);
	if (err)
		goto free;

	err = pvrdma_object_create(adapter, &cq->object,
				   udata ? &pvrdma_user_cq_type : &pvrdma_kernel_cq_type);
	if (err)
		goto free;

	resp.cqn = cq->object.handle;
	err = udata ? ib_respond_udata(udata, resp) : 0;
	if (err)
		goto destroy;

	return 0;

destroy:
	pvrdma_object_destroy(&cq->object);
free:
	pvrdma_cq_free(cq);
	return err;
}

int pvrdma_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct pvrdma_cq *cq = to_cq(ibcq);

	pvrdma_object_destroy(&cq->object);
	cancel_work_sync(&cq->flush_work);

	/* ib_free_cq() has cancelled its work, but a notice since then may have queued it again. */
	if (ibcq->poll_ctx == IB_POLL_WORKQUEUE || ibcq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE)
		cancel_work_sync(&ibcq->work);

	pvrdma_cq_free(cq);
	return 0;
}
