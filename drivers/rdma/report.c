// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reports asynchronous events to the core and to the owners of QPs. */

#include "rdma/report.h"

/* For an event of the device or its port. The core's queue must not outlive the registration. */
void pvrdma_report(struct pvrdma_adapter *adapter, enum ib_event_type type)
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

void pvrdma_qp_report(struct pvrdma_qp *qp, enum ib_event_type type)
{
	struct ib_qp *ibqp = &qp->ibqp;
	struct ib_event event = { .device = ibqp->device, .element.qp = ibqp, .event = type };

	if (type == IB_EVENT_QP_LAST_WQE_REACHED)
		WRITE_ONCE(qp->last_wqe_reached, true);
	if (ibqp->event_handler)
		ibqp->event_handler(&event, ibqp->qp_context);
}
