/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Inline access to a CQ's parts, its slots and its doorbells. */
#ifndef PVRDMA_CQ_RING_H
#define PVRDMA_CQ_RING_H

#include "compat/barrier.h"
#include "provider.h"

static inline struct pvrdma_context *pvrdma_cq_context(const struct pvrdma_cq *cq)
{
	return to_context(cq->verbs.cq.context);
}

static inline bool pvrdma_cq_is_grown(const struct pvrdma_cq *base)
{
	return unlikely(__atomic_load_n(&base->growth.newest, __ATOMIC_RELAXED));
}

static inline struct pvrdma_cq *pvrdma_cq_newest_part(struct pvrdma_cq *base)
{
	return __atomic_load_n(&base->growth.newest, __ATOMIC_SEQ_CST) ?: base;
}

/* Goes from the newest part to the base. A CQ that never grew has only its base. */
#define pvrdma_cq_for_each_part(part, base) \
	for (part = pvrdma_cq_newest_part(base); part; part = part->growth.older)

/*
 * The bits of enum pvrdma_arm for which no completion event has been given yet. Always 0 if the CQ
 * has no completion channel, or if the driver lacks PVRDMA_FEATURE_CQ_METHODS.
 */
static inline uint32_t pvrdma_cq_pending_arm(const struct pvrdma_cq *base)
{
	return __atomic_load_n(&pvrdma_buf_header(&base->buf)->arm, __ATOMIC_SEQ_CST);
}

static inline bool pvrdma_cq_has_methods(const struct pvrdma_cq *cq)
{
	return pvrdma_cq_context(cq)->features & PVRDMA_FEATURE_CQ_METHODS;
}

static inline struct pvrdma_cqe *pvrdma_cq_slot(const struct pvrdma_cq *cq, uint32_t slot)
{
	return &cq->slots[slot];
}

static inline bool pvrdma_cq_is_lost(const struct pvrdma_cq *cq)
{
	return pvrdma_queue_is_lost(pvrdma_buf_header(&cq->buf));
}

static inline void pvrdma_cq_ring(struct pvrdma_cq *cq, uint32_t operation)
{
	if (pvrdma_cq_is_lost(cq))
		return;
	pvrdma_uar_write(&pvrdma_cq_context(cq)->uar, PVRDMA_UAR_CQ_OFFSET, cq->handle | operation);
	pvrdma_count_atomic(cq->counters, PVRDMA_COUNTER_DOORBELLS, 1);
	/* Makes later loads see the CQEs that the device wrote in response. */
	pvrdma_barrier_after_atomic();
}

static inline void pvrdma_cq_ring_arm(struct pvrdma_cq *cq, bool solicited_only)
{
	pvrdma_cq_ring(cq, solicited_only ? PVRDMA_UAR_CQ_ARM_SOL : PVRDMA_UAR_CQ_ARM);
}

/* Rings the waiting doorbells of @slots, from pvrdma_backstop_awaited(). */
static inline void pvrdma_cq_ring_awaited(struct pvrdma_cq *cq, uint64_t slots)
{
	unsigned int nrung = pvrdma_backstop_ring_awaited(&pvrdma_cq_context(cq)->backstop, slots);

	pvrdma_count_atomic(cq->counters, PVRDMA_COUNTER_DOORBELLS, nrung);
}

/* Called after a POLL, so that the CQEs now in the ring do not count as having come unasked. */
static inline void pvrdma_cq_save_fetched_tail(struct pvrdma_cq *cq)
{
	atomic_store_explicit(&cq->fetched_tail, pvrdma_index_load(&cq->ring.shared->prod_tail),
			      memory_order_relaxed);
}

/* Rings POLL if a WR is outstanding, since the host may hold completions until then (U8). */
static inline void pvrdma_cq_fetch(struct pvrdma_cq *cq)
{
	if (!pvrdma_outstanding_any(&cq->outstanding))
		return;
	pvrdma_cq_ring(cq, PVRDMA_UAR_CQ_POLL);
	pvrdma_cq_save_fetched_tail(cq);
}

/* Rings POLL until one brings nothing. The loop is bounded in case traffic keeps filling the CQ. */
static inline void pvrdma_cq_fetch_all(struct pvrdma_cq *cq)
{
	const __le32 *shared_tail = &cq->ring.shared->prod_tail;
	int npolls = pvrdma_cq_context(cq)->limits.max_qp_wr;
	uint32_t tail;

	do {
		tail = pvrdma_index_load(shared_tail);
		pvrdma_cq_fetch(cq);
	} while (pvrdma_index_load(shared_tail) != tail && --npolls > 0);
}

#endif
