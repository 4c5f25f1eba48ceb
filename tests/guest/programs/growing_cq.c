// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A CQ that grows must stay one CQ to its program. */

#include <poll.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>

#include "../../../include/uapi/pvrdma/abi.h"
#include "lib/check.h"
#include "lib/cue.h"
#include "lib/events.h"
#include "lib/loopback.h"

#define SMALL 64
#define SPDK_CQE 4096
#define SPDK_DEPTH 512
#define SPDK_QPS 24
#define QUICK_ROUNDS 1000

static struct endpoint self;
static struct ibv_comp_channel *channel;

static struct ibv_cq *cq_open(int cqe)
{
	return MUST(ibv_create_cq(self.context, cqe, &self, channel, 0));
}

static struct ibv_qp *qp_open(struct ibv_cq *cq, uint32_t depth)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { depth, depth, 1, 1, 0 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp = MUST(ibv_create_qp(self.pd, &attr));
	struct ibv_qp_attr queried;

	CHECK_EQ(ibv_query_qp(qp, &queried, IBV_QP_CAP, &attr), 0);
	CHECK(qp->send_cq == cq && qp->recv_cq == cq && attr.send_cq == cq && attr.recv_cq == cq);
	qp_loop_back(qp);
	return qp;
}

static void post(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint64_t wr_id)
{
	struct ibv_send_wr wr = { .wr_id = wr_id, .opcode = opcode }, *bad_wr;

	wr.send_flags = IBV_SEND_SIGNALED;
	CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
}

/* It doubles the CQ as queues arrive, and lets it fill. */
static void as_spdk(void)
{
	struct ibv_cq *cq = cq_open(SPDK_CQE);
	uint32_t ncompleted[SPDK_QPS] = {};
	struct ibv_qp *qps[SPDK_QPS];
	struct ibv_wc wc;

	for (int q = 0; q < SPDK_QPS; q++) {
		if ((q + 1) * SPDK_DEPTH > cq->cqe)
			CHECK_EQ(ibv_resize_cq(cq, 2 * cq->cqe), 0);
		qps[q] = qp_open(cq, SPDK_DEPTH);
		for (int i = 0; i < SPDK_DEPTH; i++)
			post(qps[q], IBV_WR_RDMA_WRITE, q * SPDK_DEPTH + i);
	}
	CHECK_EQ(cq->cqe, 4 * SPDK_CQE);

	for (int i = 0; i < SPDK_QPS * SPDK_DEPTH; i++) {
		wc = next_completion(cq);
		CHECK_EQ(wc.status, IBV_WC_SUCCESS);
		CHECK_EQ(wc.qp_num, qps[wc.wr_id / SPDK_DEPTH]->qp_num);
		CHECK_EQ(wc.wr_id % SPDK_DEPTH, ncompleted[wc.wr_id / SPDK_DEPTH]++);
	}
	CHECK_EQ(ibv_poll_cq(cq, 1, &wc), 0);
	for (int q = SPDK_QPS - 1; q >= 0; q--) {
		CHECK_FAILS(ibv_destroy_cq(cq), EBUSY);
		CHECK_EQ(ibv_destroy_qp(qps[q]), 0);
	}
	CHECK_EQ(ibv_destroy_cq(cq), 0);
}

/* Events keep their order, so another CQ's would come after any that is on its way. */
static void check_no_further_event(void)
{
	struct ibv_qp *witness = qp_open(cq_open(1), 1);

	CHECK_EQ(ibv_req_notify_cq(witness->send_cq, false), 0);
	post(witness, IBV_WR_RDMA_WRITE, 0);
	await_cq_event(witness->send_cq);
	CHECK_EQ(poll(&(struct pollfd){ channel->fd, POLLIN, 0 }, 1, 0), 0);
}

static void check_one_event(struct ibv_qp *first, struct ibv_qp *second)
{
	post(first, IBV_WR_RDMA_WRITE, 1);
	await_cq_event(first->send_cq);
	post(second, IBV_WR_RDMA_WRITE, 2);
	CHECK_EQ(next_completion(first->send_cq).wr_id + next_completion(first->send_cq).wr_id, 3);
	check_no_further_event();
}

static void one_event_per_arm(void)
{
	struct ibv_cq *cq = cq_open(SMALL);
	struct ibv_qp *earlier = qp_open(cq, SMALL), *later;

	CHECK_EQ(ibv_req_notify_cq(cq, false), 0);
	CHECK_EQ(ibv_resize_cq(cq, 2 * SMALL), 0);
	later = qp_open(cq, SMALL);
	check_one_event(later, earlier);
	CHECK_EQ(ibv_req_notify_cq(cq, false), 0);
	check_one_event(earlier, later);

	/* That arm is spent, so it does not pass to the next part. */
	CHECK_EQ(ibv_destroy_qp(later), 0);
	CHECK_EQ(ibv_resize_cq(cq, 4 * SMALL), 0);
	later = qp_open(cq, SMALL);
	post(later, IBV_WR_RDMA_WRITE, 3);
	CHECK_EQ(next_completion(cq).wr_id, 3);
	check_no_further_event();

	/* This would wait for ever if libibverbs had miscounted the events. */
	CHECK(!ibv_destroy_qp(earlier) && !ibv_destroy_qp(later) && !ibv_destroy_cq(cq));
}

static struct ibv_cq *grown_cq_open(void)
{
	struct ibv_cq *cq = cq_open(SMALL);

	CHECK_EQ(ibv_resize_cq(cq, 2 * SMALL), 0);
	return cq;
}

/* A poll can find the completion before the driver has its interrupt. */
static void arms_in_quick_succession(void)
{
	struct ibv_cq *cq = grown_cq_open();
	struct ibv_qp *qp = qp_open(cq, SMALL);

	for (int round = 0; round < QUICK_ROUNDS; round++) {
		for (int i = 0; i < 2; i++) {
			CHECK_EQ(ibv_req_notify_cq(cq, false), 0);
			post(qp, IBV_WR_RDMA_WRITE, i);
			CHECK_EQ(next_completion(cq).wr_id, i);
		}
		await_cq_event(cq);
		await_cq_event(cq);
	}
	check_no_further_event();
}

static void overflow(void)
{
	struct ibv_qp *qp = qp_open(grown_cq_open(), 4 * SMALL);
	struct ibv_async_event event;

	for (int i = 0; i <= 2 * SMALL; i++)
		post(qp, IBV_WR_RDMA_WRITE, i);
	event = next_async_event(self.context);
	CHECK(event.event_type == IBV_EVENT_CQ_ERR && event.element.cq == qp->send_cq);
}

/* The send finds no receive, so it is outstanding when the device is reset. */
static void across_a_reset(void)
{
	struct ibv_qp *qp = qp_open(grown_cq_open(), SMALL);

	post(qp, IBV_WR_SEND, 0);
	CHECK_EQ(ibv_req_notify_cq(qp->send_cq, false), 0);
	say_ready();
	await_cq_event(qp->send_cq);
	CHECK_EQ(next_completion(qp->send_cq).status, IBV_WC_WR_FLUSH_ERR);
	await_cue();
	CHECK_FAILS(ibv_resize_cq(qp->send_cq, 4 * SMALL), EIO);
	check_no_further_event();
}

static void refused(void)
{
	CHECK_FAILS(ibv_resize_cq(cq_open(SMALL), SMALL + 1), EOPNOTSUPP);
}

static void too_late(void)
{
	struct ibv_cq *cq = qp_open(cq_open(SMALL), SMALL + 1)->send_cq;

	for (int attempt = 0; attempt < 2; attempt++)
		CHECK_FAILS(ibv_resize_cq(cq, 2 * SMALL), EOPNOTSUPP);
}

static int join(uint32_t part, uint32_t base)
{
	struct {
		struct ib_uverbs_ioctl_hdr header;
		struct ib_uverbs_attr attrs[2];
	} call = {
		.header.length = sizeof(call),
		.header.object_id = UVERBS_OBJECT_CQ,
		.header.method_id = PVRDMA_METHOD_JOIN_CQ,
		.header.num_attrs = 2,
		.header.driver_id = RDMA_DRIVER_VMW_PVRDMA,
		.attrs[0] = { .attr_id = PVRDMA_ATTR_CQ, .data = part },
		.attrs[1] = { .attr_id = PVRDMA_ATTR_BASE_CQ, .data = base },
	};

	return ioctl(self.context->cmd_fd, RDMA_VERBS_IOCTL, &call) ? errno : 0;
}

/* The part is older than its base, so the core's first pass over the context cannot free both. */
static void bad_joins(void)
{
	struct ibv_cq *part = cq_open(1), *base = cq_open(1), *other = cq_open(1);

	CHECK_EQ(join(part->handle, part->handle), EBUSY);
	CHECK_EQ(join(part->handle, self.pd->handle), EINVAL);
	CHECK_EQ(join(self.cq->handle, base->handle), EINVAL);
	CHECK_EQ(join(part->handle, base->handle), 0);
	CHECK_EQ(join(part->handle, other->handle), EINVAL);
	CHECK_EQ(join(other->handle, part->handle), EINVAL);
	CHECK_EQ(join(base->handle, other->handle), EINVAL);
	CHECK_FAILS(ibv_destroy_cq(base), EBUSY);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "as_spdk", as_spdk },
		{ "one_event_per_arm", one_event_per_arm },
		{ "overflow", overflow },
		{ "across_a_reset", across_a_reset },
		{ "refused", refused },
		{ "too_late", too_late },
		{ "bad_joins", bad_joins },
		{ "arms_in_quick_succession", arms_in_quick_succession },
		{},
	};

	self = loopback_open(IBV_QPT_RC, 1);
	channel = MUST(ibv_create_comp_channel(self.context));
	print_libraries(self.context);
	run_case(argc, argv, cases);
	return 0;
}
