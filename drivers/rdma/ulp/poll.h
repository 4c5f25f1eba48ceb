/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Polling and arming for kernel ULPs. */
#ifndef PVRDMA_RDMA_ULP_POLL_H
#define PVRDMA_RDMA_ULP_POLL_H

#include "rdma/pvrdma.h"

/**
 * pvrdma_poll_cq() - the poll_cq operation of a kernel CQ
 * @ibcq: the CQ
 * @nwcs: the most completions to return
 * @wcs: receives the completions. If it is the array that the RDMA core allocated for the CQ, the
 *	poll is part of a pass.
 *
 * WRs that are flushed in software come first, and then the device's CQEs. Outside a pass, a short
 * poll means that the CQ is empty. In a pass, only the arm that follows can tell.
 *
 * Context: Any context. Takes the CQ's lock.
 * Return: the number of completions, or -EIO if the ring is corrupt. A repair then replaces the CQ.
 */
int pvrdma_poll_cq(struct ib_cq *ibcq, int nwcs, struct ib_wc *wcs);

/**
 * pvrdma_arm_cq() - ask for a completion event on a kernel CQ
 * @cq: the CQ
 * @flags: as for ib_req_notify_cq()
 *
 * Context: Any context. Takes the CQ's lock.
 * Return: 1 if @flags has IB_CQ_REPORT_MISSED_EVENTS and the CQ has completions to poll, or else 0.
 *	When a pass gets 1, the CQ may not have been armed, so the pass must poll and arm again.
 */
int pvrdma_arm_cq(struct pvrdma_cq *cq, enum ib_cq_notify_flags flags);

#endif
