// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Passes the device's asynchronous events to the owners of the objects that they name. */

#include "rdma/event.h"
#include "rdma/notify.h"
#include "rdma/port.h"
#include "rdma/report.h"
#include "rdma/reset.h"

static const enum ib_event_type pvrdma_event_types[] = {
	[PVRDMA_EVENT_CQ_ERR] = IB_EVENT_CQ_ERR,
	[PVRDMA_EVENT_QP_FATAL] = IB_EVENT_QP_FATAL,
	[PVRDMA_EVENT_QP_REQ_ERR] = IB_EVENT_QP_REQ_ERR,
	[PVRDMA_EVENT_QP_ACCESS_ERR] = IB_EVENT_QP_ACCESS_ERR,
	[PVRDMA_EVENT_COMM_EST] = IB_EVENT_COMM_EST,
	[PVRDMA_EVENT_SQ_DRAINED] = IB_EVENT_SQ_DRAINED,
	[PVRDMA_EVENT_PATH_MIG] = IB_EVENT_PATH_MIG,
	[PVRDMA_EVENT_PATH_MIG_ERR] = IB_EVENT_PATH_MIG_ERR,
	[PVRDMA_EVENT_DEVICE_FATAL] = IB_EVENT_DEVICE_FATAL,
	[PVRDMA_EVENT_PORT_ACTIVE] = IB_EVENT_PORT_ACTIVE,
	[PVRDMA_EVENT_PORT_ERR] = IB_EVENT_PORT_ERR,
	[PVRDMA_EVENT_LID_CHANGE] = IB_EVENT_LID_CHANGE,
	[PVRDMA_EVENT_PKEY_CHANGE] = IB_EVENT_PKEY_CHANGE,
	[PVRDMA_EVENT_SM_CHANGE] = IB_EVENT_SM_CHANGE,
	[PVRDMA_EVENT_SRQ_ERR] = IB_EVENT_SRQ_ERR,
	[PVRDMA_EVENT_SRQ_LIMIT_REACHED] = IB_EVENT_SRQ_LIMIT_REACHED,
	[PVRDMA_EVENT_QP_LAST_WQE_REACHED] = IB_EVENT_QP_LAST_WQE_REACHED,
	[PVRDMA_EVENT_CLIENT_REREGISTER] = IB_EVENT_CLIENT_REREGISTER,
	[PVRDMA_EVENT_GID_CHANGE] = IB_EVENT_GID_CHANGE,
};

static void pvrdma_qp_event(struct pvrdma_object *object, enum ib_event_type type)
{
	struct pvrdma_qp *qp = container_of(object, struct pvrdma_qp, object);

	if (type == IB_EVENT_QP_FATAL && qp->ibqp.qp_type == IB_QPT_GSI)
		pvrdma_request_repair(object);
	else
		pvrdma_qp_report_event(qp, type);
}

static void pvrdma_cq_event(struct pvrdma_object *object, enum ib_event_type type)
{
	struct pvrdma_cq *cq = pvrdma_cq_base(container_of(object, struct pvrdma_cq, object));
	struct ib_cq *ibcq = &cq->ibcq;
	struct ib_event event = { .device = ibcq->device, .element.cq = ibcq, .event = type };

	/* It is unknown whether a CQ still works after CQ_ERR (U11), so replace a kernel CQ. */
	if (!object->context)
		pvrdma_request_repair(object);
	else if (ibcq->event_handler && READ_ONCE(cq->notify.is_enabled))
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
	struct pvrdma_object *object = pvrdma_table_find_live(adapter, kind, handle);

	if (object)
		report(object, type);
}

static void pvrdma_async_event(struct pvrdma_dev *dev, u32 code, u32 info)
{
	struct pvrdma_adapter *adapter = dev_to_adapter(dev);
	enum ib_event_type type;

	if (code >= ARRAY_SIZE(pvrdma_event_types))
		return;

	type = pvrdma_event_types[code];
	if (pvrdma_kinds[PVRDMA_KIND_CQ].events & BIT(code))
		pvrdma_object_event(adapter, PVRDMA_KIND_CQ, info, type, pvrdma_cq_event);
	else if (pvrdma_kinds[PVRDMA_KIND_QP].events & BIT(code))
		pvrdma_object_event(adapter, PVRDMA_KIND_QP, info, type, pvrdma_qp_event);
	else if (pvrdma_kinds[PVRDMA_KIND_SRQ].events & BIT(code))
		pvrdma_object_event(adapter, PVRDMA_KIND_SRQ, info, type, pvrdma_srq_event);
	else if (type == IB_EVENT_DEVICE_FATAL)
		pvrdma_reset_after_fatal_event(adapter);
	else if ((u8)info == PVRDMA_PORT_NUM)
		pvrdma_port_queue_event(adapter, type);
}

const struct pvrdma_dev_ops pvrdma_event_ops = {
	.async_event = pvrdma_async_event,
	.cq_notified = pvrdma_cq_notified,
	.cq_notifications_lost = pvrdma_cq_notifications_lost,
	.halted = pvrdma_reset_halted,
};
