/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Completes the WRs of the QPs that a reset has lost. flush.c explains how. */
#ifndef PVRDMA_FLUSH_H
#define PVRDMA_FLUSH_H

#include "provider.h"

void pvrdma_flush_init(struct pvrdma_cq *cq);
void pvrdma_flush_fini(struct pvrdma_cq *cq);
void pvrdma_flush_add_qp(struct pvrdma_qp *qp);
void pvrdma_flush_remove_qp(struct pvrdma_qp *qp);

/* Call pvrdma_flush_poll() and pvrdma_flush_arm() only for a CQ that is lost. */
int pvrdma_flush_poll(struct pvrdma_cq *cq, struct ibv_wc *wc, int nentries);
void pvrdma_flush_arm(struct pvrdma_cq *base);

#endif
