// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Creates and destroys completion queues. */

#include "commands.h"
#include "cq_ring.h"
#include "flush.h"
#include "refill.h"

/* A smaller ring would still take a whole page, and would have to grow sooner when resized. */
#define PVRDMA_CQ_MIN_SLOTS (PVRDMA_PAGE_SIZE / sizeof(struct pvrdma_cqe))

static uint32_t pvrdma_cq_flags(const struct ibv_cq_init_attr_ex *attr)
{
	return attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
}

/*
 * A size over the limit is sent to the driver with no ring, so that it refuses and logs the limit.
 */
int pvrdma_cq_check_size(struct ibv_context *context, uint32_t cqe)
{
	struct pvrdma_cq_cmd_resp resp;
	struct pvrdma_cq_cmd cmd = {};
	struct ibv_cq refused;

	if (cqe <= (uint32_t)to_context(context)->limits.max_cqe)
		return cqe ? 0 : EINVAL;
	libibverbs.ibv_cmd_create_cq(context, cqe, NULL, 0, &refused, &cmd.core, sizeof(cmd),
				     &resp.core, sizeof(resp));
	return EINVAL;
}

static int pvrdma_cq_check(struct ibv_context *context, const struct ibv_cq_init_attr_ex *attr)
{
	if (!check_comp_mask(attr->comp_mask,
			     IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD) ||
	    !check_comp_mask(attr->wc_flags, IBV_WC_STANDARD_FLAGS) ||
	    !check_comp_mask(pvrdma_cq_flags(attr), IBV_CREATE_CQ_ATTR_SINGLE_THREADED))
		return EOPNOTSUPP;
	if ((attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD) &&
	    (!attr->parent_domain || !to_pd(attr->parent_domain)->parent.pd))
		return EINVAL;
	return pvrdma_cq_check_size(context, attr->cqe);
}

static uint32_t pvrdma_cq_slots(struct ibv_context *context, uint32_t cqe)
{
	uint32_t nslots = pvrdma_ring_slots(max_t(uint32_t, cqe, PVRDMA_CQ_MIN_SLOTS));

	return min_t(uint32_t, nslots, to_context(context)->limits.max_cqe);
}

static int pvrdma_cq_register(struct pvrdma_cq *cq, struct ibv_context *context,
			      const struct ibv_cq_init_attr_ex *attr)
{
	struct pvrdma_cq_cmd_resp resp = {};
	struct pvrdma_cq_cmd cmd = {};
	int err;

	cmd.driver.buf_addr = (uintptr_t)cq->buf.addr;
	cmd.driver.buf_size = cq->buf.size;
	err = libibverbs.ibv_cmd_create_cq(context, cq->ring.nslots, attr->channel,
					   attr->comp_vector, &cq->verbs.cq, &cmd.core, sizeof(cmd),
					   &resp.core, sizeof(resp));
	if (err)
		return err;

	/* The in-tree driver does not check that the device kept the ring's size. */
	if ((uint32_t)cq->verbs.cq.cqe != cq->ring.nslots ||
	    resp.driver.cqn > PVRDMA_UAR_HANDLE_MASK) {
		libibverbs.ibv_cmd_destroy_cq(&cq->verbs.cq);
		return EIO;
	}
	cq->handle = resp.driver.cqn;
	return 0;
}

static bool pvrdma_cq_is_single_threaded(const struct pvrdma_cq *cq,
					 const struct ibv_cq_init_attr_ex *attr)
{
	return (pvrdma_cq_flags(attr) & IBV_CREATE_CQ_ATTR_SINGLE_THREADED) ||
	       (cq->parent && cq->parent->parent.td);
}

static struct pvrdma_cq *pvrdma_cq_alloc(struct ibv_context *context,
					 const struct ibv_cq_init_attr_ex *attr)
{
	struct pvrdma_cq *cq = pvrdma_alloc_cachelines(sizeof(*cq));
	uint32_t nslots;
	int err;

	if (!cq)
		return NULL;
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD)
		cq->parent = to_pd(attr->parent_domain);

	nslots = pvrdma_cq_slots(context, attr->cqe);
	err = pvrdma_buf_alloc(&cq->buf, cq->parent, PVRDMA_BUF_CQ, pvrdma_cq_npages(nslots));
	if (err)
		return pvrdma_fail(cq, err);
	pvrdma_consumer_init(&cq->ring, &pvrdma_buf_header(&cq->buf)->rings.rx, nslots);
	err = pvrdma_cq_register(cq, context, attr);
	if (err) {
		pvrdma_buf_free(&cq->buf);
		return pvrdma_fail(cq, err);
	}

	cq->slots = pvrdma_buf_slots(&cq->buf);
	cq->qps = to_context(context)->qps.slots;
	cq->counters = pvrdma_stripe_claim(&to_context(context)->counters);
	/* A watch reads the clock, which PVRDMA_BATCH=off is there to avoid. */
	atomic_init(&cq->may_watch, to_context(context)->batch_sends);
	pvrdma_lock_init(&cq->lock, pvrdma_cq_is_single_threaded(cq, attr));
	pvrdma_lock_init(&cq->poll_ex_lock, cq->lock.elided);
	pvrdma_flush_init(cq);
	pthread_mutex_init(&cq->growth.mutex, NULL);
	cq->growth.base = cq;
	if (cq->parent)
		pvrdma_pd_get(&cq->parent->ibv);
	return cq;
}

/* Frees a part that the kernel has already destroyed. */
static void pvrdma_cq_free(struct pvrdma_cq *cq)
{
	pvrdma_buf_free(&cq->buf);
	if (cq->parent)
		pvrdma_pd_put(&cq->parent->ibv);
	pthread_mutex_destroy(&cq->growth.mutex);
	pvrdma_flush_fini(cq);
	if (!pvrdma_context_is_inherited(cq->verbs.cq.context))
		pvrdma_stripe_release(&pvrdma_cq_context(cq)->counters, cq->counters);
	free(cq);
}

struct ibv_cq_ex *pvrdma_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	int err = pvrdma_cq_check(context, attr);
	struct pvrdma_cq *cq;

	if (err)
		return pvrdma_fail(NULL, err);
	cq = pvrdma_cq_alloc(context, attr);
	if (!cq)
		return NULL;

	pvrdma_cq_set_poll_ops(cq);
	if (attr->channel)
		pvrdma_refill_add_channel_cq(cq);
	return &cq->verbs.cq_ex;
}

struct ibv_cq *pvrdma_create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int comp_vector)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = cqe,
		.channel = channel,
		.comp_vector = comp_vector,
	};

	return ibv_cq_ex_to_cq(pvrdma_create_cq_ex(context, &attr));
}

/*
 * Creates a further device CQ, whose events the driver reports as @base's. Sets errno on failure.
 */
struct pvrdma_cq *pvrdma_cq_create_part(struct pvrdma_cq *base, uint32_t cqe)
{
	struct ibv_context *context = base->verbs.cq.context;
	struct ibv_cq_init_attr_ex attr = {
		.cqe = cqe,
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS |
			     (base->parent ? IBV_CQ_INIT_ATTR_MASK_PD : 0),
		.flags = base->lock.elided ? IBV_CREATE_CQ_ATTR_SINGLE_THREADED : 0,
		.parent_domain = base->parent ? &base->parent->ibv : NULL,
	};
	struct pvrdma_cq *part = pvrdma_cq_alloc(context, &attr);
	int err;

	if (!part)
		return NULL;
	/* libibverbs sets these fields only in a CQ that it returns to the application. */
	pthread_mutex_init(&part->verbs.cq.mutex, NULL);
	part->verbs.cq.channel = base->verbs.cq.channel;
	part->growth.base = base;

	err = pvrdma_call_cq_method(context->cmd_fd, RDMA_DRIVER_VMW_PVRDMA, PVRDMA_METHOD_JOIN_CQ,
				    PVRDMA_ATTR_CQ,
				    (uint32_t[]){ part->verbs.cq.handle, base->verbs.cq.handle },
				    2);
	if (!err)
		return part;

	libibverbs.ibv_cmd_destroy_cq(&part->verbs.cq);
	pvrdma_cq_free(part);
	return pvrdma_fail(NULL, err);
}

static bool pvrdma_cq_has_queues(struct pvrdma_cq *base)
{
	struct pvrdma_cq *part;

	pvrdma_cq_for_each_part(part, base) {
		if (atomic_load(&part->growth.nqueues))
			return true;
	}
	return false;
}

/* Frees the parts that are newer than @kept, and gives the CQ the size of @kept. */
static void pvrdma_cq_free_parts(struct pvrdma_cq *base, struct pvrdma_cq *kept)
{
	struct pvrdma_cq *part = pvrdma_cq_newest_part(base), *older;

	for (; part != kept; part = older) {
		older = part->growth.older;
		base->growth.newest = older;
		base->growth.next_to_poll = NULL;
		base->verbs.cq.cqe = older->ring.nslots;
		pvrdma_cq_free(part);
	}
}

int pvrdma_destroy_cq(struct ibv_cq *ibcq)
{
	bool may_be_woken = ibcq->channel && !pvrdma_context_is_inherited(ibcq->context);
	struct pvrdma_cq *base = to_cq(ibcq), *part;
	int err = 0;

	/* Check first, or the newer parts would be gone before the kernel refused one in use. */
	if (pvrdma_cq_is_grown(base) && pvrdma_cq_has_queues(base))
		return pvrdma_result(EBUSY);

	/* The kernel refuses to destroy a CQ while another thread calls WAKE_CQ on it. */
	if (may_be_woken)
		pvrdma_refill_remove_channel_cq(base);

	/*
	 * Free no part until all are destroyed. The last command, for the base, waits until the
	 * CQ's events have been acknowledged, and another thread may poll until then.
	 */
	pvrdma_cq_for_each_part(part, base) {
		err = libibverbs.ibv_cmd_destroy_cq(&part->verbs.cq);
		if (err)
			break;
	}
	pvrdma_cq_free_parts(base, part ?: base);
	if (err) {
		if (may_be_woken)
			pvrdma_refill_add_channel_cq(base);
		return pvrdma_result(err);
	}

	pvrdma_cq_free(base);
	return 0;
}
