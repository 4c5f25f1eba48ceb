/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reports asynchronous events to the RDMA core and to the owners of QPs. */
#ifndef PVRDMA_RDMA_REPORT_H
#define PVRDMA_RDMA_REPORT_H

#include "rdma/pvrdma.h"

/* Reports an event of the device or its port, if it is registered. Needs the device's lock. */
void pvrdma_adapter_report_event(struct pvrdma_adapter *adapter, enum ib_event_type type);

void pvrdma_qp_reports_init(struct pvrdma_qp *qp);
void pvrdma_qp_reports_cancel(struct pvrdma_qp *qp);
/* Calls the QP's event handler at once. */
void pvrdma_qp_report_event(struct pvrdma_qp *qp, enum ib_event_type type);
/*
 * Calls the QP's event handler from a work item. Use this in code that may run inside a verb, from
 * where a driver must not call a handler (Documentation/infiniband/core_locking.rst).
 */
void pvrdma_qp_report_event_later(struct pvrdma_qp *qp, enum ib_event_type type);

#endif
