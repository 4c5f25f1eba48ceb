// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posts lists of work requests. Those before a bad one are posted all the same. */

#include "refill.h"
#include "wqe.h"

static int pvrdma_send_set_operands(struct pvrdma_qp *qp, const struct ibv_send_wr *wr)
{
	const struct pvrdma_opcode *opcode = qp->wqe.opcode;

	if (opcode->has_imm)
		pvrdma_wqe_set_imm(qp, wr->imm_data);

	if (opcode->operands == PVRDMA_OPERANDS_RDMA)
		pvrdma_wqe_set_rdma(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
	else if (opcode->operands == PVRDMA_OPERANDS_ATOMIC)
		pvrdma_wqe_set_atomic(qp, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr,
				      wr->wr.atomic.compare_add, wr->wr.atomic.swap);
	else if (qp->verbs.qp.qp_type == IBV_QPT_UD)
		return pvrdma_wqe_set_ud(qp, wr->wr.ud.ah, wr->wr.ud.remote_qpn,
					 wr->wr.ud.remote_qkey);
	return 0;
}

static int pvrdma_send_set_data(struct pvrdma_qp *qp, const struct ibv_send_wr *wr)
{
	int err = 0;

	/* The stock provider grants no inline data either, and sends such a WR from its SGEs. */
	if (!(wr->send_flags & IBV_SEND_INLINE) || qp->was_denied_inline)
		return pvrdma_wqe_set_sges(qp, wr->sg_list, wr->num_sge);

	for (int i = 0; i < wr->num_sge && !err; i++)
		err = pvrdma_wqe_append_inline(qp, (void *)(uintptr_t)wr->sg_list[i].addr,
					       wr->sg_list[i].length);
	return err;
}

static int pvrdma_send_stage(struct pvrdma_qp *qp, const struct ibv_send_wr *wr)
{
	int err;

	if ((uint32_t)wr->num_sge > qp->sq.attr.max_sge)
		return EINVAL;
	err = pvrdma_wqe_begin(qp, wr->wr_id, wr->opcode, wr->send_flags);
	if (!err)
		err = pvrdma_send_set_operands(qp, wr);
	if (!err)
		err = pvrdma_send_set_data(qp, wr);
	return err ?: pvrdma_wqe_end(qp);
}

/* Once an exit is shared by many WRs, the calls for each of them begin to show. */
__attribute__((flatten)) int pvrdma_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
					      struct ibv_send_wr **bad_wr)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	int err = 0;

	pvrdma_lock(&qp->sq.lock);
	for (; wr; wr = wr->next) {
		err = pvrdma_send_stage(qp, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	/* After an error, no more posts are likely to follow. */
	pvrdma_sq_commit(&qp->sq, err);
	pvrdma_unlock(&qp->sq.lock);
	return pvrdma_result(err);
}

static int pvrdma_post_deep(struct pvrdma_context *context, struct pvrdma_rq *rq,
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
		return pvrdma_result(pvrdma_post_deep(to_context(context), rq, wr, bad_wr));
	return pvrdma_result(pvrdma_rq_post(rq, wr, bad_wr));
}

int pvrdma_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct pvrdma_qp *qp = to_qp(ibqp);

	if (ibqp->srq || atomic_load_explicit(&qp->state, memory_order_relaxed) == IBV_QPS_RESET) {
		*bad_wr = wr;
		return pvrdma_result(EINVAL);
	}
	return pvrdma_post_receives(ibqp->context, qp->rq, wr, bad_wr);
}

int pvrdma_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	return pvrdma_post_receives(ibsrq->context, &to_srq(ibsrq)->rq, wr, bad_wr);
}
