// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the driver does for user queues when it resets the device. */

#include "compat/compat.h"

#include "fake_objects.h"

static void mark_lost(enum fake_kind kind)
{
	for (int handle = 0; handle < FAKE_MAX_OBJECTS; handle++) {
		if (!objects.live[kind][handle] || objects.dead[kind][handle])
			continue;
		objects.dead[kind][handle] = true;
		__atomic_store_n(&objects.headers[kind][handle]->fate, PVRDMA_QUEUE_LOST,
				 __ATOMIC_SEQ_CST);
		if (kind == FAKE_CQ && objects.cqs[handle].base == &objects.cqs[handle])
			objects.cqs[handle].nevents++;
	}
}

void fake_begin_reset(void)
{
	LOCK_OBJECTS();
	objects.nresets++;
	for (int handle = 0; handle < FAKE_MAX_OBJECTS; handle++)
		objects.cqs[handle].nheld = 0;
	mark_lost(FAKE_QP);
	mark_lost(FAKE_SRQ);
}

void fake_end_reset(void)
{
	LOCK_OBJECTS();
	mark_lost(FAKE_CQ);
}

void fake_reset(void)
{
	fake_begin_reset();
	fake_end_reset();
}

int ibv_cmd_req_notify_cq(struct ibv_cq *cq, int solicited_only)
{
	LOCK_OBJECTS();
	objects.nnotify_commands++;
	objects.cqs[cq->handle].nevents += objects.dead[FAKE_CQ][cq->handle];
	return 0;
}

static unsigned int take(unsigned int *counter)
{
	unsigned int count;

	LOCK_OBJECTS();
	count = *counter;
	*counter = 0;
	return count;
}

unsigned int fake_take_events(struct ibv_cq *cq)
{
	return take(&objects.cqs[cq->handle].nevents);
}

unsigned int fake_take_notify_commands(void)
{
	return take(&objects.nnotify_commands);
}
