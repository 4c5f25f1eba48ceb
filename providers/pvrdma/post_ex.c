// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The ibv_wr_*() interface.
 *
 * Its builders and setters return nothing. So the first error is kept in the QP and makes the later
 * calls do nothing. ibv_wr_complete() then returns it, and rolls back every WR since
 * ibv_wr_start().
 */

#include "post.h"
#include "wqe.h"

static const uint64_t pvrdma_send_ops[] = {
	[IBV_WR_RDMA_WRITE] = IBV_QP_EX_WITH_RDMA_WRITE,
	[IBV_WR_RDMA_WRITE_WITH_IMM] = IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM,
	[IBV_WR_SEND] = IBV_QP_EX_WITH_SEND,
	[IBV_WR_SEND_WITH_IMM] = IBV_QP_EX_WITH_SEND_WITH_IMM,
	[IBV_WR_RDMA_READ] = IBV_QP_EX_WITH_RDMA_READ,
	[IBV_WR_ATOMIC_CMP_AND_SWP] = IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP,
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD,
};

int pvrdma_qp_check_send_ops(uint32_t opcodes, uint64_t send_ops)
{
	for (size_t i = 0; i < ARRAY_SIZE(pvrdma_send_ops); i++) {
		if (opcodes & 1U << i)
			send_ops &= ~pvrdma_send_ops[i];
	}
	return send_ops ? EOPNOTSUPP : 0;
}

static void pvrdma_wr_start(struct ibv_qp_ex *qpx)
{
	struct pvrdma_qp *qp = to_qp(&qpx->qp_base);

	pvrdma_lock(&qp->sq.lock);
	qp->wr_error = 0;
	qp->wqe.slot.hdr = NULL;
}

/* Only the next builder, or ibv_wr_complete(), shows that a WR has had all of its setters. */
static void pvrdma_wr_end_previous(struct pvrdma_qp *qp)
{
	if (!qp->wr_error && qp->wqe.slot.hdr)
		qp->wr_error = pvrdma_wqe_end(qp, &qp->wqe);
}

static int pvrdma_wr_commit(struct ibv_qp_ex *qpx, bool is_deep)
{
	struct pvrdma_qp *qp = to_qp(&qpx->qp_base);
	int err;

	pvrdma_wr_end_previous(qp);
	err = qp->wr_error;
	if (err)
		pvrdma_sq_rollback(&qp->sq);
	pvrdma_sq_count_reads(&qp->sq);
	pvrdma_qp_end_post(qp, err, is_deep);
	return pvrdma_result(err);
}

static __flatten int pvrdma_wr_complete(struct ibv_qp_ex *qpx)
{
	return pvrdma_wr_commit(qpx, false);
}

static __flatten int pvrdma_wr_complete_deep(struct ibv_qp_ex *qpx)
{
	struct pvrdma_qp *qp = to_qp(&qpx->qp_base);

	if (pvrdma_backlog_refuses_posts(qp->sq.backlog))
		qp->wr_error = EIO;
	return pvrdma_wr_commit(qpx, true);
}

static void pvrdma_wr_abort(struct ibv_qp_ex *qpx)
{
	struct pvrdma_qp *qp = to_qp(&qpx->qp_base);

	pvrdma_sq_rollback(&qp->sq);
	pvrdma_unlock(&qp->sq.lock);
}

/* Opens a new WR for a builder. Returns the QP, or NULL if this or an earlier call has failed. */
static struct pvrdma_qp *pvrdma_wr_begin(struct ibv_qp_ex *qpx, enum ibv_wr_opcode opcode)
{
	struct pvrdma_qp *qp = to_qp(&qpx->qp_base);

	pvrdma_wr_end_previous(qp);
	if (!qp->wr_error)
		qp->wr_error = pvrdma_wqe_begin(qp, &qp->wqe, qpx->wr_id, opcode, qpx->wr_flags);
	return qp->wr_error ? NULL : qp;
}

/* Returns the QP for a setter, or NULL if no WR is open or an earlier call has failed. */
static struct pvrdma_qp *pvrdma_wr_current(struct ibv_qp_ex *qpx)
{
	struct pvrdma_qp *qp = to_qp(&qpx->qp_base);

	if (!qp->wr_error && !qp->wqe.slot.hdr)
		qp->wr_error = EINVAL;
	return qp->wr_error ? NULL : qp;
}

static __flatten void pvrdma_wr_send(struct ibv_qp_ex *qpx)
{
	pvrdma_wr_begin(qpx, IBV_WR_SEND);
}

static __flatten void pvrdma_wr_send_imm(struct ibv_qp_ex *qpx, __be32 imm_data)
{
	struct pvrdma_qp *qp = pvrdma_wr_begin(qpx, IBV_WR_SEND_WITH_IMM);

	if (qp)
		pvrdma_wqe_set_imm(&qp->wqe, imm_data);
}

static struct pvrdma_qp *pvrdma_wr_rdma(struct ibv_qp_ex *qpx, enum ibv_wr_opcode opcode,
					uint32_t rkey, uint64_t addr)
{
	struct pvrdma_qp *qp = pvrdma_wr_begin(qpx, opcode);

	if (qp)
		pvrdma_wqe_set_rdma(&qp->wqe, rkey, addr);
	return qp;
}

static __flatten void pvrdma_wr_rdma_read(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr)
{
	pvrdma_wr_rdma(qpx, IBV_WR_RDMA_READ, rkey, addr);
}

static __flatten void pvrdma_wr_rdma_write(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr)
{
	pvrdma_wr_rdma(qpx, IBV_WR_RDMA_WRITE, rkey, addr);
}

static __flatten void pvrdma_wr_rdma_write_imm(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr,
					       __be32 imm_data)
{
	struct pvrdma_qp *qp = pvrdma_wr_rdma(qpx, IBV_WR_RDMA_WRITE_WITH_IMM, rkey, addr);

	if (qp)
		pvrdma_wqe_set_imm(&qp->wqe, imm_data);
}

static void pvrdma_wr_atomic_cmp_swp(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr,
				     uint64_t compare, uint64_t swap)
{
	struct pvrdma_qp *qp = pvrdma_wr_begin(qpx, IBV_WR_ATOMIC_CMP_AND_SWP);

	if (qp)
		pvrdma_wqe_set_atomic(&qp->wqe, rkey, addr, compare, swap);
}

static void pvrdma_wr_atomic_fetch_add(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr,
				       uint64_t add)
{
	struct pvrdma_qp *qp = pvrdma_wr_begin(qpx, IBV_WR_ATOMIC_FETCH_AND_ADD);

	if (qp)
		pvrdma_wqe_set_atomic(&qp->wqe, rkey, addr, add, 0);
}

static void pvrdma_wr_set_ud_addr(struct ibv_qp_ex *qpx, struct ibv_ah *ah, uint32_t qpn,
				  uint32_t qkey)
{
	struct pvrdma_qp *qp = pvrdma_wr_current(qpx);

	if (qp)
		qp->wr_error = pvrdma_wqe_set_ud(qp, &qp->wqe, ah, qpn, qkey);
}

static void pvrdma_wr_set_sge_list(struct ibv_qp_ex *qpx, size_t nsges, const struct ibv_sge *sges)
{
	struct pvrdma_qp *qp = pvrdma_wr_current(qpx);

	if (qp)
		qp->wr_error = pvrdma_wqe_set_sges(qp, &qp->wqe, sges, nsges);
}

static __flatten void pvrdma_wr_set_sge(struct ibv_qp_ex *qpx, uint32_t lkey, uint64_t addr,
					uint32_t length)
{
	struct ibv_sge sge = { .addr = addr, .length = length, .lkey = lkey };

	pvrdma_wr_set_sge_list(qpx, 1, &sge);
}

static __flatten void pvrdma_wr_set_inline_data(struct ibv_qp_ex *qpx, void *addr, size_t length)
{
	struct pvrdma_qp *qp = pvrdma_wr_current(qpx);

	if (qp)
		qp->wr_error = pvrdma_wqe_append_inline(qp, &qp->wqe, addr, length);
}

static void pvrdma_wr_set_inline_data_list(struct ibv_qp_ex *qpx, size_t nbufs,
					   const struct ibv_data_buf *bufs)
{
	for (size_t i = 0; i < nbufs; i++)
		pvrdma_wr_set_inline_data(qpx, bufs[i].addr, bufs[i].length);
}

void pvrdma_qp_set_send_ops(struct pvrdma_qp *qp)
{
	struct ibv_qp_ex *qpx = &qp->verbs.qp_ex;

	qp->wqe.is_datagram = qp->verbs.qp.qp_type == IBV_QPT_UD;
	pvrdma_verbs_mark_qp_ex(&qp->verbs);
	qpx->wr_start = pvrdma_wr_start;
	qpx->wr_complete = pvrdma_sq_is_deep(&qp->sq) ? pvrdma_wr_complete_deep :
							pvrdma_wr_complete;
	qpx->wr_abort = pvrdma_wr_abort;
	qpx->wr_send = pvrdma_wr_send;
	qpx->wr_send_imm = pvrdma_wr_send_imm;
	qpx->wr_rdma_read = pvrdma_wr_rdma_read;
	qpx->wr_rdma_write = pvrdma_wr_rdma_write;
	qpx->wr_rdma_write_imm = pvrdma_wr_rdma_write_imm;
	qpx->wr_atomic_cmp_swp = pvrdma_wr_atomic_cmp_swp;
	qpx->wr_atomic_fetch_add = pvrdma_wr_atomic_fetch_add;
	qpx->wr_set_ud_addr = pvrdma_wr_set_ud_addr;
	qpx->wr_set_sge = pvrdma_wr_set_sge;
	qpx->wr_set_sge_list = pvrdma_wr_set_sge_list;
	qpx->wr_set_inline_data = pvrdma_wr_set_inline_data;
	qpx->wr_set_inline_data_list = pvrdma_wr_set_inline_data_list;
}
