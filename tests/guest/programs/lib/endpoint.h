/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A QP with all that it needs. Every function here ends the program if it fails. */
#ifndef ENDPOINT_H
#define ENDPOINT_H

#include <infiniband/verbs.h>

#include "peer.h"

#define ENDPOINT_PORT 1
#define ENDPOINT_QKEY 0x11111111
#define ENDPOINT_ACCESS                                                              \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC)

/* What the other side must know. */
struct address {
	union ibv_gid gid;
	uint64_t buffer;
	uint32_t rkey;
	uint32_t qpn;
};

struct endpoint {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	uint8_t *buffer;
	struct address remote;
};

struct ibv_context *open_device(void);
int ipv4_gid_index(struct ibv_context *context);
struct ibv_ah_attr route_to(struct ibv_context *context, const union ibv_gid *gid);

void qp_to_init(struct ibv_qp *qp);
/* From INIT. A UD QP ignores the route and the QP number. */
void qp_to_rts(struct ibv_qp *qp, const struct ibv_ah_attr *route, uint32_t remote_qpn);
enum ibv_qp_state qp_state(struct ibv_qp *qp);

/* Polls until there is one, whatever its status. */
struct ibv_wc next_completion(struct ibv_cq *cq);

/* Leaves the QP in INIT. Both queues have @depth slots of @max_sge SGEs, and share the CQ. */
struct endpoint endpoint_open(enum ibv_qp_type type, uint32_t depth, uint32_t max_sge,
			      size_t buffer_size);
void endpoint_close(struct endpoint *endpoint);
struct address endpoint_address(const struct endpoint *endpoint);
void endpoint_connect(struct endpoint *endpoint, struct address remote);
void endpoint_connect_peer(struct endpoint *endpoint, const struct peer *peer);
struct ibv_sge endpoint_sge(const struct endpoint *endpoint, size_t offset, uint32_t length);

#endif
