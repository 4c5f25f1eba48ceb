// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A kernel ULP's objects, for an RC QP that is connected to itself. */

#include <linux/delay.h>
#include <rdma/ib_cache.h>

#include "loopback.h"

#define PORT 1

static struct ib_device *the_device;

static int add_device(struct ib_device *device)
{
	the_device = device;
	return 0;
}

static struct ib_client client = { .name = "pvrdma_client_test", .add = add_device };

int loopback_suite_init(struct kunit_suite *suite)
{
	return ib_register_client(&client);
}

void loopback_suite_exit(struct kunit_suite *suite)
{
	ib_unregister_client(&client);
}

static void on_cq_event(struct ib_cq *cq, void *context)
{
	complete(context);
}

ib_comp_handler loopback_add_cq(struct kunit *test, enum ib_poll_context context)
{
	struct loopback *loop = test->priv;
	ib_comp_handler handler;

	loop->cq = ib_alloc_cq(loop->device, &loop->cq_event, 2 * loop->depth, 0, context);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, loop->cq);
	handler = loop->cq->comp_handler;
	loop->cq->comp_handler = on_cq_event;
	return handler;
}

int loopback_init(struct kunit *test)
{
	struct loopback *loop = kunit_kzalloc(test, sizeof(*loop), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, loop);
	KUNIT_ASSERT_NOT_NULL(test, the_device);
	test->priv = loop;
	loop->device = the_device;
	loop->depth = LOOPBACK_DEPTH;
	init_completion(&loop->cq_event);
	init_completion(&loop->srq_limit_reached);
	init_completion(&loop->qp_event);
	loop->task = current;

	loop->buffer = kunit_kzalloc(test, LOOPBACK_BUFFER_SIZE, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, loop->buffer);
	sg_init_one(&loop->sg, loop->buffer, LOOPBACK_BUFFER_SIZE);
	KUNIT_ASSERT_EQ(test, ib_dma_map_sg(loop->device, &loop->sg, 1, DMA_BIDIRECTIONAL), 1);

	loop->pd = ib_alloc_pd(loop->device, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, loop->pd);
	/* ib_drain_qp() needs a CQ from ib_alloc_cq(), whose own handler would warn of an event. */
	loopback_add_cq(test, IB_POLL_DIRECT);
	return 0;
}

void loopback_exit(struct kunit *test)
{
	struct loopback *loop = test->priv;

	if (!loop)
		return;

	if (!IS_ERR_OR_NULL(loop->qp))
		ib_destroy_qp(loop->qp);
	if (!IS_ERR_OR_NULL(loop->mr))
		ib_dereg_mr(loop->mr);
	if (!IS_ERR_OR_NULL(loop->srq))
		ib_destroy_srq(loop->srq);
	if (!IS_ERR_OR_NULL(loop->cq))
		ib_free_cq(loop->cq);
	if (!IS_ERR_OR_NULL(loop->pd))
		ib_dealloc_pd(loop->pd);
	ib_dma_unmap_sg(loop->device, &loop->sg, 1, DMA_BIDIRECTIONAL);
}

static void on_srq_event(struct ib_event *event, void *context)
{
	if (event->event == IB_EVENT_SRQ_LIMIT_REACHED)
		complete(context);
}

void loopback_add_srq(struct kunit *test)
{
	struct loopback *loop = test->priv;
	struct ib_srq_init_attr init = {
		.event_handler = on_srq_event,
		.srq_context = &loop->srq_limit_reached,
		.attr = { .max_wr = loop->depth, .max_sge = 1 },
	};

	loop->srq = ib_create_srq(loop->pd, &init);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, loop->srq);
}

int loopback_modify(struct loopback *loop, enum ib_qp_state state)
{
	static const int masks[IB_QPS_ERR + 1] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_SQ_PSN |
			       IB_QP_MAX_QP_RD_ATOMIC,
	};
	struct ib_qp_attr attr = {
		.qp_state = state,
		.port_num = PORT,
		.qp_access_flags = IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ |
				   IB_ACCESS_REMOTE_ATOMIC,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = loop->qp->qp_num,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.ah_attr = { .type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = PORT },
	};
	union ib_gid gid;
	int err;

	err = rdma_query_gid(loop->device, PORT, 0, &gid);
	if (err)
		return err;

	rdma_ah_set_grh(&attr.ah_attr, &gid, 0, 0, 1, 0);
	return ib_modify_qp(loop->qp, &attr, IB_QP_STATE | masks[state]);
}

static void on_qp_event(struct ib_event *event, void *context)
{
	struct loopback *loop = context;

	if (in_task() && current == loop->task)
		loop->qp_event_was_in_verb = true;
	complete(&loop->qp_event);
}

struct ib_qp *loopback_create_qp(struct loopback *loop)
{
	struct ib_qp_init_attr init = {
		.event_handler = on_qp_event,
		.qp_context = loop,
		.send_cq = loop->cq,
		.recv_cq = loop->cq,
		.srq = loop->srq,
		.cap = { loop->depth - 1, loop->depth, 3, 1 },
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
		.port_num = PORT,
	};

	return ib_create_qp(loop->pd, &init);
}

struct loopback *loopback_open(struct kunit *test, enum ib_qp_state state)
{
	struct loopback *loop = test->priv;

	loop->qp = loopback_create_qp(loop);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, loop->qp);
	for (enum ib_qp_state next = IB_QPS_INIT; next <= state; next++)
		KUNIT_ASSERT_EQ(test, loopback_modify(loop, next), 0);
	return loop;
}

struct ib_sge loopback_sge(const struct loopback *loop, u32 offset, u32 length)
{
	return (struct ib_sge){ sg_dma_address(&loop->sg) + offset, length,
				loop->pd->local_dma_lkey };
}

int loopback_post_recv(struct loopback *loop, const struct ib_recv_wr *wr)
{
	return loop->srq ? ib_post_srq_recv(loop->srq, wr, NULL) : ib_post_recv(loop->qp, wr, NULL);
}

bool loopback_wait(struct loopback *loop, struct ib_wc *wc)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	int count;

	while (!(count = ib_poll_cq(loop->cq, 1, wc)) && time_before(jiffies, deadline))
		fsleep(5000);
	return count == 1;
}

struct ib_wc loopback_next_wc(struct kunit *test)
{
	struct ib_wc wc;

	KUNIT_ASSERT_TRUE(test, loopback_wait(test->priv, &wc));
	return wc;
}
