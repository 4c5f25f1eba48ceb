// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <rdma/rdma_verbs.h>

#include "connection.h"
#include "lib/check.h"

#define ECHO_PORT 18601
#define DEPTH 4

struct sockaddr_in server_address(const char *ipv4)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(ECHO_PORT) };

	CHECK(inet_aton(ipv4, &address.sin_addr));
	return address;
}

struct connection *connection_open(struct rdma_cm_id *id, struct ibv_pd *pd,
				   struct ibv_comp_channel *channel)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { DEPTH, DEPTH, 1, 1, 0 } };
	struct connection *connection = MUST(calloc(1, sizeof(*connection)));

	connection->id = id;
	connection->cq = MUST(ibv_create_cq(id->verbs, 2 * DEPTH, connection, channel, 0));
	connection->mr = MUST(ibv_reg_mr(pd, &connection->buffers, sizeof(connection->buffers),
					 IBV_ACCESS_LOCAL_WRITE));
	attr.send_cq = connection->cq;
	attr.recv_cq = connection->cq;
	CHECK(!rdma_create_qp(id, pd, &attr));
	connection_post_receive(connection);
	return connection;
}

void connection_close(struct connection *connection)
{
	CHECK_EQ(ibv_destroy_qp(connection->id->qp), 0);
	CHECK_EQ(ibv_dereg_mr(connection->mr), 0);
	CHECK_EQ(ibv_destroy_cq(connection->cq), 0);
	CHECK(!rdma_destroy_id(connection->id));
	free(connection);
}

void connection_post_receive(struct connection *connection)
{
	CHECK(!rdma_post_recv(connection->id, NULL, connection->buffers.in, MESSAGE_SIZE,
			      connection->mr));
}

void connection_post_send(struct connection *connection)
{
	CHECK(!rdma_post_send(connection->id, NULL, connection->buffers.out, MESSAGE_SIZE,
			      connection->mr, IBV_SEND_SIGNALED));
}
