// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Send queues that are deeper than the device's. */

#include "lib/check.h"
#include "lib/events.h"
#include "lib/loopback.h"

/* What tgtd's iSER target asks for. */
#define TGTD_DEPTH 1800
#define DEEP 4096
#define DEEPEST 32768

static struct endpoint self;
static struct ibv_comp_channel *channel;

static struct ibv_cq *cq_open(int cqe)
{
	return MUST(ibv_create_cq(self.context, cqe, NULL, channel, 0));
}

static struct ibv_qp *qp_create(enum ibv_qp_type type, uint32_t depth, int send_cqe)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq_open(send_cqe),
		.recv_cq = cq_open(depth),
		.cap = { depth, depth, 1, 1, sizeof(uint32_t) },
		.qp_type = type,
	};
	struct ibv_qp *qp = MUST(ibv_create_qp(self.pd, &attr));

	CHECK(attr.cap.max_send_wr >= depth);
	return qp;
}

static struct ibv_sge word(uint32_t index)
{
	return endpoint_sge(&self, index * sizeof(uint32_t), sizeof(uint32_t));
}

/* Sends @number inline, or writes it to the word of that number. */
static int try_post(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint32_t number, bool signalled)
{
	struct ibv_sge sge = { (uintptr_t)&number, sizeof(number), 0 };
	struct ibv_send_wr *bad_wr;
	struct ibv_send_wr wr = {
		.wr_id = number,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = IBV_SEND_INLINE | (signalled ? IBV_SEND_SIGNALED : 0),
		.wr.rdma = { word(number).addr, self.mr->rkey },
	};

	return ibv_post_send(qp, &wr, &bad_wr);
}

static void post_run(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint32_t count)
{
	memset(self.buffer, 0xff, DEEPEST * sizeof(uint32_t));
	for (uint32_t i = 0; i < count; i++)
		CHECK_EQ(try_post(qp, opcode, i, i == count - 1), 0);
}

static void check_run(struct ibv_qp *qp, uint32_t count)
{
	struct ibv_wc wc = next_completion(qp->send_cq);

	CHECK_EQ(wc.status, IBV_WC_SUCCESS);
	CHECK_EQ(wc.wr_id, count - 1);
	CHECK_EQ(ibv_poll_cq(qp->send_cq, 1, &wc), 0);
	for (uint32_t i = 0; i < count; i++)
		CHECK_EQ(((uint32_t *)self.buffer)[i], i);
}

static void unsignalled_runs(void)
{
	struct ibv_qp *qp = qp_create(IBV_QPT_RC, TGTD_DEPTH, 1);

	qp_loop_back(qp);
	post_run(qp, IBV_WR_RDMA_WRITE, TGTD_DEPTH);
	check_run(qp, TGTD_DEPTH);

	qp = qp_create(IBV_QPT_RC, DEEPEST, 1);
	qp_loop_back(qp);
	post_run(qp, IBV_WR_RDMA_WRITE, DEEPEST);
	CHECK_EQ(try_post(qp, IBV_WR_RDMA_WRITE, 0, true), ENOMEM);
	check_run(qp, DEEPEST);
}

/* One chain, each of whose WRs is signalled. Nobody receives them. */
static void datagrams(void)
{
	struct ibv_ah_attr route = route_to_self(self.context);
	struct ibv_ah *ah = MUST(ibv_create_ah(self.pd, &route));
	struct ibv_qp *qp = qp_create(IBV_QPT_UD, DEEP, DEEP);
	static struct ibv_send_wr wrs[DEEP];
	struct ibv_send_wr *bad_wr;

	qp_loop_back(qp);
	for (int i = 0; i < DEEP; i++)
		wrs[i] = (struct ibv_send_wr){
			.wr_id = i,
			.next = i < DEEP - 1 ? &wrs[i + 1] : NULL,
			.opcode = IBV_WR_SEND,
			.send_flags = IBV_SEND_SIGNALED,
			.wr.ud = { ah, qp->qp_num, ENDPOINT_QKEY },
		};
	CHECK_EQ(ibv_post_send(qp, wrs, &bad_wr), 0);
	for (int i = 0; i < DEEP; i++) {
		struct ibv_wc wc = next_completion(qp->send_cq);

		CHECK(wc.status == IBV_WC_SUCCESS && wc.wr_id == (uint64_t)i);
	}
}

/* The peer has no receive yet, so nothing completes, and most of the run waits in the backlog. */
static struct ibv_qp *post_stalled_run(struct ibv_qp *peer, int send_cqe)
{
	struct ibv_qp *qp = qp_create(IBV_QPT_RC, DEEP, send_cqe);

	qp_connect_pair(qp, peer);
	memset(self.buffer, 0xff, DEEP * sizeof(uint32_t));
	CHECK_EQ(try_post(qp, IBV_WR_SEND, 0, false), 0);
	for (uint32_t i = 1; i < DEEP - 1; i++)
		CHECK_EQ(try_post(qp, IBV_WR_RDMA_WRITE, i, false), 0);
	return qp;
}

/* The usual loop: it polls once after each arm, and otherwise sleeps. */
static struct ibv_wc sleep_for_completion(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	for (;;) {
		CHECK_EQ(ibv_req_notify_cq(cq, false), 0);
		if (ibv_poll_cq(cq, 1, &wc))
			return wc;
		await_cq_event(cq);
	}
}

static void sleep_on_the_send_cq(void)
{
	struct ibv_qp *peer = qp_create(IBV_QPT_RC, 2, 1), *qp = post_stalled_run(peer, 1);

	CHECK_EQ(try_post(qp, IBV_WR_RDMA_WRITE, DEEP - 1, true), 0);
	CHECK_EQ(ibv_req_notify_cq(qp->send_cq, true), 0);
	CHECK_EQ(try_receive(peer, 0, word(0)), 0);
	/* The arm was for solicited events, and no completion of a send is one. */
	await_cq_event(qp->send_cq);
	CHECK_EQ(sleep_for_completion(qp->send_cq).wr_id, DEEP - 1);
}

/* Nobody polls or arms the send CQ until the last message has arrived. */
static void sleep_on_another_cq(void)
{
	struct ibv_qp *peer = qp_create(IBV_QPT_RC, 2, 1), *qp = post_stalled_run(peer, 1);

	CHECK_EQ(try_post(qp, IBV_WR_SEND, DEEP - 1, true), 0);
	CHECK_EQ(ibv_req_notify_cq(peer->recv_cq, false), 0);
	/* Only the driver can give this event, since the peer has received nothing. */
	await_cq_event(peer->recv_cq);
	CHECK_EQ(try_receive(peer, 0, word(0)), 0);
	CHECK_EQ(try_receive(peer, 1, word(DEEP - 1)), 0);
	CHECK_EQ(sleep_for_completion(peer->recv_cq).wr_id, 0);
	CHECK_EQ(sleep_for_completion(peer->recv_cq).wr_id, 1);
	check_run(qp, DEEP);
}

static void drain(void)
{
	struct ibv_qp *qp = post_stalled_run(qp_create(IBV_QPT_RC, 2, 1), DEEP);

	CHECK_EQ(ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_ERR }, IBV_QP_STATE),
		 0);
	CHECK_EQ(try_post(qp, IBV_WR_RDMA_WRITE, DEEP - 1, true), 0);
	for (uint32_t i = 0; i < DEEP; i++) {
		struct ibv_wc wc = next_completion(qp->send_cq);

		CHECK_EQ(wc.status, IBV_WC_WR_FLUSH_ERR);
		CHECK_EQ(wc.wr_id, i);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "unsignalled_runs", unsignalled_runs },
		{ "datagrams", datagrams },
		{ "sleep_on_the_send_cq", sleep_on_the_send_cq },
		{ "sleep_on_another_cq", sleep_on_another_cq },
		{ "drain", drain },
		{},
	};

	self = loopback_open(IBV_QPT_RC, DEEPEST * sizeof(uint32_t));
	channel = MUST(ibv_create_comp_channel(self.context));
	run_case(argc, argv, cases);
	return 0;
}
