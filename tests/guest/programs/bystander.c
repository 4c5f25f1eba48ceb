// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Holds one object of each kind until its cue. They must still work then, with no event. */

#include <poll.h>

#include "lib/check.h"
#include "lib/cue.h"
#include "lib/queues.h"

int main(void)
{
	struct ibv_context *context = open_device();
	struct queues queues = queues_create(MUST(ibv_alloc_pd(context)), IBV_QPT_RC);
	struct pollfd events = { .fd = context->async_fd, .events = POLLIN };

	queues_check_traffic(&queues, NULL);
	say_ready();
	await_cue();
	CHECK_EQ(poll(&events, 1, 0), 0);
	queues_check_traffic(&queues, NULL);
	queues_destroy(&queues);
	return 0;
}
