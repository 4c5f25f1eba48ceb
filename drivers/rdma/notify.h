/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Calls CQs' completion handlers. */
#ifndef PVRDMA_RDMA_NOTIFY_H
#define PVRDMA_RDMA_NOTIFY_H

#include "rdma/pvrdma.h"

void pvrdma_cq_notify_init(struct pvrdma_cq *cq, u32 comp_vector);
/* For a CQ that has been destroyed, or was never created. Waits for the calls that are due. */
void pvrdma_cq_notify_cleanup(struct pvrdma_cq *cq);
void pvrdma_cq_notify_enable(struct pvrdma_cq *cq);
/* Once disabling has returned, the handler is not running either. */
void pvrdma_cq_notify_disable(struct pvrdma_cq *cq);
/* From any context, also with locks that the handler takes. */
void pvrdma_cq_notify_later(struct pvrdma_cq *cq);
/* See &enum pvrdma_cq_method. */
void pvrdma_cq_wake(struct pvrdma_cq *cq);

/* The CQ that the program knows, and under which @cq's events are reported. */
static inline struct pvrdma_cq *pvrdma_cq_base(struct pvrdma_cq *cq)
{
	return READ_ONCE(cq->notify.base) ?: cq;
}

/* See &struct pvrdma_dev_ops. */
void pvrdma_cq_notified(struct pvrdma_dev *dev, u32 handle);
void pvrdma_cq_notifications_lost(struct pvrdma_dev *dev);

#endif
