// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Arms CQs: docs/abi/pvrdma-device.md, 17.2. */

#include "cq_ring.h"
#include "flush.h"
#include "refill.h"

static bool pvrdma_cq_had_cqe_since_last_arm(struct pvrdma_cq *base)
{
	atomic_uint *at_arm = &base->growth.tails_at_arm;
	uint32_t before = atomic_load_explicit(at_arm, memory_order_relaxed), tails = 0;
	struct pvrdma_cq *part;

	pvrdma_cq_for_each_part(part, base)
		tails += pvrdma_index_load(&part->ring.shared->prod_tail);
	atomic_store_explicit(at_arm, tails, memory_order_relaxed);
	return tails != before;
}

/*
 * Records the arm in the base's header page. The driver uses that record to let only one of a grown
 * CQ's parts give a completion event, and to decide whether PVRDMA_METHOD_WAKE_CQ should give one.
 */
static void pvrdma_cq_publish_arm(struct pvrdma_cq *base, bool solicited_only)
{
	uint32_t arm = PVRDMA_ARM_SOLICITED | (solicited_only ? 0 : PVRDMA_ARM_UNSOLICITED);
	struct pvrdma_queue_header *header = pvrdma_buf_header(&base->buf);

	if (!base->verbs.cq.channel || !pvrdma_cq_has_methods(base))
		return;
	/* The event for the previous arm may be on its way, and must not clear this arm. */
	if (pvrdma_cq_had_cqe_since_last_arm(base) && pvrdma_cq_pending_arm(base))
		__atomic_fetch_add(&header->earlier_arms, 1, __ATOMIC_SEQ_CST);
	__atomic_fetch_or(&header->arm, arm, __ATOMIC_SEQ_CST);
}

static void pvrdma_cq_arm_part(struct pvrdma_cq *part, bool solicited_only)
{
	uint64_t awaited;

	pvrdma_cq_ring_arm(part, solicited_only);

	awaited = pvrdma_backstop_awaited(&pvrdma_cq_context(part)->backstop, &part->batching);
	if (awaited)
		pvrdma_cq_ring_awaited(part, awaited);
	pvrdma_refill_save_arm(part, solicited_only);
}

/* Rings ARM even if the CQ seems to be armed, since the earlier arm's event may be on its way. */
int pvrdma_req_notify_cq(struct ibv_cq *ibcq, int solicited_only)
{
	struct pvrdma_cq *base = to_cq(ibcq), *part;

	/*
	 * A poll after an arm or its event must not skip POLL. The event can come at any time, so
	 * the CQ is never watched again.
	 */
	atomic_store_explicit(&base->may_watch, false, memory_order_relaxed);
	pvrdma_cq_publish_arm(base, solicited_only);

	/* If the CQ is lost after this test, the driver's own completion event answers the arm. */
	if (pvrdma_cq_is_lost(base))
		pvrdma_flush_arm(base);

	pvrdma_cq_for_each_part(part, base) {
		bool takes_new_qps = part == pvrdma_cq_newest_part(base);

		if (takes_new_qps || atomic_load(&part->growth.nqueues))
			pvrdma_cq_arm_part(part, solicited_only);
	}
	pvrdma_refill_after_arm(base, solicited_only);
	return 0;
}
