// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "check.h"
#include "loopback.h"
#include "queues.h"

struct buffers {
	uint8_t out[QUEUES_MESSAGE_SIZE];
	uint8_t in[sizeof(struct ibv_grh) + QUEUES_MESSAGE_SIZE];
};

struct queues queues_create(struct ibv_pd *pd, enum ibv_qp_type type)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = QUEUES_DEPTH, .max_sge = 1 } };
	struct ibv_qp_init_attr qp = { .qp_type = type, .cap = { QUEUES_DEPTH, 0, 1, 0, 0 } };
	struct buffers *buffers = MUST(calloc(1, sizeof(*buffers)));
	struct queues queues;

	queues.mr = MUST(ibv_reg_mr(pd, buffers, sizeof(*buffers), ENDPOINT_ACCESS));
	queues.cq = MUST(ibv_create_cq(pd->context, 2 * QUEUES_DEPTH, NULL, NULL, 0));
	queues.srq = MUST(ibv_create_srq(pd, &srq));
	qp.send_cq = queues.cq;
	qp.recv_cq = queues.cq;
	qp.srq = queues.srq;
	queues.qp = MUST(ibv_create_qp(pd, &qp));
	qp_loop_back(queues.qp);
	return queues;
}

void queues_destroy(const struct queues *queues)
{
	void *buffers = queues->mr->addr;

	CHECK_EQ(ibv_destroy_qp(queues->qp), 0);
	CHECK_EQ(ibv_destroy_srq(queues->srq), 0);
	CHECK_EQ(ibv_destroy_cq(queues->cq), 0);
	CHECK_EQ(ibv_dereg_mr(queues->mr), 0);
	free(buffers);
}

void queues_check_traffic(const struct queues *queues, struct ibv_ah *ah)
{
	struct buffers *buffers = queues->mr->addr;
	struct ibv_sge in = { (uintptr_t)buffers->in, sizeof(buffers->in), queues->mr->lkey };
	struct ibv_sge out = { (uintptr_t)buffers->out, sizeof(buffers->out), queues->mr->lkey };
	struct ibv_send_wr send = {
		.opcode = IBV_WR_SEND,
		.wr.ud = { ah, queues->qp->qp_num, ENDPOINT_QKEY },
	};
	size_t header_size = ah ? sizeof(struct ibv_grh) : 0;

	for (size_t i = 0; i < sizeof(buffers->out); i++)
		buffers->out[i] = random();
	CHECK_EQ(try_receive(queues->qp, 0, in), 0);
	/* The two completions share a CQ and a wr_id, so either may come first. */
	CHECK_EQ(perform(queues->qp, send, out), IBV_WC_SUCCESS);
	CHECK_EQ(next_completion(queues->cq).status, IBV_WC_SUCCESS);
	CHECK(!memcmp(buffers->in + header_size, buffers->out, sizeof(buffers->out)));
}
