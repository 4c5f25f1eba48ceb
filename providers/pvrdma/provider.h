/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The provider's verbs and the functions that they share, listed by the file that implements them.
 *
 * Functions return zero or a positive errno. The verbs among them also set errno. objects.h has the
 * structures, and the order in which their locks are taken.
 */
#ifndef PVRDMA_PROVIDER_H
#define PVRDMA_PROVIDER_H

#include <stdlib.h>

#include "objects.h"

#define PVRDMA_PORT 1
/* The most that one page directory describes. No way to use a second one is known (U12). */
#define PVRDMA_MAX_REGION_SIZE (1ULL << 30)

/*
 * Ends a verb that returns an errno. Sets errno too, because applications print it, and
 * libibverbs's commands set it when they fail.
 */
static inline int pvrdma_result(int err)
{
	if (unlikely(err))
		errno = err;
	return err;
}

/* Ends a create verb that has failed: frees @object, which may be NULL, and sets errno. */
static inline void *pvrdma_fail(void *object, int err)
{
	free(object);
	errno = err;
	return NULL;
}

/* driver.c */
extern const struct verbs_device_ops verbs_provider_pvrdma;

/* context.c */
struct verbs_context *pvrdma_alloc_context(struct ibv_device *device, int cmd_fd,
					   void *private_data);

/* pd.c */
struct ibv_pd *pvrdma_alloc_pd(struct ibv_context *context);
struct ibv_pd *pvrdma_alloc_parent_domain(struct ibv_context *context,
					  struct ibv_parent_domain_init_attr *attr);
int pvrdma_dealloc_pd(struct ibv_pd *ibpd);
struct ibv_td *pvrdma_alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr);
int pvrdma_dealloc_td(struct ibv_td *ibtd);
void pvrdma_pd_get(struct ibv_pd *pd);
void pvrdma_pd_put(struct ibv_pd *pd);

/* mr.c */
struct ibv_mr *pvrdma_reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access);
struct ibv_mr *pvrdma_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access);
int pvrdma_rereg_mr(struct verbs_mr *vmr, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access);
int pvrdma_dereg_mr(struct verbs_mr *vmr);

/* ah.c */
struct ibv_ah *pvrdma_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int pvrdma_destroy_ah(struct ibv_ah *ibah);

/* cq.c */
struct ibv_cq *pvrdma_create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int comp_vector);
struct ibv_cq_ex *pvrdma_create_cq_ex(struct ibv_context *context,
				      struct ibv_cq_init_attr_ex *attr);
int pvrdma_destroy_cq(struct ibv_cq *ibcq);
int pvrdma_cq_check_size(struct ibv_context *context, uint32_t cqe);
struct pvrdma_cq *pvrdma_cq_create_part(struct pvrdma_cq *base, uint32_t cqe);

/* grow.c */
int pvrdma_resize_cq(struct ibv_cq *ibcq, int cqe);
void pvrdma_qp_attach_cqs(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr);
void pvrdma_qp_detach_cqs(struct pvrdma_qp *qp);

/* srq.c */
struct ibv_srq *pvrdma_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
int pvrdma_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask);
int pvrdma_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr);
int pvrdma_destroy_srq(struct ibv_srq *ibsrq);

/* qp.c */
struct ibv_qp *pvrdma_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
struct ibv_qp *pvrdma_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr);
int pvrdma_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask);
int pvrdma_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init_attr);
int pvrdma_destroy_qp(struct ibv_qp *ibqp);
void pvrdma_async_event(struct ibv_context *context, struct ibv_async_event *event);

/* qp_queues.c */
int pvrdma_qp_alloc_queues(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr);
void pvrdma_qp_grant_inline(struct pvrdma_qp *qp, struct ibv_pd *pd, uint32_t max_inline_data);
void pvrdma_qp_free_queues(struct pvrdma_qp *qp);
struct ibv_qp_cap pvrdma_qp_cap(const struct pvrdma_qp *qp);

static inline bool pvrdma_qp_owns_rq(const struct pvrdma_qp *qp)
{
	return qp->rq == &qp->own_rq;
}

/*
 * Makes sure that the device flushes a failed QP's deep queues. Called wherever the provider learns
 * that a QP has failed: at a modify, a query, an error CQE or an asynchronous event.
 */
static inline void pvrdma_qp_start_flush(struct pvrdma_qp *qp)
{
	if (pvrdma_sq_is_deep(&qp->sq))
		pvrdma_backlog_start_flush(qp->sq.backlog);
	if (pvrdma_rq_is_deep(&qp->own_rq))
		pvrdma_rq_start_flush(&qp->own_rq);
}

/* post.c */
void pvrdma_qp_set_post_op(struct pvrdma_qp *qp);
int pvrdma_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int pvrdma_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
int pvrdma_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr,
			 struct ibv_recv_wr **bad_wr);

/* post_ex.c */
int pvrdma_qp_check_send_ops(uint32_t opcodes, uint64_t send_ops);
void pvrdma_qp_set_send_ops(struct pvrdma_qp *qp);

/* poll.c */
int pvrdma_poll_cq(struct ibv_cq *ibcq, int nentries, struct ibv_wc *wc);

/* arm.c */
int pvrdma_req_notify_cq(struct ibv_cq *ibcq, int solicited_only);

/* purge.c */
void pvrdma_qp_purge(struct pvrdma_qp *qp);

/* poll_ex.c */
void pvrdma_cq_set_poll_ops(struct pvrdma_cq *cq);

/* cqe.c */
bool pvrdma_cq_take_plain(struct pvrdma_cq *cq, struct ibv_wc *wc);
int pvrdma_cq_take(struct pvrdma_cq *cq, struct ibv_wc *wc, int *count, int nentries);

#endif
