// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The driver's side of grown CQs, and of the arm that a provider sets in a CQ's header page. */

#include <assert.h>

#include "compat/compat.h"

#include "fake_objects.h"

static bool spend_arm(struct fake_cq *cq)
{
	struct pvrdma_queue_header *header = objects.headers[FAKE_CQ][cq - objects.cqs];

	if (__atomic_load_n(&header->earlier_arms, __ATOMIC_SEQ_CST) == cq->earlier_arms)
		return __atomic_exchange_n(&header->arm, 0, __ATOMIC_SEQ_CST);
	cq->earlier_arms++;
	return true;
}

static void notify(struct fake_cq *base)
{
	base->nevents += spend_arm(base) || !base->has_parts;
}

void fake_cq_notified(struct fake_cq *cq)
{
	if (fake.delays_interrupts)
		cq->base->ndelayed++;
	else
		notify(cq->base);
}

void fake_interrupt(struct ibv_cq *cq)
{
	struct fake_cq *base = &objects.cqs[cq->handle];

	LOCK_OBJECTS();
	for (; base->ndelayed; base->ndelayed--)
		notify(base);
}

int pvrdma_call_cq_method(int cmd_fd, uint32_t driver_id, uint16_t method, uint16_t first_attr,
			  const uint32_t *handles, unsigned int nhandles)
{
	struct fake_cq *cq = &objects.cqs[handles[0]];

	LOCK_OBJECTS();
	assert(!fake.has_no_cq_methods && first_attr == PVRDMA_ATTR_CQ && cq->base == cq);
	if (method == PVRDMA_METHOD_WAKE_CQ) {
		assert(nhandles == 1 && objects.live[FAKE_CQ][handles[0]]);
		cq->is_to_be_woken = true;
		return 0;
	}

	assert(method == PVRDMA_METHOD_JOIN_CQ && nhandles == 2);
	if (fake_command_fails())
		return ENOSPC;
	if (objects.dead[FAKE_CQ][handles[1]])
		return EIO;
	cq->base = &objects.cqs[handles[1]];
	cq->base->has_parts = true;
	return 0;
}

void fake_expire_wakes(void)
{
	LOCK_OBJECTS();
	for (int handle = 0; handle < FAKE_MAX_OBJECTS; handle++) {
		struct fake_cq *cq = &objects.cqs[handle];

		if (objects.live[FAKE_CQ][handle] && cq->is_to_be_woken)
			cq->nevents += spend_arm(cq);
		cq->is_to_be_woken = false;
	}
}
