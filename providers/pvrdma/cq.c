// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Creates, resizes and destroys completion queues. */

#include "commands.h"
#include "cq_ring.h"
#include "flush.h"

/* Fewer would take the same page, and leave less room to resize. */
#define PVRDMA_CQ_MIN_SLOTS (PVRDMA_PAGE_SIZE / sizeof(struct pvrdma_cqe))

static uint32_t pvrdma_cq_flags(const struct ibv_cq_init_attr_ex *attr)
{
	return attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
}

static int pvrdma_cq_check(struct ibv_context *context, const struct ibv_cq_init_attr_ex *attr)
{
	if (!check_comp_mask(attr->comp_mask,
			     IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD) ||
	    !check_comp_mask(attr->wc_flags, IBV_WC_STANDARD_FLAGS) ||
	    !check_comp_mask(pvrdma_cq_flags(attr), IBV_CREATE_CQ_ATTR_SINGLE_THREADED))
		return EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > (uint32_t)to_context(context)->limits.max_cqe)
		return EINVAL;
	if ((attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD) &&
	    (!attr->parent_domain || !to_pd(attr->parent_domain)->parent.pd))
		return EINVAL;
	return 0;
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

struct ibv_cq_ex *pvrdma_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	int err = pvrdma_cq_check(context, attr);
	struct pvrdma_cq *cq;
	uint32_t nslots;

	if (err)
		return pvrdma_fail(NULL, err);
	cq = pvrdma_alloc_cachelines(sizeof(*cq));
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
	pvrdma_lock_init(&cq->session, cq->lock.elided);
	pvrdma_flush_init(cq);
	pvrdma_cq_set_poll_ops(cq);
	if (cq->parent)
		pvrdma_pd_get(&cq->parent->ibv);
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

/* The device cannot change a ring (U22), but verbs allows a CQ to be larger than asked. */
int pvrdma_resize_cq(struct ibv_cq *ibcq, int cqe)
{
	struct pvrdma_cq *cq = to_cq(ibcq);
	int nqueued;

	if (cqe < 1 || cqe > to_context(ibcq->context)->limits.max_cqe)
		return pvrdma_result(EINVAL);
	if (cqe > ibcq->cqe)
		return pvrdma_result(EOPNOTSUPP);

	pvrdma_cq_fetch_all(cq);
	pvrdma_lock(&cq->lock);
	nqueued = pvrdma_consumer_refresh(&cq->ring);
	pvrdma_unlock(&cq->lock);
	if (nqueued < 0)
		return pvrdma_result(EIO);
	return pvrdma_result(cqe < nqueued ? EINVAL : 0);
}

int pvrdma_destroy_cq(struct ibv_cq *ibcq)
{
	struct pvrdma_cq *cq = to_cq(ibcq);
	int err = libibverbs.ibv_cmd_destroy_cq(ibcq);

	if (err)
		return err;
	pvrdma_buf_free(&cq->buf);
	if (cq->parent)
		pvrdma_pd_put(&cq->parent->ibv);
	pvrdma_flush_fini(cq);
	if (!pvrdma_context_is_inherited(ibcq->context))
		pvrdma_stripe_release(&pvrdma_cq_context(cq)->counters, cq->counters);
	free(cq);
	return 0;
}
