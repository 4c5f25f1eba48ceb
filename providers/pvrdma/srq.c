// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Creates, changes and destroys shared receive queues. */

#include "commands.h"
#include "provider.h"

/*
 * A size over the limit is sent to the driver with no ring, so that it refuses and logs the limit.
 */
static int pvrdma_srq_check(struct ibv_pd *pd, const struct ibv_srq_attr *attr)
{
	struct ibv_srq_init_attr excess = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct pvrdma_context *context = to_context(pd->context);
	struct pvrdma_srq_cmd_resp resp;
	struct pvrdma_srq_cmd cmd = {};
	struct ibv_srq refused = {};

	if (!context->limits.max_srq || !context->limits.max_srq_wr)
		return EOPNOTSUPP;
	if (!pvrdma_depth_is_served(attr->max_wr, context->limits.max_srq_wr, context->deep_queues))
		excess.attr.max_wr = attr->max_wr;
	else if (max(attr->max_sge, 1U) > (uint32_t)context->limits.max_srq_sge)
		excess.attr.max_sge = attr->max_sge;
	else
		return 0;
	libibverbs.ibv_cmd_create_srq(pd, &refused, &excess, &cmd.core, sizeof(cmd), &resp.core,
				      sizeof(resp));
	return EINVAL;
}

/* An SRQ is locked even in a thread domain, since its receives can complete on any thread's CQ. */
static int pvrdma_srq_alloc_queue(struct pvrdma_srq *srq, struct ibv_pd *pd,
				  const struct ibv_srq_attr *attr)
{
	struct pvrdma_context *context = to_context(pd->context);
	struct pvrdma_rq_attr queue = {
		.max_sge = max(attr->max_sge, 1U),
		.nbacklogs = &context->refill.nbacklogs,
		.takes_datagrams = true,
	};
	int err;

	err = pvrdma_srq_check(pd, attr);
	if (err)
		return err;

	queue.depth = pvrdma_ring_slots(attr->max_wr);
	queue.nslots = min_t(uint32_t, queue.depth, context->limits.max_srq_wr);
	err = pvrdma_buf_alloc(&srq->buf, to_pd(pd), PVRDMA_BUF_SRQ,
			       pvrdma_srq_npages(queue.nslots, queue.max_sge));
	if (err)
		return err;
	queue.header = pvrdma_buf_header(&srq->buf);
	queue.slots = pvrdma_buf_slots(&srq->buf);
	err = pvrdma_rq_init(&srq->rq, &queue);
	if (err)
		pvrdma_buf_free(&srq->buf);
	return err;
}

static void pvrdma_srq_free_queue(struct pvrdma_srq *srq)
{
	pvrdma_rq_fini(&srq->rq);
	pvrdma_buf_free(&srq->buf);
}

static void pvrdma_srq_init_doorbell(struct pvrdma_srq *srq, struct pvrdma_context *context,
				     uint32_t handle)
{
	struct pvrdma_doorbell_attr attr = {
		.backstop = &context->backstop,
		.header = srq->rq.attr.header,
		.kind = PVRDMA_NOTE_SRQ,
		.handle = handle,
		.batches = context->batch_receives,
	};

	pvrdma_doorbell_init(&srq->rq.doorbell, srq->rq.attr.nslots, &attr);
}

/* Creates the SRQ on the device, with no limit: only ibv_modify_srq() arms one. */
static int pvrdma_srq_register(struct pvrdma_srq *srq, struct ibv_pd *pd)
{
	struct ibv_srq_init_attr attr = {
		.attr = { .max_wr = srq->rq.attr.nslots, .max_sge = srq->rq.attr.max_sge },
	};
	struct pvrdma_srq_cmd_resp resp = {};
	struct pvrdma_srq_cmd cmd = {};
	int err;

	cmd.driver.buf_addr = (uintptr_t)srq->buf.addr;
	cmd.driver.buf_size = srq->buf.size;
	err = libibverbs.ibv_cmd_create_srq(pd, &srq->ibv, &attr, &cmd.core, sizeof(cmd),
					    &resp.core, sizeof(resp));
	if (err)
		return err;
	if (resp.driver.srqn > PVRDMA_UAR_HANDLE_MASK) {
		libibverbs.ibv_cmd_destroy_srq(&srq->ibv);
		return EIO;
	}
	pvrdma_srq_init_doorbell(srq, to_context(pd->context), resp.driver.srqn);
	return 0;
}

static void pvrdma_srq_report_size(const struct pvrdma_srq *srq, struct ibv_srq_attr *attr)
{
	attr->max_wr = srq->rq.attr.depth;
	attr->max_sge = srq->rq.attr.max_sge;
}

struct ibv_srq *pvrdma_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr)
{
	struct pvrdma_srq *srq = pvrdma_alloc_cachelines(sizeof(*srq));
	int err;

	if (!srq)
		return NULL;
	err = pvrdma_srq_alloc_queue(srq, pd, &attr->attr);
	if (err)
		return pvrdma_fail(srq, err);
	err = pvrdma_srq_register(srq, pd);
	if (err) {
		pvrdma_srq_free_queue(srq);
		return pvrdma_fail(srq, err);
	}

	pvrdma_pd_get(pd);
	pvrdma_srq_report_size(srq, &attr->attr);
	return &srq->ibv;
}

int pvrdma_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask)
{
	struct pvrdma_rq *rq = &to_srq(ibsrq)->rq;
	struct ibv_modify_srq cmd;

	if (!mask)
		return 0;
	if (mask != IBV_SRQ_LIMIT)
		return pvrdma_result(EINVAL);
	/*
	 * The device compares the limit with its own ring, and knows nothing of a backlog. Our
	 * driver refuses a limit above the ring's size, and logs that. The in-tree driver, which
	 * announces no features, would pass it on.
	 */
	if (attr->srq_limit > rq->attr.nslots && !to_context(ibsrq->context)->features)
		return pvrdma_result(EINVAL);
	return libibverbs.ibv_cmd_modify_srq(ibsrq, attr, mask, &cmd, sizeof(cmd));
}

int pvrdma_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr)
{
	struct pvrdma_srq *srq = to_srq(ibsrq);
	struct ibv_query_srq cmd;
	int err;

	err = libibverbs.ibv_cmd_query_srq(ibsrq, attr, &cmd, sizeof(cmd));
	if (!err)
		pvrdma_srq_report_size(srq, attr);
	return err;
}

int pvrdma_destroy_srq(struct ibv_srq *ibsrq)
{
	struct pvrdma_srq *srq = to_srq(ibsrq);
	int err;

	if (!pvrdma_context_is_inherited(ibsrq->context))
		pvrdma_doorbell_ring_waiting(&srq->rq.doorbell);
	err = libibverbs.ibv_cmd_destroy_srq(ibsrq);
	if (err)
		return err;

	if (!pvrdma_context_is_inherited(ibsrq->context))
		pvrdma_doorbell_fini(&srq->rq.doorbell);
	pvrdma_srq_free_queue(srq);
	pvrdma_pd_put(ibsrq->pd);
	free(srq);
	return 0;
}
