// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posts lists of WRs. If one WR is refused, those before it are still posted. */

#include "post.h"
#include "wqe.h"

static int pvrdma_send_set_operands(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe,
				    const struct ibv_send_wr *wr)
{
	if (wqe->opcode->has_imm)
		pvrdma_wqe_set_imm(wqe, wr->imm_data);

	if (wqe->is_datagram)
		return pvrdma_wqe_set_ud(qp, wqe, wr->wr.ud.ah, wr->wr.ud.remote_qpn,
					 wr->wr.ud.remote_qkey);
	if (wqe->opcode->operands == PVRDMA_OPERANDS_NONE)
		return 0;
	if (wqe->opcode->operands == PVRDMA_OPERANDS_RDMA)
		pvrdma_wqe_set_rdma(wqe, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
	else
		pvrdma_wqe_set_atomic(wqe, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr,
				      wr->wr.atomic.compare_add, wr->wr.atomic.swap);
	return 0;
}

static int pvrdma_send_set_data(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe,
				const struct ibv_send_wr *wr)
{
	int err = 0;

	/* A QP that was denied inline data sends from the SGEs, as the stock provider does. */
	if (!(wr->send_flags & IBV_SEND_INLINE) || qp->was_denied_inline)
		return pvrdma_wqe_set_sges(qp, wqe, wr->sg_list, (uint32_t)wr->num_sge);

	if ((uint32_t)wr->num_sge > qp->sq.attr.max_sge)
		return EINVAL;
	for (int i = 0; i < wr->num_sge && !err; i++)
		err = pvrdma_wqe_append_inline(qp, wqe, (void *)(uintptr_t)wr->sg_list[i].addr,
					       wr->sg_list[i].length);
	return err;
}

static int pvrdma_send_stage(struct pvrdma_qp *qp, const struct ibv_send_wr *wr, bool is_datagram)
{
	struct pvrdma_wqe wqe = { .is_datagram = is_datagram, .is_final = true };
	int err;

	err = pvrdma_wqe_begin(qp, &wqe, wr->wr_id, wr->opcode, wr->send_flags);
	if (!err)
		err = pvrdma_send_set_operands(qp, &wqe, wr);
	if (!err)
		err = pvrdma_send_set_data(qp, &wqe, wr);
	return err ?: pvrdma_wqe_end(qp, &wqe);
}

/* Commits the WRs before @wr. More posts are unlikely after an error, so no doorbell waits. */
static __cold int pvrdma_send_refuse(struct pvrdma_qp *qp, const struct ibv_send_wr *wr, int err)
{
	pvrdma_qp_end_post(qp, true, pvrdma_sq_is_deep(&qp->sq));
	/* Report too many SGEs even on a full queue, since ENOMEM would invite a futile retry. */
	if ((uint32_t)wr->num_sge > qp->sq.attr.max_sge)
		err = EINVAL;
	return pvrdma_result(err);
}

static int pvrdma_post_sends(struct pvrdma_qp *qp, struct ibv_send_wr *wr,
			     struct ibv_send_wr **bad_wr, bool is_datagram, bool is_deep)
{
	pvrdma_lock(&qp->sq.lock);
	for (; wr; wr = wr->next) {
		int err = pvrdma_send_stage(qp, wr, is_datagram);

		if (unlikely(err)) {
			*bad_wr = wr;
			return pvrdma_send_refuse(qp, wr, err);
		}
	}
	pvrdma_qp_end_post(qp, false, is_deep);
	return 0;
}

static __flatten int pvrdma_post_rc_sends(struct pvrdma_qp *qp, struct ibv_send_wr *wr,
					  struct ibv_send_wr **bad_wr)
{
	return pvrdma_post_sends(qp, wr, bad_wr, false, false);
}

static __flatten int pvrdma_post_ud_sends(struct pvrdma_qp *qp, struct ibv_send_wr *wr,
					  struct ibv_send_wr **bad_wr)
{
	return pvrdma_post_sends(qp, wr, bad_wr, true, false);
}

static __flatten int pvrdma_post_deep_sends(struct pvrdma_qp *qp, struct ibv_send_wr *wr,
					    struct ibv_send_wr **bad_wr)
{
	if (wr && pvrdma_backlog_refuses_posts(qp->sq.backlog)) {
		*bad_wr = wr;
		return pvrdma_result(EIO);
	}
	return pvrdma_post_sends(qp, wr, bad_wr, qp->verbs.qp.qp_type == IBV_QPT_UD, true);
}

void pvrdma_qp_set_post_op(struct pvrdma_qp *qp)
{
	bool is_datagram = qp->verbs.qp.qp_type == IBV_QPT_UD;

	if (pvrdma_sq_is_deep(&qp->sq))
		qp->post_sends = pvrdma_post_deep_sends;
	else
		qp->post_sends = is_datagram ? pvrdma_post_ud_sends : pvrdma_post_rc_sends;
}

int pvrdma_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	return to_qp(ibqp)->post_sends(to_qp(ibqp), wr, bad_wr);
}

static noinline int pvrdma_post_deep_receives(struct pvrdma_context *context, struct pvrdma_rq *rq,
					      struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	int err = pvrdma_rq_post(rq, wr, &wr);

	if (err == ENOMEM) {
		pvrdma_refill_all(context);
		err = pvrdma_rq_post(rq, wr, &wr);
	}
	if (err)
		*bad_wr = wr;
	pvrdma_refill_widen_arms(context);
	return err;
}

static int pvrdma_post_receives(struct ibv_context *context, struct pvrdma_rq *rq,
				struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	if (pvrdma_rq_is_deep(rq))
		return pvrdma_result(
			pvrdma_post_deep_receives(to_context(context), rq, wr, bad_wr));
	return pvrdma_result(pvrdma_rq_post(rq, wr, bad_wr));
}

__flatten int pvrdma_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
			       struct ibv_recv_wr **bad_wr)
{
	struct pvrdma_qp *qp = to_qp(ibqp);

	if (ibqp->srq || atomic_load_explicit(&qp->state, memory_order_relaxed) == IBV_QPS_RESET) {
		*bad_wr = wr;
		return pvrdma_result(EINVAL);
	}
	return pvrdma_post_receives(ibqp->context, &qp->own_rq, wr, bad_wr);
}

__flatten int pvrdma_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr,
				   struct ibv_recv_wr **bad_wr)
{
	return pvrdma_post_receives(ibsrq->context, &to_srq(ibsrq)->rq, wr, bad_wr);
}
