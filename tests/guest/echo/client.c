// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * cm_echo_client ADDRESS: has cm_echo_server return some messages, and checks every byte. Then it
 * says that it is ready, and sleeps in rdma_get_cm_event() until it is disconnected.
 *
 * Nothing is in flight meanwhile, so no retry error can tell either end that the other has gone.
 */

#include <string.h>

#include "connection.h"
#include "lib/check.h"
#include "lib/cue.h"
#include "lib/endpoint.h"

#define NMESSAGES 8
#define RESOLVE_TIMEOUT_MS 60000

static struct rdma_event_channel *channel;

static void expect_event(enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;

	CHECK(!rdma_get_cm_event(channel, &event));
	if (event->event != type)
		error(1, 0, "%s with status %d, not %s", rdma_event_str(event->event),
		      event->status, rdma_event_str(type));
	CHECK(!rdma_ack_cm_event(event));
}

static struct connection *connect_to(struct sockaddr_in address)
{
	struct connection *connection;
	struct rdma_cm_id *id;

	CHECK(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	CHECK(!rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, RESOLVE_TIMEOUT_MS));
	expect_event(RDMA_CM_EVENT_ADDR_RESOLVED);
	CHECK(!rdma_resolve_route(id, RESOLVE_TIMEOUT_MS));
	expect_event(RDMA_CM_EVENT_ROUTE_RESOLVED);
	connection = connection_open(id, MUST(ibv_alloc_pd(id->verbs)), NULL);
	CHECK(!rdma_connect(id, NULL));
	expect_event(RDMA_CM_EVENT_ESTABLISHED);
	return connection;
}

static void check_echo(struct connection *connection)
{
	for (int i = 0; i < MESSAGE_SIZE; i++)
		connection->buffers.out[i] = random();
	connection_post_send(connection);
	CHECK_EQ(next_completion(connection->cq).status, IBV_WC_SUCCESS);
	CHECK_EQ(next_completion(connection->cq).status, IBV_WC_SUCCESS);
	CHECK(!memcmp(connection->buffers.in, connection->buffers.out, MESSAGE_SIZE));
	connection_post_receive(connection);
}

int main(int argc, char **argv)
{
	struct connection *connection;

	CHECK_EQ(argc, 2);
	channel = MUST(rdma_create_event_channel());
	connection = connect_to(server_address(argv[1]));
	for (int i = 0; i < NMESSAGES; i++)
		check_echo(connection);

	say_ready();
	expect_event(RDMA_CM_EVENT_DISCONNECTED);
	connection_close(connection);
	return 0;
}
