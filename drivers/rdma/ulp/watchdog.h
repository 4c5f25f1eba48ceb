/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Makes sure that a kernel QP in the error state is flushed, even if the device fails to. */
#ifndef PVRDMA_RDMA_ULP_WATCHDOG_H
#define PVRDMA_RDMA_ULP_WATCHDOG_H

#include "rdma/pvrdma.h"

/**
 * pvrdma_watchdog_init() - set up the watchdog of a new kernel QP
 * @qp: the QP
 */
void pvrdma_watchdog_init(struct pvrdma_qp *qp);

/**
 * pvrdma_watchdog_start() - schedule a check of a kernel QP, if it is live and in the error state
 * @qp: the QP
 *
 * Call this function after each post and each change of state. It does nothing for the GSI QP,
 * which is repaired instead, or if a check is already scheduled.
 *
 * Context: Any context.
 */
void pvrdma_watchdog_start(struct pvrdma_qp *qp);

/**
 * pvrdma_watchdog_cancel() - cancel a QP's check, and wait for it if it is running
 * @qp: the QP, which must no longer be live, so that no new check can be scheduled
 *
 * Context: May sleep. The caller must not hold the device's lock, which the check takes.
 */
void pvrdma_watchdog_cancel(struct pvrdma_qp *qp);

#endif
