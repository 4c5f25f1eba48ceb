/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sees to it that a kernel QP in the error state is flushed. */
#ifndef PVRDMA_RDMA_ULP_WATCHDOG_H
#define PVRDMA_RDMA_ULP_WATCHDOG_H

#include "rdma/pvrdma.h"

void pvrdma_watchdog_init(struct pvrdma_qp *qp);
/* After each post and each change of state; from any context. */
void pvrdma_watchdog_start(struct pvrdma_qp *qp);
/* For a QP that is no longer live. */
void pvrdma_watchdog_cancel(struct pvrdma_qp *qp);

#endif
