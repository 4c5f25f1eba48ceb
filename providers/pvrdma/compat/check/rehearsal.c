// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Creates, uses and destroys each kind of object by the public verbs, and checks both the requests
 * that reach kernel.c and the results that come back. That finds what the provider cannot detect
 * when it is loaded: a private function whose arguments have changed, or a private struct whose
 * fields have moved.
 */

#include <pvrdma/abi.h>

#include "check.h"

/* From this ABI number on, ibv_open_device() accepts a device that has nothing in sysfs. */
#define ABI_THAT_OPENS_ANY_DEVICE 57
#define DEPTH 8
#define SQ_DEPTH 16

/* The standard part of the last request. @driver_size bytes of driver data must follow it. */
#define REQUEST(COMMAND, name, driver_size)                     \
	((const struct ib_uverbs_##name *)check_kernel_request( \
		IB_USER_VERBS_CMD_##COMMAND, sizeof(struct ib_uverbs_##name) + (driver_size)))

static const struct verbs_device_ops *provider;
static struct ibv_context *context;
static bool device_was_released;

static struct verbs_context *alloc_context(struct ibv_device *device, int no_fd, void *private_data)
{
	return provider->alloc_context(device, check_kernel_open(), private_data);
}

static void uninit_device(struct verbs_device *device)
{
	device_was_released = true;
}

/*
 * Opens @device without ibv_open_device(). The provider returns a struct verbs_context, in which
 * the struct ibv_context is found by its first field, the pointer to @device.
 */
static struct ibv_context *open_directly(struct ibv_device *device)
{
	struct ibv_device **word = (void *)alloc_context(device, -1, NULL);

	EXPECT(word);
	while (*word != device)
		word++;
	return (void *)word;
}

static bool is_ring(uint64_t address, uint32_t size)
{
	return address && address % PVRDMA_PAGE_SIZE == 0 && size && size % PVRDMA_PAGE_SIZE == 0;
}

static void rehearse_queries(void)
{
	struct ibv_device_attr device;
	struct ibv_port_attr port;

	EXPECT(context->num_comp_vectors == 1);
	EXPECT(!ibv_query_device(context, &device) && device.max_sge == CHECK_MAX_SGE);
	EXPECT(!ibv_query_port(context, 1, &port) && port.gid_tbl_len == CHECK_GID_TABLE_LENGTH);
	EXPECT(REQUEST(QUERY_PORT, query_port, 0)->port_num == 1);
}

static void rehearse_mr(struct ibv_pd *pd)
{
	static char memory[100];
	struct ibv_mr *mr = ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE);
	const struct ib_uverbs_reg_mr *request;

	EXPECT(mr && mr->lkey == CHECK_LKEY && mr->rkey == CHECK_RKEY);
	/* Registering again sends the access flags that the library has stored in the MR. */
	EXPECT(!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, pd, NULL, 0, 0));
	EXPECT(((struct verbs_mr *)mr)->access == IBV_ACCESS_LOCAL_WRITE);
	EXPECT(!ibv_dereg_mr(mr));
	EXPECT(REQUEST(DEREG_MR, dereg_mr, 0)->mr_handle == CHECK_MR_HANDLE);

	mr = ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_REMOTE_READ);
	request = REQUEST(REG_MR, reg_mr, 0);
	EXPECT(request->start == (uintptr_t)memory && request->hca_va == (uintptr_t)memory);
	EXPECT(request->length == sizeof(memory) && request->pd_handle == CHECK_PD_HANDLE);
	EXPECT(request->access_flags == IBV_ACCESS_REMOTE_READ);
	EXPECT(mr && !ibv_dereg_mr(mr));
}

static struct ibv_cq *create_cq(void)
{
	struct ibv_cq *cq = ibv_create_cq(context, CHECK_QUEUE_LIMIT, NULL, NULL, 0);
	const struct ib_uverbs_create_cq *request;
	const struct pvrdma_create_cq *ring;

	EXPECT(cq && cq->handle == CHECK_CQ_HANDLE);
	request = REQUEST(CREATE_CQ, create_cq, sizeof(*ring));
	ring = (const void *)(request + 1);
	EXPECT(request->cqe == CHECK_QUEUE_LIMIT && is_ring(ring->buf_addr, ring->buf_size));
	return cq;
}

static void rehearse_cq_ex(void)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = DEPTH };
	struct ibv_cq_ex *cq = ibv_create_cq_ex(context, &attr);
	struct ibv_poll_cq_attr poll = {};

	EXPECT(cq && ibv_start_poll(cq, &poll) == ENOENT);
	EXPECT(!ibv_destroy_cq(ibv_cq_ex_to_cq(cq)));
}

static void rehearse_srq(struct ibv_pd *pd)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = DEPTH, .max_sge = 1 } };
	struct ibv_srq_attr attr = { .srq_limit = DEPTH - 1 };
	struct ibv_srq *srq = ibv_create_srq(pd, &init);
	const struct ib_uverbs_create_srq *request;
	const struct pvrdma_create_srq *ring;

	EXPECT(srq && srq->handle == CHECK_SRQ_HANDLE);
	request = REQUEST(CREATE_SRQ, create_srq, sizeof(*ring));
	ring = (const void *)(request + 1);
	EXPECT(request->max_wr == DEPTH && is_ring(ring->buf_addr, ring->buf_size));

	EXPECT(!ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT));
	EXPECT(REQUEST(MODIFY_SRQ, modify_srq, 0)->srq_limit == DEPTH - 1);
	EXPECT(!ibv_query_srq(srq, &attr) && attr.srq_limit == CHECK_SRQ_LIMIT);
	EXPECT(!ibv_destroy_srq(srq));
	EXPECT(REQUEST(DESTROY_SRQ, destroy_srq, 0)->srq_handle == CHECK_SRQ_HANDLE);
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = SQ_DEPTH, .max_recv_wr = DEPTH },
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND,
	};
	struct ibv_qp *qp = ibv_create_qp_ex(context, &attr);
	const struct ib_uverbs_create_qp *request;
	const struct pvrdma_create_qp *rings;

	EXPECT(qp && qp->handle == CHECK_QP_HANDLE && qp->qp_num == CHECK_QPN);
	request = REQUEST(CREATE_QP, create_qp, sizeof(*rings));
	rings = (const void *)(request + 1);
	EXPECT(request->pd_handle == CHECK_PD_HANDLE && request->send_cq_handle == CHECK_CQ_HANDLE);
	EXPECT(request->max_send_wr == SQ_DEPTH && request->max_recv_wr == DEPTH);
	EXPECT(is_ring(rings->sbuf_addr, rings->sbuf_size));
	EXPECT(is_ring(rings->rbuf_addr, rings->rbuf_size));
	return qp;
}

static void rehearse_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RTS };
	struct ibv_qp *qp = create_qp(pd, cq);
	struct ibv_qp_ex *qp_ex = ibv_qp_to_qp_ex(qp);
	struct ibv_qp_init_attr init;
	struct ibv_wc wc;

	EXPECT(!ibv_modify_qp(qp, &attr, IBV_QP_STATE));
	EXPECT(REQUEST(MODIFY_QP, modify_qp, 0)->qp_state == IBV_QPS_RTS);
	EXPECT(!ibv_query_qp(qp, &attr, IBV_QP_QKEY, &init) && attr.qkey == CHECK_QKEY);

	EXPECT(qp_ex);
	ibv_wr_start(qp_ex);
	ibv_wr_send(qp_ex);
	ibv_wr_set_sge_list(qp_ex, 0, NULL);
	EXPECT(!ibv_wr_complete(qp_ex));
	EXPECT(!ibv_req_notify_cq(cq, 0) && !ibv_poll_cq(cq, 1, &wc));

	EXPECT(!ibv_destroy_qp(qp));
	EXPECT(REQUEST(DESTROY_QP, destroy_qp, 0)->qp_handle == CHECK_QP_HANDLE);
}

static void rehearse_objects(void)
{
	struct ibv_pd *pd = ibv_alloc_pd(context);
	struct ibv_cq *cq;

	EXPECT(pd && pd->handle == CHECK_PD_HANDLE);
	rehearse_mr(pd);
	rehearse_srq(pd);
	cq = create_cq();
	rehearse_qp(pd, cq);
	EXPECT(!ibv_destroy_cq(cq));
	EXPECT(REQUEST(DESTROY_CQ, destroy_cq, 0)->cq_handle == CHECK_CQ_HANDLE);
	EXPECT(!ibv_dealloc_pd(pd));
	EXPECT(REQUEST(DEALLOC_PD, dealloc_pd, 0)->pd_handle == CHECK_PD_HANDLE);
}

void check_rehearse(const struct verbs_device_ops *provider_ops)
{
	/*
	 * alloc_device lies between these two ops, and cannot be tried here. If the library finds
	 * both at our offsets, it has alloc_device at our offset too.
	 */
	static const struct verbs_device_ops ops = {
		.alloc_context = alloc_context,
		.uninit_device = uninit_device,
	};
	/* The context will hold the device's only reference, so closing it calls uninit_device. */
	static struct verbs_device device = { .ops = &ops };

	provider = provider_ops;
	if (libibverbs.abi >= ABI_THAT_OPENS_ANY_DEVICE) {
		context = ibv_open_device(&device.device);
		EXPECT(context);
		rehearse_cq_ex();
	} else {
		context = open_directly(&device.device);
	}
	rehearse_queries();
	rehearse_objects();
	EXPECT(!ibv_close_device(context) && device_was_released);
}
