/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Polling and arming for kernel clients. */
#ifndef PVRDMA_RDMA_ULP_POLL_H
#define PVRDMA_RDMA_ULP_POLL_H

#include "rdma/pvrdma.h"

int pvrdma_poll_cq(struct ib_cq *ibcq, int nwcs, struct ib_wc *wcs);
int pvrdma_arm_cq(struct pvrdma_cq *cq, enum ib_cq_notify_flags flags);

#endif
