// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * survivor FILE [gone]: keeps writes going until the device reports a fatal error. Then it goes on
 * ringing doorbells, and closes what it had. It creates FILE once traffic flows. With "gone" the
 * device does not come back for it, so it must be refused a new PD.
 */

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/endpoint.h"

#define PAUSE_MS 5

static int post_write(struct endpoint *endpoint)
{
	struct ibv_sge sge = endpoint_sge(endpoint, 0, 64);
	struct ibv_send_wr *bad_wr, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { endpoint->remote.buffer + 64, endpoint->remote.rkey },
	};

	return ibv_post_send(endpoint->qp, &wr, &bad_wr);
}

/* Errors are expected: the device may go at any moment. */
static void write_once(struct endpoint *endpoint)
{
	struct ibv_wc wcs[4];

	post_write(endpoint);
	ibv_poll_cq(endpoint->cq, ARRAY_SIZE(wcs), wcs);
}

static bool device_failed(struct ibv_context *context)
{
	struct pollfd events = { .fd = context->async_fd, .events = POLLIN };
	struct ibv_async_event event;

	if (poll(&events, 1, PAUSE_MS) <= 0)
		return false;

	CHECK_EQ(ibv_get_async_event(context, &event), 0);
	ibv_ack_async_event(&event);
	return event.event_type == IBV_EVENT_DEVICE_FATAL;
}

int main(int argc, char **argv)
{
	struct endpoint endpoint = endpoint_open(IBV_QPT_RC, 64, 1, 4096);

	CHECK(argc == 2 || argc == 3);
	endpoint_connect(&endpoint, endpoint_address(&endpoint));
	CHECK_EQ(post_write(&endpoint), 0);
	CHECK_EQ(next_completion(endpoint.cq).status, IBV_WC_SUCCESS);
	CHECK(creat(argv[1], 0600) >= 0);

	while (!device_failed(endpoint.context))
		write_once(&endpoint);

	for (int i = 0; i < 100; i++) {
		write_once(&endpoint);
		ibv_req_notify_cq(endpoint.cq, 0);
		usleep(PAUSE_MS * 1000);
	}
	if (argc == 3)
		CHECK_REFUSED(ibv_alloc_pd(endpoint.context), EIO);
	ibv_close_device(endpoint.context);
	puts("survived a fatal event");
	return 0;
}
