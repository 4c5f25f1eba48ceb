// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Calls CQs' completion handlers. */

#include "rdma/notify.h"

/* A program arms with no system call, so only a kernel CQ's stray notices can be dropped. */
static void pvrdma_cq_notify(struct pvrdma_cq *cq)
{
	unsigned long flags;

	if (!cq->ibcq.comp_handler || !READ_ONCE(cq->notify.is_enabled) ||
	    (!cq->object.context && !atomic_xchg(&cq->notify.is_armed, false)))
		return;

	spin_lock_irqsave(&cq->notify.lock, flags);
	cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	spin_unlock_irqrestore(&cq->notify.lock, flags);
}

static void pvrdma_cq_notify_and_put(void *data)
{
	struct pvrdma_cq *cq = data;

	pvrdma_cq_notify(cq);
	pvrdma_object_put(&cq->object);
}

/* The device has one interrupt for all CQs (U19), so completion vectors are made here. */
void pvrdma_cq_notified(struct pvrdma_dev *dev, u32 handle)
{
	struct pvrdma_object *object = pvrdma_object_get(dev_to_adapter(dev), PVRDMA_KIND_CQ,
							 handle);
	struct pvrdma_cq *cq;

	if (!object)
		return;

	/* The ring's lock keeps two CPUs from sending the same call. If it fails, call here. */
	cq = container_of(object, struct pvrdma_cq, object);
	if (object->context || cq->notify.cpu == smp_processor_id() ||
	    smp_call_function_single_async(cq->notify.cpu, &cq->notify.steer))
		pvrdma_cq_notify_and_put(cq);
}

void pvrdma_cq_notifications_lost(struct pvrdma_dev *dev)
{
	struct pvrdma_object *object;
	unsigned long handle;

	xa_for_each(&dev_to_adapter(dev)->tables[PVRDMA_KIND_CQ].by_handle, handle, object)
		pvrdma_cq_notified(dev, handle);
}

static void pvrdma_cq_flush_work(struct work_struct *work)
{
	pvrdma_cq_notify(container_of(work, struct pvrdma_cq, notify.work));
}

void pvrdma_cq_notify_init(struct pvrdma_cq *cq, u32 comp_vector)
{
	cq->notify.cpu = cpumask_local_spread(comp_vector,
					      dev_to_node(cq->ibcq.device->dev.parent));
	spin_lock_init(&cq->notify.lock);
	INIT_CSD(&cq->notify.steer, pvrdma_cq_notify_and_put, cq);
	INIT_WORK(&cq->notify.work, pvrdma_cq_flush_work);
}

/* For completions made in software. The caller may hold locks that the handler takes. */
void pvrdma_cq_notify_later(struct pvrdma_cq *cq)
{
	queue_work(cq->object.adapter->dev.wq, &cq->notify.work);
}
