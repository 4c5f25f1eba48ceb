// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <netinet/in.h>
#include <sys/mman.h>
#include <time.h>

#include "check.h"
#include "endpoint.h"

#define COMPLETION_TIMEOUT_S 30

struct ibv_context *open_device(void)
{
	struct ibv_device **devices = MUST(ibv_get_device_list(NULL));
	struct ibv_context *context = MUST(ibv_open_device(MUST(devices[0])));

	ibv_free_device_list(devices);
	return context;
}

int ipv4_gid_index(struct ibv_context *context)
{
	for (int index = 0;; index++) {
		union ibv_gid gid;

		CHECK(!ibv_query_gid(context, ENDPOINT_PORT, index, &gid));
		if (IN6_IS_ADDR_V4MAPPED(gid.raw))
			return index;
	}
}

struct ibv_ah_attr route_to(struct ibv_context *context, const union ibv_gid *gid)
{
	return (struct ibv_ah_attr){
		.grh = { .dgid = *gid, .sgid_index = ipv4_gid_index(context), .hop_limit = 64 },
		.is_global = 1,
		.port_num = ENDPOINT_PORT,
	};
}

void qp_to_init(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = ENDPOINT_PORT,
		.qkey = ENDPOINT_QKEY,
		.qp_access_flags = ENDPOINT_ACCESS,
	};
	int mask = qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;

	CHECK_EQ(ibv_modify_qp(qp, &attr, mask | IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT),
		 0);
}

void qp_to_rts(struct ibv_qp *qp, const struct ibv_ah_attr *route, uint32_t remote_qpn)
{
	int rtr_mask = IBV_QP_STATE, rts_mask = IBV_QP_STATE | IBV_QP_SQ_PSN;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = remote_qpn,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 12,
		.timeout = 14,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	if (qp->qp_type == IBV_QPT_RC) {
		attr.ah_attr = *route;
		rtr_mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			    IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		rts_mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			    IBV_QP_MAX_QP_RD_ATOMIC;
	}
	CHECK_EQ(ibv_modify_qp(qp, &attr, rtr_mask), 0);
	attr.qp_state = IBV_QPS_RTS;
	CHECK_EQ(ibv_modify_qp(qp, &attr, rts_mask), 0);
}

enum ibv_qp_state qp_state(struct ibv_qp *qp)
{
	struct ibv_qp_init_attr init_attr;
	struct ibv_qp_attr attr;

	CHECK_EQ(ibv_query_qp(qp, &attr, IBV_QP_STATE, &init_attr), 0);
	return attr.qp_state;
}

struct ibv_wc next_completion(struct ibv_cq *cq)
{
	time_t deadline = time(NULL) + COMPLETION_TIMEOUT_S;
	struct ibv_wc wc;
	int count;

	while (!(count = ibv_poll_cq(cq, 1, &wc)))
		CHECK(time(NULL) < deadline);
	CHECK_EQ(count, 1);
	return wc;
}

struct endpoint endpoint_open(enum ibv_qp_type type, uint32_t depth, uint32_t max_sge,
			      size_t buffer_size)
{
	struct ibv_qp_init_attr attr = { .qp_type = type,
					 .cap = { depth, depth, max_sge, max_sge, 0 } };
	struct endpoint endpoint = { .context = open_device() };

	endpoint.pd = MUST(ibv_alloc_pd(endpoint.context));
	endpoint.cq = MUST(ibv_create_cq(endpoint.context, 2 * depth, NULL, NULL, 0));
	endpoint.buffer = mmap(NULL, buffer_size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(endpoint.buffer != MAP_FAILED);
	endpoint.mr = MUST(ibv_reg_mr(endpoint.pd, endpoint.buffer, buffer_size, ENDPOINT_ACCESS));
	attr.send_cq = endpoint.cq;
	attr.recv_cq = endpoint.cq;
	endpoint.qp = MUST(ibv_create_qp(endpoint.pd, &attr));
	qp_to_init(endpoint.qp);
	return endpoint;
}

void endpoint_close(struct endpoint *endpoint)
{
	size_t buffer_size = endpoint->mr->length;

	CHECK_EQ(ibv_destroy_qp(endpoint->qp), 0);
	CHECK_EQ(ibv_dereg_mr(endpoint->mr), 0);
	CHECK_EQ(munmap(endpoint->buffer, buffer_size), 0);
	CHECK_EQ(ibv_destroy_cq(endpoint->cq), 0);
	CHECK_EQ(ibv_dealloc_pd(endpoint->pd), 0);
	CHECK_EQ(ibv_close_device(endpoint->context), 0);
}

struct address endpoint_address(const struct endpoint *endpoint)
{
	struct address address = {
		.buffer = (uintptr_t)endpoint->buffer,
		.rkey = endpoint->mr->rkey,
		.qpn = endpoint->qp->qp_num,
	};

	CHECK(!ibv_query_gid(endpoint->context, ENDPOINT_PORT, ipv4_gid_index(endpoint->context),
			     &address.gid));
	return address;
}

void endpoint_connect(struct endpoint *endpoint, struct address remote)
{
	struct ibv_ah_attr route = route_to(endpoint->context, &remote.gid);

	endpoint->remote = remote;
	qp_to_rts(endpoint->qp, &route, remote.qpn);
}

void endpoint_connect_peer(struct endpoint *endpoint, const struct peer *peer)
{
	struct address ours = endpoint_address(endpoint), theirs;

	peer_exchange(peer, &ours, &theirs, sizeof(ours));
	endpoint_connect(endpoint, theirs);
	peer_barrier(peer);
}

struct ibv_sge endpoint_sge(const struct endpoint *endpoint, size_t offset, uint32_t length)
{
	return (struct ibv_sge){
		.addr = (uintptr_t)endpoint->buffer + offset,
		.length = length,
		.lkey = endpoint->mr->lkey,
	};
}
