/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Calls CQs' completion handlers. */
#ifndef PVRDMA_RDMA_NOTIFY_H
#define PVRDMA_RDMA_NOTIFY_H

#include "rdma/pvrdma.h"

void pvrdma_cq_notify_init(struct pvrdma_cq *cq, u32 comp_vector);
/* Waits for queued calls of the handler, once the CQ is destroyed or its creation has failed. */
void pvrdma_cq_notify_cleanup(struct pvrdma_cq *cq);
void pvrdma_cq_notify_enable(struct pvrdma_cq *cq);
/* On return, the CQ's completion handler is not running, and will not be called again. */
void pvrdma_cq_notify_disable(struct pvrdma_cq *cq);

/**
 * pvrdma_cq_notify_later() - give a CQ a completion event from a work item
 * @cq: the CQ
 *
 * The handler runs on the CPU of the CQ's completion vector, or on this CPU if that one is offline.
 * A kernel CQ gets the event only if it is armed by then; a user CQ gets it whether or not it is
 * armed. A CQ that is not enabled gets no event.
 *
 * Context: Any context. The caller may hold locks that the handler takes.
 */
void pvrdma_cq_notify_later(struct pvrdma_cq *cq);

/* Gives a user CQ a completion event shortly, if it is still armed: PVRDMA_METHOD_WAKE_CQ. */
void pvrdma_cq_wake(struct pvrdma_cq *cq);

/* The CQ that gets @cq's events: the base if @cq is a part of a grown CQ, and otherwise @cq. */
static inline struct pvrdma_cq *pvrdma_cq_base(struct pvrdma_cq *cq)
{
	return READ_ONCE(cq->notify.base) ?: cq;
}

/* The cq_notified and cq_notifications_lost callbacks of &struct pvrdma_dev_ops. */
void pvrdma_cq_notified(struct pvrdma_dev *dev, u32 handle);
void pvrdma_cq_notifications_lost(struct pvrdma_dev *dev);

#endif
