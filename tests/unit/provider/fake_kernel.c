// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Takes the place of libibverbs's commands. A freed handle is the next to be given out. */

#include <assert.h>

#include "compat/compat.h"

#include "commands.h"
#include "fake_objects.h"

#define PAYLOAD(type, pointer) (&((struct type *)(pointer))->driver)

void *__real_dlopen(const char *file, int mode);
void *__wrap_dlopen(const char *file, int mode);

/* The provider looks its commands up in libibverbs. This makes it search the executable first. */
void *__wrap_dlopen(const char *file, int mode)
{
	return __real_dlopen(NULL, mode);
}

bool fake_command_fails(void)
{
	fake_ring_notes();
	return fake.failing_command && !--fake.failing_command;
}

static unsigned int refused_size;

static bool exceeds(uint32_t size, uint32_t limit)
{
	if (size > limit)
		refused_size = size;
	return size > limit;
}

unsigned int fake_take_refused_size(void)
{
	unsigned int size = refused_size;

	refused_size = 0;
	return size;
}

static int object_create(enum fake_kind kind, uint32_t *handle)
{
	if (fake_command_fails())
		return ENOSPC;
	for (*handle = 0; objects.live[kind][*handle]; ++*handle)
		assert(*handle + 1 < FAKE_MAX_OBJECTS);
	objects.live[kind][*handle] = true;
	objects.dead[kind][*handle] = false;
	return 0;
}

static int object_destroy(enum fake_kind kind, uint32_t handle)
{
	LOCK_OBJECTS();
	if (fake_command_fails())
		return ENOSPC;
	assert(objects.live[kind][handle]);
	objects.live[kind][handle] = false;
	if (kind == FAKE_QP)
		fake_qp_set_state(&objects.qps[handle], IBV_QPS_RESET);
	return 0;
}

unsigned int fake_count_objects(void)
{
	unsigned int count = 0;

	LOCK_OBJECTS();
	for (int kind = 0; kind < FAKE_KINDS; kind++) {
		for (int handle = 0; handle < FAKE_MAX_OBJECTS; handle++)
			count += objects.live[kind][handle];
	}
	return count;
}

/* In the form that the rig's libibverbs has. */
pvrdma_old_get_context ibv_cmd_get_context;

int ibv_cmd_get_context(struct verbs_context *context, struct ibv_get_context *cmd, size_t cmd_size,
			struct ib_uverbs_get_context_resp *resp, size_t resp_size)
{
	PAYLOAD(pvrdma_context_cmd_resp, resp)->features =
		PVRDMA_FEATURE_MR_IOVA | (fake.has_no_backstop ? 0 : PVRDMA_FEATURE_BACKSTOP);
	if (!fake.has_no_recovery)
		PAYLOAD(pvrdma_context_cmd_resp, resp)->features |= PVRDMA_FEATURE_RECOVERY;
	if (!fake.has_no_cq_methods)
		PAYLOAD(pvrdma_context_cmd_resp, resp)->features |= PVRDMA_FEATURE_CQ_METHODS;
	objects.nresets = 0;
	objects.nnotify_commands = 0;
	context->context.cmd_fd = fake_open_command_file();
	return 0;
}

/* Reports limits that the provider cannot use in full. */
int ibv_cmd_query_device_any(struct ibv_context *context,
			     const struct ibv_query_device_ex_input *input,
			     struct ibv_device_attr_ex *attr, size_t attr_size,
			     struct ib_uverbs_ex_query_device_resp *resp, size_t *resp_size)
{
	memset(attr, 0, attr_size);
	attr->orig_attr = (struct ibv_device_attr){
		.max_mr_size = UINT32_MAX,
		.max_qp_wr = FAKE_MAX_WR + 1,
		.max_sge = FAKE_MAX_SGE,
		.max_cqe = FAKE_MAX_HELD + 1,
		.max_srq = FAKE_MAX_OBJECTS,
		.max_srq_wr = FAKE_MAX_WR + 1,
		.max_srq_sge = FAKE_MAX_SGE,
		.atomic_cap = IBV_ATOMIC_HCA,
	};
	return 0;
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
		      struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size)
{
	entry->gid_type = fake.speaks_roce_v1 ? IBV_GID_TYPE_ROCE_V1 : IBV_GID_TYPE_ROCE_V2;
	return index ? ENODATA : 0;
}

int ibv_resolve_eth_l2_from_gid(struct ibv_context *context, struct ibv_ah_attr *attr,
				uint8_t mac[ETHERNET_LL_SIZE], uint16_t *vlan)
{
	return -EHOSTUNREACH;
}

int ibv_cmd_alloc_pd(struct ibv_context *context, struct ibv_pd *pd, struct ibv_alloc_pd *cmd,
		     size_t cmd_size, struct ib_uverbs_alloc_pd_resp *resp, size_t resp_size)
{
	int err;

	LOCK_OBJECTS();
	err = object_create(FAKE_PD, &pd->handle);
	PAYLOAD(pvrdma_pd_cmd_resp, resp)->pdn = fake_renumber(pd->handle);
	return err;
}

int ibv_cmd_dealloc_pd(struct ibv_pd *pd)
{
	return object_destroy(FAKE_PD, pd->handle);
}

int ibv_cmd_reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, int access,
		   struct verbs_mr *vmr, struct ibv_reg_mr *cmd, size_t cmd_size,
		   struct ib_uverbs_reg_mr_resp *resp, size_t resp_size)
{
	struct ibv_mr *mr = &vmr->ibv_mr;

	LOCK_OBJECTS();
	if (object_create(FAKE_MR, &mr->handle))
		return ENOSPC;
	mr->context = pd->context;
	mr->lkey = fake_renumber(mr->handle);
	objects.mrs[mr->lkey] = (struct fake_mr){ addr, iova, length };
	vmr->access = access;
	return 0;
}

int ibv_cmd_dereg_mr(struct verbs_mr *vmr)
{
	return object_destroy(FAKE_MR, vmr->ibv_mr.handle);
}

int ibv_cmd_create_cq(struct ibv_context *context, int cqe, struct ibv_comp_channel *channel,
		      int comp_vector, struct ibv_cq *cq, struct ibv_create_cq *cmd,
		      size_t cmd_size, struct ib_uverbs_create_cq_resp *resp, size_t resp_size)
{
	struct pvrdma_ring_state *header = (void *)PAYLOAD(pvrdma_cq_cmd, cmd)->buf_addr;
	struct fake_cq *fake_cq;

	LOCK_OBJECTS();
	if (exceeds(cqe, FAKE_MAX_HELD))
		return EINVAL;
	if (object_create(FAKE_CQ, &cq->handle))
		return ENOSPC;
	fake_cq = &objects.cqs[cq->handle];
	fake_cq->shared = &header->rx;
	fake_cq->slots = (void *)header + PVRDMA_PAGE_SIZE;
	fake_cq->nslots = cqe;
	fake_cq->nevents = 0;
	fake_cq->nheld = 0;
	fake_cq->device_arm = 0;
	fake_cq->base = fake_cq;
	fake_cq->earlier_arms = 0;
	fake_cq->ndelayed = 0;
	fake_cq->has_parts = false;
	fake_cq->is_to_be_woken = false;
	objects.headers[FAKE_CQ][cq->handle] = (void *)header;
	cq->context = context;
	cq->cqe = cqe;
	PAYLOAD(pvrdma_cq_cmd_resp, resp)->cqn = cq->handle;
	return 0;
}

int ibv_cmd_destroy_cq(struct ibv_cq *cq)
{
	int err = object_destroy(FAKE_CQ, cq->handle);

	if (!err && fake.after_destroy_cq)
		fake.after_destroy_cq();
	return err;
}

static void wq_init(struct fake_wq *wq, struct pvrdma_ring *shared, uint64_t slots, uint32_t nslots,
		    uint32_t stride)
{
	assert(nslots <= FAKE_MAX_WR && !(nslots & (nslots - 1)) && stride <= FAKE_MAX_STRIDE);
	wq->shared = shared;
	wq->slots = (void *)slots;
	wq->nslots = nslots;
	wq->stride = stride;
	wq->next = 0;
	wq->nfetched = 0;
	wq->ndone = 0;
}

int ibv_cmd_create_srq(struct ibv_pd *pd, struct ibv_srq *srq, struct ibv_srq_init_attr *attr,
		       struct ibv_create_srq *cmd, size_t cmd_size,
		       struct ib_uverbs_create_srq_resp *resp, size_t resp_size)
{
	uint64_t buf = PAYLOAD(pvrdma_srq_cmd, cmd)->buf_addr;

	LOCK_OBJECTS();
	if (exceeds(attr->attr.max_wr, FAKE_MAX_WR) || exceeds(attr->attr.max_sge, FAKE_MAX_SGE))
		return EINVAL;
	if (object_create(FAKE_SRQ, &srq->handle))
		return ENOSPC;
	wq_init(&objects.srqs[srq->handle], &((struct pvrdma_ring_state *)buf)->rx,
		buf + PVRDMA_PAGE_SIZE, attr->attr.max_wr, pvrdma_rq_stride(attr->attr.max_sge));
	objects.headers[FAKE_SRQ][srq->handle] = (void *)buf;
	PAYLOAD(pvrdma_srq_cmd_resp, resp)->srqn = srq->handle;
	return 0;
}

int ibv_cmd_destroy_srq(struct ibv_srq *srq)
{
	return object_destroy(FAKE_SRQ, srq->handle);
}

static void qp_init(struct fake_qp *qp, const struct ibv_qp_init_attr_ex *attr,
		    const struct pvrdma_create_qp *cmd)
{
	struct pvrdma_ring_state *header = (void *)cmd->sbuf_addr;

	assert(!attr->cap.max_inline_data);
	qp->is_ud = attr->qp_type == IBV_QPT_UD;
	qp->signals_all = attr->sq_sig_all;
	qp->send_cq = &objects.cqs[attr->send_cq->handle];
	qp->recv_cq = &objects.cqs[attr->recv_cq->handle];
	qp->rq = attr->srq ? &objects.srqs[attr->srq->handle] : &qp->own_rq;
	wq_init(&qp->sq, &header->tx, cmd->sbuf_addr + PVRDMA_PAGE_SIZE, attr->cap.max_send_wr,
		pvrdma_sq_stride(attr->cap.max_send_sge));
	wq_init(&qp->own_rq, &header->rx, cmd->rbuf_addr, attr->cap.max_recv_wr,
		pvrdma_rq_stride(attr->cap.max_recv_sge));
}

int ibv_cmd_create_qp_ex(struct ibv_context *context, struct verbs_qp *vqp,
			 struct ibv_qp_init_attr_ex *attr, struct ibv_create_qp *cmd,
			 size_t cmd_size, struct ib_uverbs_create_qp_resp *resp, size_t resp_size)
{
	uint32_t handle;

	LOCK_OBJECTS();
	if (exceeds(attr->cap.max_send_wr, FAKE_MAX_WR) ||
	    exceeds(attr->cap.max_send_sge, FAKE_MAX_SGE) ||
	    exceeds(attr->cap.max_recv_wr, FAKE_MAX_WR) ||
	    exceeds(attr->cap.max_recv_sge, FAKE_MAX_SGE) ||
	    exceeds(attr->cap.max_inline_data, PVRDMA_MAX_INLINE_DATA))
		return EINVAL;
	if (object_create(FAKE_QP, &handle))
		return ENOSPC;
	qp_init(&objects.qps[handle], attr, PAYLOAD(pvrdma_qp_cmd, cmd));
	objects.headers[FAKE_QP][handle] = (void *)PAYLOAD(pvrdma_qp_cmd, cmd)->sbuf_addr;
	vqp->qp = (struct ibv_qp){
		.context = context,
		.pd = attr->pd,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.handle = handle,
		.qp_num = FAKE_QPN_BASE + handle,
		.qp_type = attr->qp_type,
	};
	PAYLOAD(pvrdma_qp_cmd_resp, resp)->qp_handle = handle;
	if (!fake.has_no_recovery)
		PAYLOAD(pvrdma_qp_cmd_resp, resp)->pd_handle = fake_renumber(attr->pd->handle);
	return 0;
}

/* Allows any transition between states. */
int ibv_cmd_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		      struct ibv_modify_qp *cmd, size_t cmd_size)
{
	LOCK_OBJECTS();
	if (fake_command_fails())
		return ENOSPC;
	if (objects.dead[FAKE_QP][qp->handle])
		return mask == IBV_QP_STATE && attr->qp_state == IBV_QPS_ERR ? 0 : EIO;
	if (mask & IBV_QP_STATE)
		fake_qp_set_state(&objects.qps[qp->handle], attr->qp_state);
	return 0;
}

int ibv_cmd_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		     struct ibv_qp_init_attr *init_attr, struct ibv_query_qp *cmd, size_t cmd_size)
{
	LOCK_OBJECTS();
	if (fake_command_fails())
		return ENOSPC;
	attr->qp_state = objects.dead[FAKE_QP][qp->handle] ? IBV_QPS_ERR :
							     objects.qps[qp->handle].state;
	return 0;
}

int ibv_cmd_destroy_qp(struct ibv_qp *qp)
{
	int err = object_destroy(FAKE_QP, qp->handle);

	if (!err && fake.after_destroy_qp)
		fake.after_destroy_qp();
	return err;
}
