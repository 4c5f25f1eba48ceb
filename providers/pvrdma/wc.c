// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Decodes CQEs: docs/abi/pvrdma-device.md, 16. */

#include "wc.h"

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

#define PVRDMA_WC_FLAGS(flags)                                         \
	((PVRDMA_WC_GRH & (flags) ? IBV_WC_GRH : 0) |                  \
	 (PVRDMA_WC_WITH_IMM & (flags) ? IBV_WC_WITH_IMM : 0) |        \
	 (PVRDMA_WC_WITH_INVALIDATE & (flags) ? IBV_WC_WITH_INV : 0) | \
	 (PVRDMA_WC_IP_CSUM_OK & (flags) ? IBV_WC_IP_CSUM_OK : 0))

/* The flags of a work completion, indexed by the low four bits of the CQE's flags. */
static const uint8_t pvrdma_wc_flags[] = {
	PVRDMA_WC_FLAGS(0),  PVRDMA_WC_FLAGS(1),  PVRDMA_WC_FLAGS(2),  PVRDMA_WC_FLAGS(3),
	PVRDMA_WC_FLAGS(4),  PVRDMA_WC_FLAGS(5),  PVRDMA_WC_FLAGS(6),  PVRDMA_WC_FLAGS(7),
	PVRDMA_WC_FLAGS(8),  PVRDMA_WC_FLAGS(9),  PVRDMA_WC_FLAGS(10), PVRDMA_WC_FLAGS(11),
	PVRDMA_WC_FLAGS(12), PVRDMA_WC_FLAGS(13), PVRDMA_WC_FLAGS(14), PVRDMA_WC_FLAGS(15),
};

void pvrdma_cqe_decode_send(const struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
			    struct ibv_wc *restrict wc)
{
	*wc = (struct ibv_wc){
		.status = IBV_WC_SUCCESS,
		.vendor_err = le32toh(cqe->vendor_err),
		.byte_len = le32toh(cqe->byte_len),
		.qp_num = qp->verbs.qp.qp_num,
	};
}

void pvrdma_cqe_decode_recv(const struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
			    struct ibv_wc *restrict wc)
{
	wc->status = IBV_WC_SUCCESS;
	wc->opcode = IBV_WC_RECV;
	if (le32toh(cqe->opcode) == PVRDMA_WC_RECV_RDMA_WITH_IMM)
		wc->opcode = IBV_WC_RECV_RDMA_WITH_IMM;
	wc->vendor_err = le32toh(cqe->vendor_err);
	wc->byte_len = le32toh(cqe->byte_len);
	wc->qp_num = qp->verbs.qp.qp_num;
	wc->src_qp = le32toh(cqe->src_qp);
	wc->wc_flags = pvrdma_wc_flags[le32toh(cqe->wc_flags) % ARRAY_SIZE(pvrdma_wc_flags)];
	if (wc->wc_flags & IBV_WC_WITH_INV)
		wc->invalidated_rkey = le32toh(cqe->invalidated_rkey);
	else
		wc->imm_data = cqe->imm_data;
	wc->pkey_index = le16toh(cqe->pkey_index);
	wc->slid = le16toh(cqe->slid);
	wc->sl = 0;
	wc->dlid_path_bits = cqe->dlid_path_bits;
}

void pvrdma_cqe_decode_error(const struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
			     struct ibv_wc *wc)
{
	*wc = (struct ibv_wc){
		.status = pvrdma_status_decode(le32toh(cqe->status)),
		.opcode = IBV_WC_RECV, /* unless a send's record says otherwise */
		.vendor_err = le32toh(cqe->vendor_err),
		.qp_num = qp->verbs.qp.qp_num,
	};
}
