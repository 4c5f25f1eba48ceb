/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeps deep queues going while the application does not poll their CQs.
 *
 * A poll refills the device's ring as it retires WRs. But an application may instead be polling
 * another CQ, or sleeping, while it waits for something that needs a WR from a backlog. So these
 * functions read ahead in the CQs that deep queues feed, and refill the rings for the CQEs that
 * they find. They remove only markers from a CQ.
 */
#ifndef PVRDMA_REFILL_H
#define PVRDMA_REFILL_H

#include "provider.h"

void pvrdma_refill_add_qp(struct pvrdma_qp *qp);
void pvrdma_refill_remove_qp(struct pvrdma_qp *qp);
void pvrdma_refill_add_channel_cq(struct pvrdma_cq *base);
void pvrdma_refill_remove_channel_cq(struct pvrdma_cq *base);

/*
 * The functions below can take the QP table's mutex and the locks of CQs and queues, so their
 * caller must hold none of those.
 */
void pvrdma_refill_all(struct pvrdma_context *context);
void pvrdma_refill_unpolled(struct pvrdma_context *context);
void pvrdma_refill_after_send(struct pvrdma_qp *qp, bool has_begun_backlog);
/*
 * An arm calls pvrdma_refill_save_arm() for each part that it arms, and then calls
 * pvrdma_refill_after_arm() once.
 */
void pvrdma_refill_save_arm(struct pvrdma_cq *part, bool solicited_only);
void pvrdma_refill_after_arm(struct pvrdma_cq *base, bool solicited_only);
void pvrdma_refill_widen_arms(struct pvrdma_context *context);

static inline bool pvrdma_has_backlogs(struct pvrdma_context *context)
{
	return atomic_load(&context->refill.nbacklogs);
}

#endif
