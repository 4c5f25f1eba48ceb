// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Turns a CQE into a work completion, and retires its WR: docs/abi/pvrdma-device.md, 16. */

#include "cookie.h"
#include "grh.h"
#include "table.h"

static const enum ibv_wc_status pvrdma_statuses[] = {
	[PVRDMA_WC_SUCCESS] = IBV_WC_SUCCESS,
	[PVRDMA_WC_LOC_LEN_ERR] = IBV_WC_LOC_LEN_ERR,
	[PVRDMA_WC_LOC_QP_OP_ERR] = IBV_WC_LOC_QP_OP_ERR,
	[PVRDMA_WC_LOC_EEC_OP_ERR] = IBV_WC_LOC_EEC_OP_ERR,
	[PVRDMA_WC_LOC_PROT_ERR] = IBV_WC_LOC_PROT_ERR,
	[PVRDMA_WC_WR_FLUSH_ERR] = IBV_WC_WR_FLUSH_ERR,
	[PVRDMA_WC_MW_BIND_ERR] = IBV_WC_MW_BIND_ERR,
	[PVRDMA_WC_BAD_RESP_ERR] = IBV_WC_BAD_RESP_ERR,
	[PVRDMA_WC_LOC_ACCESS_ERR] = IBV_WC_LOC_ACCESS_ERR,
	[PVRDMA_WC_REM_INV_REQ_ERR] = IBV_WC_REM_INV_REQ_ERR,
	[PVRDMA_WC_REM_ACCESS_ERR] = IBV_WC_REM_ACCESS_ERR,
	[PVRDMA_WC_REM_OP_ERR] = IBV_WC_REM_OP_ERR,
	[PVRDMA_WC_RETRY_EXC_ERR] = IBV_WC_RETRY_EXC_ERR,
	[PVRDMA_WC_RNR_RETRY_EXC_ERR] = IBV_WC_RNR_RETRY_EXC_ERR,
	[PVRDMA_WC_LOC_RDD_VIOL_ERR] = IBV_WC_LOC_RDD_VIOL_ERR,
	[PVRDMA_WC_REM_INV_RD_REQ_ERR] = IBV_WC_REM_INV_RD_REQ_ERR,
	[PVRDMA_WC_REM_ABORT_ERR] = IBV_WC_REM_ABORT_ERR,
	[PVRDMA_WC_INV_EECN_ERR] = IBV_WC_INV_EECN_ERR,
	[PVRDMA_WC_INV_EEC_STATE_ERR] = IBV_WC_INV_EEC_STATE_ERR,
	[PVRDMA_WC_FATAL_ERR] = IBV_WC_FATAL_ERR,
	[PVRDMA_WC_RESP_TIMEOUT_ERR] = IBV_WC_RESP_TIMEOUT_ERR,
	[PVRDMA_WC_GENERAL_ERR] = IBV_WC_GENERAL_ERR,
};

static enum ibv_wc_status pvrdma_status_decode(uint32_t status)
{
	return status < ARRAY_SIZE(pvrdma_statuses) ? pvrdma_statuses[status] : IBV_WC_GENERAL_ERR;
}

static unsigned int pvrdma_wc_flags_decode(uint32_t flags)
{
	return (flags & PVRDMA_WC_GRH ? IBV_WC_GRH : 0) |
	       (flags & PVRDMA_WC_WITH_IMM ? IBV_WC_WITH_IMM : 0) |
	       (flags & PVRDMA_WC_WITH_INVALIDATE ? IBV_WC_WITH_INV : 0) |
	       (flags & PVRDMA_WC_IP_CSUM_OK ? IBV_WC_IP_CSUM_OK : 0);
}

static bool pvrdma_cqe_complete_send(struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
				     struct ibv_wc *wc)
{
	struct pvrdma_send_record record;

	if (!pvrdma_sq_retire(&qp->sq, le64toh(cqe->wr_id), &record))
		return false;
	wc->wr_id = record.wr_id;
	wc->opcode = record.wc_opcode;
	if (wc->status == IBV_WC_SUCCESS)
		wc->byte_len = le32toh(cqe->byte_len);
	else
		pvrdma_qp_start_flush(qp);
	return true;
}

static bool pvrdma_cqe_complete_recv(struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
				     struct ibv_wc *wc)
{
	struct pvrdma_recv_record record;

	if (!pvrdma_rq_retire(qp->rq, le64toh(cqe->wr_id), &record))
		return false;
	wc->wr_id = record.wr_id;
	wc->opcode = IBV_WC_RECV;
	if (wc->status != IBV_WC_SUCCESS) {
		if (wc->status != IBV_WC_WR_FLUSH_ERR)
			pvrdma_qp_start_flush(qp);
		return true;
	}

	if (le32toh(cqe->opcode) == PVRDMA_WC_RECV_RDMA_WITH_IMM)
		wc->opcode = IBV_WC_RECV_RDMA_WITH_IMM;
	wc->byte_len = le32toh(cqe->byte_len);
	wc->wc_flags = pvrdma_wc_flags_decode(le32toh(cqe->wc_flags));
	if (wc->wc_flags & IBV_WC_WITH_INV)
		wc->invalidated_rkey = le32toh(cqe->invalidated_rkey);
	else
		wc->imm_data = cqe->imm_data;
	wc->src_qp = le32toh(cqe->src_qp);
	wc->pkey_index = le16toh(cqe->pkey_index);
	wc->slid = le16toh(cqe->slid);
	wc->dlid_path_bits = cqe->dlid_path_bits;
	if (qp->verbs.qp.qp_type == IBV_QPT_UD)
		wc->sl = pvrdma_packet_type(qp, cqe, &record.first_sge);
	return true;
}

/* Needs the CQ's lock. False if @cqe completes no outstanding WR of a queue that feeds @cq. */
bool pvrdma_cqe_complete(struct pvrdma_cq *cq, const struct pvrdma_cqe *cqe, struct ibv_wc *wc)
{
	struct ibv_cq *ibcq = &cq->verbs.cq;
	struct pvrdma_qp *qp;

	qp = pvrdma_qp_table_find(&to_context(ibcq->context)->qps, le64toh(cqe->qp));
	if (!qp)
		return false;

	*wc = (struct ibv_wc){
		.status = pvrdma_status_decode(le32toh(cqe->status)),
		.vendor_err = le32toh(cqe->vendor_err),
		.qp_num = qp->verbs.qp.qp_num,
	};
	if (pvrdma_cookie_is_recv(le64toh(cqe->wr_id)))
		return qp->verbs.qp.recv_cq == ibcq && pvrdma_cqe_complete_recv(qp, cqe, wc);
	return qp->verbs.qp.send_cq == ibcq && pvrdma_cqe_complete_send(qp, cqe, wc);
}
