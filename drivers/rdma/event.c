// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Hands the device's events and completion notices to their objects' owners. */

#include "rdma/verbs.h"

enum pvrdma_event_target {
	PVRDMA_TARGET_NONE,
	PVRDMA_TARGET_DEVICE,
	PVRDMA_TARGET_PORT,
	PVRDMA_TARGET_CQ,
	PVRDMA_TARGET_QP,
	PVRDMA_TARGET_SRQ,
};

#define PVRDMA_EVENT(name, target) \
	[PVRDMA_EVENT_##name] = { IB_EVENT_##name, PVRDMA_TARGET_##target }

static const struct {
	enum ib_event_type type;
	enum pvrdma_event_target target;
} pvrdma_event_table[] = {
	PVRDMA_EVENT(CQ_ERR, CQ),
	PVRDMA_EVENT(QP_FATAL, QP),
	PVRDMA_EVENT(QP_REQ_ERR, QP),
	PVRDMA_EVENT(QP_ACCESS_ERR, QP),
	PVRDMA_EVENT(COMM_EST, QP),
	PVRDMA_EVENT(SQ_DRAINED, QP),
	PVRDMA_EVENT(PATH_MIG, QP),
	PVRDMA_EVENT(PATH_MIG_ERR, QP),
	PVRDMA_EVENT(DEVICE_FATAL, DEVICE),
	PVRDMA_EVENT(PORT_ACTIVE, PORT),
	PVRDMA_EVENT(PORT_ERR, PORT),
	PVRDMA_EVENT(LID_CHANGE, PORT),
	PVRDMA_EVENT(PKEY_CHANGE, PORT),
	PVRDMA_EVENT(SM_CHANGE, PORT),
	PVRDMA_EVENT(SRQ_ERR, SRQ),
	PVRDMA_EVENT(SRQ_LIMIT_REACHED, SRQ),
	PVRDMA_EVENT(QP_LAST_WQE_REACHED, QP),
	PVRDMA_EVENT(CLIENT_REREGISTER, PORT),
	PVRDMA_EVENT(GID_CHANGE, PORT),
};

/* For an event of the device or its port. The core's queue must not outlive the registration. */
void pvrdma_report(struct pvrdma_adapter *adapter, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &adapter->ibdev,
		.element.port_num = type == IB_EVENT_DEVICE_FATAL ? 0 : PVRDMA_PORT_NUM,
		.event = type,
	};

	lockdep_assert_held(&adapter->dev.lock);

	if (adapter->registered)
		ib_dispatch_event(&event);
}

void pvrdma_qp_report(struct pvrdma_qp *qp, enum ib_event_type type)
{
	struct ib_qp *ibqp = &qp->ibqp;
	struct ib_event event = { .device = ibqp->device, .element.qp = ibqp, .event = type };

	if (type == IB_EVENT_QP_LAST_WQE_REACHED)
		WRITE_ONCE(qp->last_wqe_reached, true);
	if (ibqp->event_handler)
		ibqp->event_handler(&event, ibqp->qp_context);
}

static void pvrdma_qp_event(struct pvrdma_object *object, enum ib_event_type type)
{
	/* The core never replaces its GSI QP; a reset does. */
	if (type == IB_EVENT_QP_FATAL && object->type->restorable)
		pvrdma_reset_request(object->adapter);
	else
		pvrdma_qp_report(container_of(object, struct pvrdma_qp, object), type);
}

/*
 * Before its first QP a CQ has no events, and the core may still be creating it, or undoing that.
 * An event can come after its last QP has gone, and has spent the arm all the same.
 */
static bool pvrdma_user_cq_in_use(const struct pvrdma_cq *cq)
{
	return READ_ONCE(cq->has_had_qp);
}

static void pvrdma_cq_event(struct pvrdma_object *object, enum ib_event_type type)
{
	struct pvrdma_cq *cq = container_of(object, struct pvrdma_cq, object);
	struct ib_cq *ibcq = &cq->ibcq;
	struct ib_event event = { .device = ibcq->device, .element.cq = ibcq, .event = type };

	/* A CQ in error is dead (U11), and the core would go on lending it to kernel clients. */
	if (!object->context)
		pvrdma_reset_request(object->adapter);
	else if (ibcq->event_handler && pvrdma_user_cq_in_use(cq))
		ibcq->event_handler(&event, ibcq->cq_context);
}

static void pvrdma_srq_event(struct pvrdma_object *object, enum ib_event_type type)
{
	struct pvrdma_srq *srq = container_of(object, struct pvrdma_srq, object);
	struct ib_srq *ibsrq = &srq->ibsrq;
	struct ib_event event = { .device = ibsrq->device, .element.srq = ibsrq, .event = type };

	if (type == IB_EVENT_SRQ_LIMIT_REACHED)
		WRITE_ONCE(srq->limit, 0);
	if (ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
}

static void pvrdma_object_event(struct pvrdma_adapter *adapter, enum pvrdma_kind kind, u32 handle,
				enum ib_event_type type,
				void (*report)(struct pvrdma_object *, enum ib_event_type))
{
	struct pvrdma_object *object = pvrdma_object_get(adapter, kind, handle);

	if (object) {
		report(object, type);
		pvrdma_object_put(object);
	}
}

static void pvrdma_async_event(struct pvrdma_dev *dev, u32 code, u32 info)
{
	struct pvrdma_adapter *adapter = dev_to_adapter(dev);
	enum ib_event_type type;

	if (code >= ARRAY_SIZE(pvrdma_event_table))
		return;

	type = pvrdma_event_table[code].type;
	switch (pvrdma_event_table[code].target) {
	case PVRDMA_TARGET_DEVICE:
		pvrdma_reset_request(adapter);
		break;
	case PVRDMA_TARGET_PORT:
		if ((u8)info == PVRDMA_PORT_NUM)
			pvrdma_port_raise(adapter, type);
		break;
	case PVRDMA_TARGET_CQ:
		pvrdma_object_event(adapter, PVRDMA_KIND_CQ, info, type, pvrdma_cq_event);
		break;
	case PVRDMA_TARGET_QP:
		pvrdma_object_event(adapter, PVRDMA_KIND_QP, info, type, pvrdma_qp_event);
		break;
	case PVRDMA_TARGET_SRQ:
		pvrdma_object_event(adapter, PVRDMA_KIND_SRQ, info, type, pvrdma_srq_event);
		break;
	case PVRDMA_TARGET_NONE:
		break;
	}
}

/* A program arms with no system call, so only a kernel CQ's stray notices can be dropped. */
static void pvrdma_cq_notify(struct pvrdma_cq *cq)
{
	unsigned long flags;

	if (!cq->ibcq.comp_handler ||
	    !(cq->object.context ? pvrdma_user_cq_in_use(cq) : atomic_xchg(&cq->armed, false)))
		return;

	spin_lock_irqsave(&cq->notify_lock, flags);
	cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	spin_unlock_irqrestore(&cq->notify_lock, flags);
}

static void pvrdma_cq_notify_and_put(void *data)
{
	struct pvrdma_cq *cq = data;

	pvrdma_cq_notify(cq);
	pvrdma_object_put(&cq->object);
}

/* The device has one interrupt for all CQs (U19), so completion vectors are made here. */
static void pvrdma_cq_notified(struct pvrdma_dev *dev, u32 handle)
{
	struct pvrdma_object *object = pvrdma_object_get(dev_to_adapter(dev), PVRDMA_KIND_CQ,
							 handle);
	struct pvrdma_cq *cq;

	if (!object)
		return;

	/* The ring's lock keeps two CPUs from sending the same call. If it fails, call here. */
	cq = container_of(object, struct pvrdma_cq, object);
	if (object->context || cq->cpu == smp_processor_id() ||
	    smp_call_function_single_async(cq->cpu, &cq->steer))
		pvrdma_cq_notify_and_put(cq);
}

static void pvrdma_cq_notifications_lost(struct pvrdma_dev *dev)
{
	struct pvrdma_object *object;
	unsigned long handle;

	xa_for_each(&dev_to_adapter(dev)->tables[PVRDMA_KIND_CQ].by_handle, handle, object)
		pvrdma_cq_notified(dev, handle);
}

static void pvrdma_cq_flush_work(struct work_struct *work)
{
	pvrdma_cq_notify(container_of(work, struct pvrdma_cq, flush_work));
}

void pvrdma_cq_notify_init(struct pvrdma_cq *cq, u32 comp_vector)
{
	cq->cpu = cpumask_local_spread(comp_vector, dev_to_node(cq->ibcq.device->dev.parent));
	spin_lock_init(&cq->notify_lock);
	INIT_CSD(&cq->steer, pvrdma_cq_notify_and_put, cq);
	INIT_WORK(&cq->flush_work, pvrdma_cq_flush_work);
}

/* For completions made in software. The caller may hold locks that the handler takes. */
void pvrdma_cq_notify_later(struct pvrdma_cq *cq)
{
	queue_work(cq->object.adapter->dev.wq, &cq->flush_work);
}

const struct pvrdma_dev_ops pvrdma_event_ops = {
	.async_event = pvrdma_async_event,
	.cq_notified = pvrdma_cq_notified,
	.cq_notifications_lost = pvrdma_cq_notifications_lost,
	.halted = pvrdma_reset_halted,
};
