// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <time.h>

#include "check.h"
#include "timing.h"

double now_us(void)
{
	struct timespec time;

	CHECK(!clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

struct ibv_qp *timing_qp(const struct endpoint *endpoint, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.qp_type = IBV_QPT_RC,
		.cap = { TIMING_DEPTH, TIMING_RECV_DEPTH, 1, 1, 0 },
	};
	struct ibv_qp *qp = MUST(ibv_create_qp(endpoint->pd, &attr));

	qp_to_init(qp);
	return qp;
}

struct ibv_qp *timing_modern_qp(const struct endpoint *endpoint, struct ibv_cq *send_cq,
				struct ibv_cq *recv_cq, struct ibv_qp_ex **qpx)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = send_cq,
		.recv_cq = recv_cq,
		.cap = { TIMING_DEPTH, TIMING_RECV_DEPTH, 1, 1, TIMING_INLINE },
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = endpoint->pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND,
	};
	struct ibv_qp *qp = ibv_create_qp_ex(endpoint->context, &attr);

	*qpx = qp ? MUST(ibv_qp_to_qp_ex(qp)) : NULL;
	if (!qp) {
		CHECK_EQ(errno, EOPNOTSUPP);
		attr.comp_mask = IBV_QP_INIT_ATTR_PD;
		qp = MUST(ibv_create_qp_ex(endpoint->context, &attr));
	}
	qp_to_init(qp);
	return qp;
}

void timing_connect(const struct endpoint *endpoint, struct ibv_qp *qp, const struct ibv_qp *to)
{
	static struct ibv_ah_attr route;

	if (!route.is_global)
		route = route_to(endpoint->context, &endpoint->remote.gid);
	qp_to_rts(qp, &route, to->qp_num);
}

void timing_post(const struct endpoint *endpoint, struct ibv_qp *qp, enum ibv_wr_opcode opcode,
		 int word, bool signalled)
{
	struct ibv_sge sge = endpoint_sge(endpoint, word * sizeof(uint64_t), sizeof(uint64_t));
	struct ibv_send_wr *bad_wr, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = signalled ? IBV_SEND_SIGNALED : 0,
		.wr.rdma = { sge.addr + TIMING_BURST * sizeof(uint64_t), endpoint->mr->rkey },
	};

	((uint64_t *)endpoint->buffer)[word]++;
	CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
}

void timing_spin(const struct endpoint *endpoint, int word)
{
	const uint64_t *words = (uint64_t *)endpoint->buffer;

	while (__atomic_load_n(&words[TIMING_BURST + word], __ATOMIC_ACQUIRE) != words[word])
		;
}
