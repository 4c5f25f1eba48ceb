/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One end of an rdma_cm connection, over which one message at a time goes each way. */
#ifndef CONNECTION_H
#define CONNECTION_H

#include <rdma/rdma_cma.h>

#define MESSAGE_SIZE 5000

struct connection {
	struct rdma_cm_id *id;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct {
		uint8_t in[MESSAGE_SIZE];
		uint8_t out[MESSAGE_SIZE];
	} buffers;
};

struct sockaddr_in server_address(const char *ipv4);

/* Gives @id a QP with one receive posted. The CQ's context is the connection. */
struct connection *connection_open(struct rdma_cm_id *id, struct ibv_pd *pd,
				   struct ibv_comp_channel *channel);
/* Destroys the ID too, so all of its events must have been acknowledged. */
void connection_close(struct connection *connection);

void connection_post_receive(struct connection *connection);
void connection_post_send(struct connection *connection);

#endif
