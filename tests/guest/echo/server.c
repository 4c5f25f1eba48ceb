// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * cm_echo_server ADDRESS: sends every message back, and prints each connection event.
 *
 * It is written as a daemon would be, and knows nothing of resets. It keeps one listener, one
 * PD, one completion channel and librdmacm's one context for its whole life.
 */

#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "connection.h"
#include "lib/check.h"

#define BACKLOG 8

static struct ibv_pd *pd;
static struct ibv_comp_channel *completions;

static void accept_client(struct rdma_cm_id *id)
{
	struct connection *connection = connection_open(id, pd, completions);

	id->context = connection;
	CHECK_EQ(ibv_req_notify_cq(connection->cq, 0), 0);
	CHECK(!rdma_accept(id, NULL));
}

static void handle_cm_event(struct rdma_event_channel *channel)
{
	enum rdma_cm_event_type type;
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	CHECK(!rdma_get_cm_event(channel, &event));
	type = event->event;
	id = event->id;
	CHECK(!rdma_ack_cm_event(event));

	if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
		accept_client(id);
	else if (type == RDMA_CM_EVENT_DISCONNECTED)
		connection_close(id->context);
	puts(rdma_event_str(type));
}

static void echo(struct connection *connection)
{
	memcpy(connection->buffers.out, connection->buffers.in, MESSAGE_SIZE);
	connection_post_receive(connection);
	connection_post_send(connection);
}

/* A failed completion needs no action: the connection is freed when its disconnect arrives. */
static void handle_completion_event(void)
{
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *connection;
	int count;

	CHECK(!ibv_get_cq_event(completions, &cq, &connection));
	ibv_ack_cq_events(cq, 1);
	CHECK_EQ(ibv_req_notify_cq(cq, 0), 0);
	while ((count = ibv_poll_cq(cq, 1, &wc)) > 0) {
		if (wc.status == IBV_WC_SUCCESS && wc.opcode == IBV_WC_RECV)
			echo(connection);
	}
	CHECK_EQ(count, 0);
}

/* One event for each poll(), because closing a connection withdraws its completion events. */
static void serve(struct rdma_event_channel *channel)
{
	struct pollfd fds[] = {
		{ .fd = channel->fd, .events = POLLIN },
		{ .fd = completions->fd, .events = POLLIN },
	};

	for (;;) {
		CHECK(poll(fds, ARRAY_SIZE(fds), -1) > 0);
		if (fds[0].revents)
			handle_cm_event(channel);
		else
			handle_completion_event();
	}
}

int main(int argc, char **argv)
{
	struct rdma_event_channel *channel = MUST(rdma_create_event_channel());
	struct rdma_cm_id *listener;
	struct sockaddr_in address;

	CHECK_EQ(argc, 2);
	address = server_address(argv[1]);
	CHECK(!rdma_create_id(channel, &listener, NULL, RDMA_PS_TCP));
	CHECK(!rdma_bind_addr(listener, (struct sockaddr *)&address));
	pd = MUST(ibv_alloc_pd(listener->verbs));
	completions = MUST(ibv_create_comp_channel(listener->verbs));
	CHECK(!rdma_listen(listener, BACKLOG));

	setlinebuf(stdout);
	puts("listening");
	serve(channel);
}
