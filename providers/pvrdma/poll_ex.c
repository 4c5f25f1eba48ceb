// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The ibv_start_poll() interface, which polls one completion at a time with pvrdma_poll_cq().
 *
 * Between its calls only poll_ex_lock is held, and not the CQ's lock. So the application may call
 * other verbs before ibv_end_poll().
 */

#include "provider.h"

static struct pvrdma_cq *to_cq_ex(struct ibv_cq_ex *cqx)
{
	return to_cq(ibv_cq_ex_to_cq(cqx));
}

static int pvrdma_next_poll(struct ibv_cq_ex *cqx)
{
	struct pvrdma_cq *cq = to_cq_ex(cqx);
	int count = pvrdma_poll_cq(&cq->verbs.cq, 1, &cq->current);

	if (count <= 0)
		return count ? -count : ENOENT;
	cqx->wr_id = cq->current.wr_id;
	cqx->status = cq->current.status;
	return 0;
}

static int pvrdma_start_poll(struct ibv_cq_ex *cqx, struct ibv_poll_cq_attr *attr)
{
	int err;

	if (attr && attr->comp_mask)
		return pvrdma_result(EINVAL);
	pvrdma_lock(&to_cq_ex(cqx)->poll_ex_lock);
	err = pvrdma_next_poll(cqx);
	if (err)
		pvrdma_unlock(&to_cq_ex(cqx)->poll_ex_lock);
	return err;
}

static void pvrdma_end_poll(struct ibv_cq_ex *cqx)
{
	pvrdma_unlock(&to_cq_ex(cqx)->poll_ex_lock);
}

static enum ibv_wc_opcode pvrdma_read_opcode(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.opcode;
}

static uint32_t pvrdma_read_vendor_err(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.vendor_err;
}

static uint32_t pvrdma_read_byte_len(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.byte_len;
}

static __be32 pvrdma_read_imm_data(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.imm_data;
}

static uint32_t pvrdma_read_qp_num(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.qp_num;
}

static uint32_t pvrdma_read_src_qp(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.src_qp;
}

static unsigned int pvrdma_read_wc_flags(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.wc_flags;
}

static uint32_t pvrdma_read_slid(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.slid;
}

static uint8_t pvrdma_read_sl(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.sl;
}

static uint8_t pvrdma_read_dlid_path_bits(struct ibv_cq_ex *cqx)
{
	return to_cq_ex(cqx)->current.dlid_path_bits;
}

void pvrdma_cq_set_poll_ops(struct pvrdma_cq *cq)
{
	struct ibv_cq_ex *cqx = &cq->verbs.cq_ex;

	cqx->start_poll = pvrdma_start_poll;
	cqx->next_poll = pvrdma_next_poll;
	cqx->end_poll = pvrdma_end_poll;
	cqx->read_opcode = pvrdma_read_opcode;
	cqx->read_vendor_err = pvrdma_read_vendor_err;
	cqx->read_byte_len = pvrdma_read_byte_len;
	cqx->read_imm_data = pvrdma_read_imm_data;
	cqx->read_qp_num = pvrdma_read_qp_num;
	cqx->read_src_qp = pvrdma_read_src_qp;
	cqx->read_wc_flags = pvrdma_read_wc_flags;
	cqx->read_slid = pvrdma_read_slid;
	cqx->read_sl = pvrdma_read_sl;
	cqx->read_dlid_path_bits = pvrdma_read_dlid_path_bits;
}
