/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A CQ's slots and its doorbell. */
#ifndef PVRDMA_CQ_RING_H
#define PVRDMA_CQ_RING_H

#include "provider.h"

static inline struct pvrdma_context *pvrdma_cq_context(const struct pvrdma_cq *cq)
{
	return to_context(cq->verbs.cq.context);
}

static inline struct pvrdma_cqe *pvrdma_cq_slot(const struct pvrdma_cq *cq, uint32_t slot)
{
	return (struct pvrdma_cqe *)pvrdma_buf_slots(&cq->buf) + slot;
}

static inline void pvrdma_cq_ring(struct pvrdma_cq *cq, uint32_t operation)
{
	pvrdma_uar_write(&pvrdma_cq_context(cq)->uar, PVRDMA_UAR_CQ_OFFSET, cq->handle | operation);
	pvrdma_count(&pvrdma_cq_context(cq)->counters, PVRDMA_COUNTER_DOORBELLS, 1);
}

/* Has the host move completions that it holds into the ring (U8). */
static inline void pvrdma_cq_fetch(struct pvrdma_cq *cq)
{
	if (pvrdma_outstanding_any(&cq->outstanding))
		pvrdma_cq_ring(cq, PVRDMA_UAR_CQ_POLL);
}

#endif
