// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Completion queues: creation and destruction. */

#include "rdma/cq.h"
#include "rdma/mmap.h"
#include "rdma/notify.h"
#include "rdma/ulp/poll.h"

static int pvrdma_cq_create_on_device(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_cq *cq = container_of(object, struct pvrdma_cq, object);

	if (!object->context)
		*pvrdma_buf_header(&object->memory.buf) = (struct pvrdma_ring_state){};
	return pvrdma_cmd_create_cq(&object->adapter->dev, pvrdma_owner_handle(object),
				    &object->memory.buf.pdir, cq->nslots, handle);
}

static int pvrdma_kernel_cq_attach(struct pvrdma_object *object)
{
	struct pvrdma_cq *cq = container_of(object, struct pvrdma_cq, object);

	pvrdma_cq_ring_attach(cq);

	/*
	 * A restored CQ is not armed on the device. If its owner is waiting for a completion event,
	 * give it one, so that it polls and arms the CQ again.
	 */
	if (atomic_read(&cq->notify.is_armed))
		pvrdma_cq_notify_later(cq);
	return 0;
}

static void pvrdma_kernel_cq_detach(struct pvrdma_object *object)
{
	pvrdma_cq_ring_detach(container_of(object, struct pvrdma_cq, object));
}

/*
 * A dead user CQ gets a completion event whether or not it is armed, because not every provider
 * records its arms where the driver can see them. A part of a grown CQ needs no event of its own:
 * the base is older, so it fails after the part, and its event covers both.
 */
static void pvrdma_user_cq_fail(struct pvrdma_object *object)
{
	struct pvrdma_cq *cq = container_of(object, struct pvrdma_cq, object);

	pvrdma_memory_mark_lost(&object->memory);
	if (pvrdma_cq_base(cq) == cq)
		pvrdma_cq_notify_later(cq);
}

static const struct pvrdma_object_type pvrdma_user_cq_type = {
	.kind = PVRDMA_KIND_CQ,
	.restore = PVRDMA_RESTORE_NEVER,
	.create_on_device = pvrdma_cq_create_on_device,
	.fail = pvrdma_user_cq_fail,
};

static const struct pvrdma_object_type pvrdma_kernel_cq_type = {
	.kind = PVRDMA_KIND_CQ,
	.restore = PVRDMA_RESTORE_AT_RESTART,
	.create_on_device = pvrdma_cq_create_on_device,
	.attach = pvrdma_kernel_cq_attach,
	.pause = pvrdma_kernel_cq_detach,
	.detach = pvrdma_kernel_cq_detach,
};

static int pvrdma_user_cq_alloc(struct pvrdma_cq *cq, struct ib_udata *udata)
{
	struct pvrdma_user_ring ring = { .npages = pvrdma_cq_npages(cq->nslots) };
	struct pvrdma_create_cq req;
	int err;

	err = ib_copy_validate_udata_in(udata, req, reserved);
	if (err)
		return err;

	cq->object.context = udata_to_context(udata);
	cq->object.parents[0] = &cq->object.context->object;
	ring.addr = req.buf_addr;
	ring.size = req.buf_size;
	return pvrdma_memory_pin_rings(cq->ibcq.device, udata, &cq->object.memory, &ring, 1);
}

static int pvrdma_kernel_cq_alloc(struct pvrdma_cq *cq)
{
	struct pvrdma_dev *dev = &to_adapter(cq->ibcq.device)->dev;

	pvrdma_cq_ring_init(cq);
	pvrdma_cq_notify_enable(cq);
	return pvrdma_ulp_errno(
		pvrdma_buf_alloc(dev, &cq->object.memory.buf, pvrdma_cq_npages(cq->nslots)));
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
	if (!attr->cqe || pvrdma_limit_check(&adapter->dev, PVRDMA_LIMIT_CQ_DEPTH, attr->cqe,
					     adapter->dev.caps.max_cqe))
		return -EINVAL;

	/* The stock provider uses the size in the reply as the number of slots in its ring. */
	cq->nslots = pvrdma_ring_slots(attr->cqe);
	ibcq->cqe = cq->nslots;
	pvrdma_cq_notify_init(cq, attr->comp_vector);

	err = udata ? pvrdma_user_cq_alloc(cq, udata) : pvrdma_kernel_cq_alloc(cq);
	if (err)
		goto free;

	err = pvrdma_object_create(adapter, &cq->object,
				   udata ? &pvrdma_user_cq_type : &pvrdma_kernel_cq_type);
	if (err)
		goto free;

	resp.cqn = cq->object.handle;
	if (udata)
		err = pvrdma_doorbells_restore(cq->object.context) ?: ib_respond_udata(udata, resp);
	if (err)
		goto destroy;

	return 0;

destroy:
	pvrdma_object_destroy(&cq->object);
free:
	pvrdma_cq_notify_cleanup(cq);
	pvrdma_memory_free(&adapter->dev, &cq->object.memory);
	return err;
}

/*
 * The RDMA core has locked @part exclusively for this call. It has locked @base for reading, so
 * @base can be neither destroyed nor joined to another CQ meanwhile.
 */
int pvrdma_cq_join(struct pvrdma_cq *part, struct pvrdma_cq *base)
{
	if (part->notify.base || base->notify.base || atomic_read(&part->ibcq.usecnt))
		return -EINVAL;
	/* A reset may have killed @base before @part was created. */
	if (!pvrdma_object_is_live(&base->object))
		return -EIO;

	/* Count the part as a user of @base, like a QP, so that the core will not destroy @base. */
	atomic_inc(&base->ibcq.usecnt);
	pvrdma_cq_notify_enable(base);
	WRITE_ONCE(base->notify.has_parts, true);
	WRITE_ONCE(part->notify.base, base);
	return 0;
}

/*
 * A kernel ULP arms its CQ through this op. A provider arms a live CQ through its doorbell page
 * instead, and makes this call only to get a completion event from a dead CQ.
 */
int pvrdma_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct pvrdma_cq *cq = to_cq(ibcq);

	if (!cq->object.context)
		return pvrdma_arm_cq(cq, flags);

	if (!pvrdma_object_is_live(&cq->object))
		pvrdma_cq_notify_later(cq);
	return 0;
}

/* The RDMA core is about to stop polling a kernel CQ, and no event may restart the polling. */
int pvrdma_pre_destroy_cq(struct ib_cq *ibcq)
{
	pvrdma_cq_notify_disable(to_cq(ibcq));
	return 0;
}

int pvrdma_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct pvrdma_cq *cq = to_cq(ibcq);

	/* Stop a user CQ's events first: they read its header page, which may be quarantined. */
	if (cq->object.context) {
		pvrdma_cq_notify_disable(cq);
		cancel_delayed_work_sync(&cq->notify.wake_work);
	}
	pvrdma_object_destroy(&cq->object);
	pvrdma_cq_notify_cleanup(cq);
	if (cq->notify.base)
		atomic_dec(&cq->notify.base->ibcq.usecnt);
	compat_cq_destroyed(ibcq);
	pvrdma_memory_free(&cq->object.adapter->dev, &cq->object.memory);
	return 0;
}
