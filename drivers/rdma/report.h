/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reports asynchronous events to the core and to the owners of QPs. */
#ifndef PVRDMA_RDMA_REPORT_H
#define PVRDMA_RDMA_REPORT_H

#include "rdma/pvrdma.h"

void pvrdma_adapter_report_event(struct pvrdma_adapter *adapter, enum ib_event_type type);

void pvrdma_qp_reports_init(struct pvrdma_qp *qp);
void pvrdma_qp_reports_cancel(struct pvrdma_qp *qp);
void pvrdma_qp_report_event(struct pvrdma_qp *qp, enum ib_event_type type);
/* For code that may be inside a verb, from where no handler may be called (core_locking.rst). */
void pvrdma_qp_report_event_later(struct pvrdma_qp *qp, enum ib_event_type type);

#endif
