// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <poll.h>

#include "check.h"
#include "events.h"

#define TIMEOUT_MS 30000

void await_cq_event(struct ibv_cq *cq)
{
	struct ibv_cq *its_cq;
	void *context;

	CHECK_EQ(poll(&(struct pollfd){ cq->channel->fd, POLLIN, 0 }, 1, TIMEOUT_MS), 1);
	CHECK(!ibv_get_cq_event(cq->channel, &its_cq, &context));
	CHECK(its_cq == cq && context == cq->cq_context);
	ibv_ack_cq_events(cq, 1);
}

struct ibv_async_event next_async_event(struct ibv_context *context)
{
	struct ibv_async_event event;

	CHECK_EQ(poll(&(struct pollfd){ context->async_fd, POLLIN, 0 }, 1, TIMEOUT_MS), 1);
	CHECK(!ibv_get_async_event(context, &event));
	ibv_ack_async_event(&event);
	return event;
}
