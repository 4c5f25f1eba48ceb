// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reports asynchronous events to the RDMA core and to the owners of QPs. */

#include "rdma/report.h"

/*
 * ib_dispatch_event() queues work that uses the ib_device. That work must not outlive the
 * registration, so no event is reported once the removal has begun.
 */
void pvrdma_adapter_report_event(struct pvrdma_adapter *adapter, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &adapter->ibdev,
		.element.port_num = type == IB_EVENT_DEVICE_FATAL ? 0 : PVRDMA_PORT_NUM,
		.event = type,
	};

	lockdep_assert_held(&adapter->dev.lock);

	if (adapter->registration == PVRDMA_REGISTERED)
		ib_dispatch_event(&event);
}

void pvrdma_qp_report_event(struct pvrdma_qp *qp, enum ib_event_type type)
{
	struct ib_qp *ibqp = &qp->ibqp;
	struct ib_event event = { .device = ibqp->device, .element.qp = ibqp, .event = type };

	if (type == IB_EVENT_QP_LAST_WQE_REACHED)
		WRITE_ONCE(qp->last_wqe_reached, true);
	if (ibqp->event_handler)
		ibqp->event_handler(&event, ibqp->qp_context);
}

static void pvrdma_qp_event_work(struct work_struct *work)
{
	struct pvrdma_qp *qp = container_of(work, struct pvrdma_qp, event_work);
	unsigned long events = xchg(&qp->pending_events, 0);
	unsigned int type;

	for_each_set_bit(type, &events, BITS_PER_LONG)
		pvrdma_qp_report_event(qp, type);
}

void pvrdma_qp_report_event_later(struct pvrdma_qp *qp, enum ib_event_type type)
{
	if (type == IB_EVENT_QP_LAST_WQE_REACHED)
		WRITE_ONCE(qp->last_wqe_reached, true);
	set_bit(type, &qp->pending_events);
	queue_work(qp->object.adapter->dev.wq, &qp->event_work);
}

void pvrdma_qp_reports_init(struct pvrdma_qp *qp)
{
	INIT_WORK(&qp->event_work, pvrdma_qp_event_work);
}

void pvrdma_qp_reports_cancel(struct pvrdma_qp *qp)
{
	cancel_work_sync(&qp->event_work);
}
