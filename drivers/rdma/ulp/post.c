// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Posting for kernel ULPs.
 *
 * A post stages a WQE for each of its WRs, and then commits them all with one doorbell. If a WR is
 * refused, the post stops there, and still commits the WRs before it.
 */

#include "rdma/translate.h"
#include "rdma/ulp/post.h"
#include "rdma/ulp/watchdog.h"

#define PVRDMA_SEND_FLAGS (IB_SEND_FENCE | IB_SEND_SIGNALED | IB_SEND_SOLICITED)

static void pvrdma_build_rdma(struct pvrdma_sq_wqe_hdr *hdr, const struct ib_send_wr *wr)
{
	hdr->wr.rdma.remote_addr = cpu_to_le64(rdma_wr(wr)->remote_addr);
	hdr->wr.rdma.rkey = cpu_to_le32(rdma_wr(wr)->rkey);
}

static void pvrdma_build_atomic(struct pvrdma_sq_wqe_hdr *hdr, const struct ib_send_wr *wr)
{
	hdr->wr.atomic.remote_addr = cpu_to_le64(atomic_wr(wr)->remote_addr);
	hdr->wr.atomic.compare_add = cpu_to_le64(atomic_wr(wr)->compare_add);
	if (wr->opcode == IB_WR_ATOMIC_CMP_AND_SWP)
		hdr->wr.atomic.swap = cpu_to_le64(atomic_wr(wr)->swap);
	hdr->wr.atomic.rkey = cpu_to_le32(atomic_wr(wr)->rkey);
}

static void pvrdma_build_invalidate(struct pvrdma_sq_wqe_hdr *hdr, const struct ib_send_wr *wr)
{
	hdr->ex.invalidate_rkey = cpu_to_le32(wr->ex.invalidate_rkey);
}

static void pvrdma_build_reg(struct pvrdma_sq_wqe_hdr *hdr, const struct ib_send_wr *wr)
{
	struct pvrdma_mr *mr = to_mr(reg_wr(wr)->mr);
	struct pvrdma_pdir *pdir = &mr->object.memory.buf.pdir;

	pvrdma_pdir_set_list(pdir, mr->mapped, mr->nmapped);
	hdr->wr.fast_reg.iova_start = cpu_to_le64(mr->ibmr.iova);
	hdr->wr.fast_reg.pl_pdir_dma = cpu_to_le64(pdir->directory.dma);
	hdr->wr.fast_reg.page_shift = cpu_to_le32(PVRDMA_PAGE_SHIFT);
	hdr->wr.fast_reg.page_list_len = cpu_to_le32(mr->nmapped);
	hdr->wr.fast_reg.length = cpu_to_le32(mr->ibmr.length);
	hdr->wr.fast_reg.access_flags = cpu_to_le32(pvrdma_encode_access(reg_wr(wr)->access));
	hdr->wr.fast_reg.rkey = cpu_to_le32(reg_wr(wr)->key);
}

static void pvrdma_build_datagram(const struct pvrdma_qp *qp, struct pvrdma_sq_wqe_hdr *hdr,
				  const struct ib_ud_wr *wr)
{
	u32 qkey = wr->remote_qkey & PVRDMA_QKEY_USE_OWN ? READ_ONCE(qp->qkey) : wr->remote_qkey;

	hdr->wr.ud.remote_qpn = cpu_to_le32(wr->remote_qpn);
	hdr->wr.ud.remote_qkey = cpu_to_le32(qkey);
	hdr->wr.ud.av = to_ah(wr->ah)->av;
	hdr->wr.ud.av.port_pd |= cpu_to_le32(READ_ONCE(to_pd(wr->ah->pd)->object.handle));
}

enum pvrdma_op_traits {
	PVRDMA_OP_DATA = 1 << 0, /* the WR has SGEs */
	PVRDMA_OP_IMM = 1 << 1, /* the WR has immediate data */
	PVRDMA_OP_DATAGRAM = 1 << 2, /* allowed on UD and GSI QPs as well as RC */
	PVRDMA_OP_ATOMIC = 1 << 3, /* needs a device that has atomics */
	PVRDMA_OP_MEM_MGT = 1 << 4, /* needs a device that has fast registration */
};

/* How to post each enum ib_wr_opcode. */
static const struct pvrdma_op {
	u8 opcode; /* enum pvrdma_wr_opcode, for the WQE */
	u8 wc_opcode; /* enum ib_wc_opcode, for the completion */
	u8 traits; /* enum pvrdma_op_traits; 0 for an opcode that the device lacks */
	/* Writes the opcode's own operands; NULL for a plain send. */
	void (*build)(struct pvrdma_sq_wqe_hdr *hdr, const struct ib_send_wr *wr);
} pvrdma_send_ops[] = {
	[IB_WR_SEND] = { PVRDMA_WR_SEND, IB_WC_SEND, PVRDMA_OP_DATA | PVRDMA_OP_DATAGRAM },
	[IB_WR_SEND_WITH_IMM] = { PVRDMA_WR_SEND_WITH_IMM, IB_WC_SEND,
				  PVRDMA_OP_DATA | PVRDMA_OP_DATAGRAM | PVRDMA_OP_IMM },
	[IB_WR_SEND_WITH_INV] = { PVRDMA_WR_SEND_WITH_INV, IB_WC_SEND,
				  PVRDMA_OP_DATA | PVRDMA_OP_MEM_MGT, pvrdma_build_invalidate },
	[IB_WR_RDMA_WRITE] = { PVRDMA_WR_RDMA_WRITE, IB_WC_RDMA_WRITE, PVRDMA_OP_DATA,
			       pvrdma_build_rdma },
	[IB_WR_RDMA_WRITE_WITH_IMM] = { PVRDMA_WR_RDMA_WRITE_WITH_IMM, IB_WC_RDMA_WRITE,
					PVRDMA_OP_DATA | PVRDMA_OP_IMM, pvrdma_build_rdma },
	[IB_WR_RDMA_READ] = { PVRDMA_WR_RDMA_READ, IB_WC_RDMA_READ, PVRDMA_OP_DATA,
			      pvrdma_build_rdma },
	[IB_WR_ATOMIC_CMP_AND_SWP] = { PVRDMA_WR_ATOMIC_CMP_AND_SWP, IB_WC_COMP_SWAP,
				       PVRDMA_OP_DATA | PVRDMA_OP_ATOMIC, pvrdma_build_atomic },
	[IB_WR_ATOMIC_FETCH_AND_ADD] = { PVRDMA_WR_ATOMIC_FETCH_AND_ADD, IB_WC_FETCH_ADD,
					 PVRDMA_OP_DATA | PVRDMA_OP_ATOMIC, pvrdma_build_atomic },
	[IB_WR_LOCAL_INV] = { PVRDMA_WR_LOCAL_INV, IB_WC_LOCAL_INV, PVRDMA_OP_MEM_MGT,
			      pvrdma_build_invalidate },
	[IB_WR_REG_MR] = { PVRDMA_WR_FAST_REG_MR, IB_WC_REG_MR, PVRDMA_OP_MEM_MGT,
			   pvrdma_build_reg },
};

/*
 * ib_drain_sq() marks the end of a failed QP's work with an empty RDMA write, even on a UD QP,
 * which has no such opcode. The device gets an empty send instead. That send needs no address,
 * since the QP is in the error state and will only flush it.
 */
static const struct pvrdma_op pvrdma_ud_drain_op = { PVRDMA_WR_SEND, IB_WC_SEND };

static bool pvrdma_can_register(const struct pvrdma_qp *qp, const struct pvrdma_mr *mr)
{
	if (!(mr->params.flags & PVRDMA_MR_FLAG_FRMR))
		return false;

	/*
	 * A reset kills the MR, and the device may since have given its key to another MR. So a
	 * dead MR is accepted only if the WR cannot reach the device, and will just be flushed.
	 */
	return pvrdma_object_is_live(&mr->object) || qp->ulp.sq.state != PVRDMA_QUEUE_ONLINE ||
	       !pvrdma_dev_is_running(&qp->object.adapter->dev);
}

/* Returns NULL for a WR that this QP cannot carry out. */
static const struct pvrdma_op *pvrdma_send_op(const struct pvrdma_qp *qp,
					      const struct ib_send_wr *wr)
{
	const struct pvrdma_caps *caps = &qp->object.adapter->dev.caps;
	const struct pvrdma_op *op;

	if ((u32)wr->opcode >= ARRAY_SIZE(pvrdma_send_ops) || wr->send_flags & ~PVRDMA_SEND_FLAGS)
		return NULL;

	op = &pvrdma_send_ops[wr->opcode];
	if (!op->traits || (op->traits & PVRDMA_OP_ATOMIC && !caps->has_atomics) ||
	    (op->traits & PVRDMA_OP_MEM_MGT && !caps->max_fast_reg_pages) ||
	    (op->traits & PVRDMA_OP_DATA && (u32)wr->num_sge > qp->sq_size.max_sge))
		return NULL;

	if (wr->opcode == IB_WR_REG_MR && !pvrdma_can_register(qp, to_mr(reg_wr(wr)->mr)))
		return NULL;

	if (qp->ibqp.qp_type == IB_QPT_RC)
		return op;
	if (op->traits & PVRDMA_OP_DATAGRAM)
		return ud_wr(wr)->ah ? op : NULL;

	return READ_ONCE(qp->state) == IB_QPS_ERR && !wr->num_sge ? &pvrdma_ud_drain_op : NULL;
}

static u32 pvrdma_encode_send_flags(const struct ib_send_wr *wr, bool signalled)
{
	return (wr->send_flags & IB_SEND_FENCE ? PVRDMA_SEND_FENCE : 0) |
	       (wr->send_flags & IB_SEND_SOLICITED ? PVRDMA_SEND_SOLICITED : 0) |
	       (signalled ? PVRDMA_SEND_SIGNALED : 0);
}

static int pvrdma_stage_send(struct pvrdma_qp *qp, const struct pvrdma_op *op,
			     const struct ib_send_wr *wr, bool signalled)
{
	u32 num_sge = op->traits & PVRDMA_OP_DATA ? wr->num_sge : 0;
	struct pvrdma_work_ring *ring = &qp->ulp.sq.ring;
	struct pvrdma_sq_wqe_hdr *hdr;
	void *slot;
	u64 nbytes;
	int err;

	err = pvrdma_work_ring_next(ring, &slot);
	if (err)
		return err;

	hdr = memset(slot, 0, sizeof(*hdr));
	hdr->wr_id = cpu_to_le64(qp->ulp.sq.posted);
	hdr->num_sge = cpu_to_le32(num_sge);
	hdr->opcode = cpu_to_le32(op->opcode);
	hdr->send_flags = cpu_to_le32(pvrdma_encode_send_flags(wr, signalled));
	if (op->traits & PVRDMA_OP_IMM)
		hdr->ex.imm_data = wr->ex.imm_data;

	if (op->build)
		op->build(hdr, wr);
	else if (qp->ibqp.qp_type != IB_QPT_RC && op->traits & PVRDMA_OP_DATAGRAM)
		pvrdma_build_datagram(qp, hdr, ud_wr(wr));

	nbytes = pvrdma_work_ring_write_sges(ring, slot + sizeof(*hdr), wr->sg_list, num_sge);
	pvrdma_producer_stage(&ring->producer);
	if (op->opcode == PVRDMA_WR_RDMA_READ) {
		pvrdma_count(ring->adapter, PVRDMA_COUNTER_READ_MESSAGES, 1);
		pvrdma_count(ring->adapter, PVRDMA_COUNTER_READ_BYTES, nbytes);
	}
	pvrdma_count(ring->adapter, PVRDMA_COUNTER_TX_MESSAGES, 1);
	pvrdma_count(ring->adapter, PVRDMA_COUNTER_TX_BYTES, nbytes);
	return 0;
}

static int pvrdma_add_send(struct pvrdma_qp *qp, const struct ib_send_wr *wr)
{
	const struct pvrdma_op *op = pvrdma_send_op(qp, wr);
	enum ib_qp_state state = READ_ONCE(qp->state);
	struct pvrdma_wq *sq = &qp->ulp.sq;
	bool signalled;
	int err;

	if (!op || state < IB_QPS_RTS)
		return -EINVAL;
	if (!pvrdma_wq_has_room(sq))
		return -ENOMEM;

	/*
	 * Every WR is signalled in the error state. ib_drain_sq() waits for the flush of a WR that
	 * it posts unsignalled, and it is not known whether the device flushes such WRs (U10).
	 */
	signalled = wr->send_flags & IB_SEND_SIGNALED || qp->signal_all || state == IB_QPS_ERR;
	if (sq->state == PVRDMA_QUEUE_ONLINE) {
		err = pvrdma_stage_send(qp, op, wr, signalled);
		if (err)
			return err;
	}

	pvrdma_wq_add_record(sq, wr->wr_id, op->wc_opcode, signalled);
	return 0;
}

int pvrdma_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	unsigned long flags;
	int err = 0;

	/*
	 * This send may tell the peer about any receive that has been posted, so no receive's
	 * doorbell may still be waiting. Those doorbells must be rung before the send is published,
	 * and not just before the send's own doorbell: the device can find a published WQE while it
	 * is serving an earlier doorbell.
	 */
	pvrdma_batches_ring_receives(qp->object.adapter);

	spin_lock_irqsave(&qp->ulp.sq.lock, flags);
	for (; wr; wr = wr->next) {
		err = pvrdma_add_send(qp, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	pvrdma_wq_commit(&qp->ulp.sq);
	pvrdma_watchdog_start(qp);
	spin_unlock_irqrestore(&qp->ulp.sq.lock, flags);
	return err;
}

static int pvrdma_add_recv(struct pvrdma_wq *rq, const struct ib_recv_wr *wr)
{
	int err;

	if ((u32)wr->num_sge > rq->ring.size.max_sge)
		return -EINVAL;
	if (!pvrdma_wq_has_room(rq))
		return -ENOMEM;

	if (rq->state == PVRDMA_QUEUE_ONLINE) {
		err = pvrdma_work_ring_stage_recv(&rq->ring, rq->posted, wr->sg_list, wr->num_sge);
		if (err)
			return err;
	}

	pvrdma_wq_add_record(rq, wr->wr_id, IB_WC_RECV, true);
	return 0;
}

int pvrdma_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	unsigned long flags;
	int err = 0;

	if (qp->ulp.receives == PVRDMA_RECEIVES_SRQ || READ_ONCE(qp->state) == IB_QPS_RESET) {
		*bad_wr = wr;
		return -EINVAL;
	}
	if (qp->ulp.receives == PVRDMA_RECEIVES_GSI_POOL)
		return pvrdma_pool_post(&qp->ulp.gsi_pool, wr, bad_wr);

	spin_lock_irqsave(&qp->ulp.rq.lock, flags);
	for (; wr; wr = wr->next) {
		err = pvrdma_add_recv(&qp->ulp.rq, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	pvrdma_wq_commit(&qp->ulp.rq);
	pvrdma_watchdog_start(qp);
	spin_unlock_irqrestore(&qp->ulp.rq.lock, flags);
	return err;
}

int pvrdma_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	return pvrdma_pool_post(&to_srq(ibsrq)->pool, wr, bad_wr);
}
