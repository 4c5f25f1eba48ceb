/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeps deep receive queues going while the program does not poll their CQs.
 *
 * A poll refills the device's ring as it retires receives. A program may instead be waiting,
 * in another way, for a message that needs a receive from the backlog. So these calls read
 * ahead in the CQs that deep queues feed, without consuming anything.
 */
#ifndef PVRDMA_REFILL_H
#define PVRDMA_REFILL_H

#include "provider.h"

void pvrdma_refill_add_qp(struct pvrdma_qp *qp);
void pvrdma_refill_remove_qp(struct pvrdma_qp *qp);

/* The caller holds no lock. */
void pvrdma_refill_all(struct pvrdma_context *context);
void pvrdma_refill_unpolled(struct pvrdma_context *context);
void pvrdma_refill_after_arm(struct pvrdma_cq *cq, bool solicited_only);
void pvrdma_refill_widen_arms(struct pvrdma_context *context);

static inline bool pvrdma_has_backlogs(struct pvrdma_context *context)
{
	return atomic_load(&context->refill.nbacklogs);
}

#endif
