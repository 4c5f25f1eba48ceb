/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeps deep queues going while the program does not poll their CQs.
 *
 * A poll refills the device's ring as it retires WRs. A program may instead be waiting, in another
 * way, for something that needs a WR from a backlog. So these calls read ahead in the CQs that
 * deep queues feed, and consume nothing but markers.
 */
#ifndef PVRDMA_REFILL_H
#define PVRDMA_REFILL_H

#include "provider.h"

void pvrdma_refill_add_qp(struct pvrdma_qp *qp);
void pvrdma_refill_remove_qp(struct pvrdma_qp *qp);
void pvrdma_refill_add_channel_cq(struct pvrdma_cq *base);
void pvrdma_refill_remove_channel_cq(struct pvrdma_cq *base);

/* The caller holds no lock. */
void pvrdma_refill_all(struct pvrdma_context *context);
void pvrdma_refill_unpolled(struct pvrdma_context *context);
void pvrdma_refill_after_send(struct pvrdma_qp *qp, bool has_begun_backlog);
/* An arm calls the first of these for each part that it has armed, and then the second. */
void pvrdma_refill_save_arm(struct pvrdma_cq *part, bool solicited_only);
void pvrdma_refill_after_arm(struct pvrdma_cq *base, bool solicited_only);
void pvrdma_refill_widen_arms(struct pvrdma_context *context);

static inline bool pvrdma_has_backlogs(struct pvrdma_context *context)
{
	return atomic_load(&context->refill.nbacklogs);
}

#endif
