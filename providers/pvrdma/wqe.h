/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Builds one send WQE, for both ibv_post_send() and the ibv_wr_*() calls.
 *
 * The caller holds the send queue's lock. It calls pvrdma_wqe_begin(), sets the operands and the
 * data, and calls pvrdma_wqe_end(), which stages the WQE. A WQE that is never ended needs no
 * undoing.
 */
#ifndef PVRDMA_WQE_H
#define PVRDMA_WQE_H

#include "provider.h"

enum pvrdma_operands {
	PVRDMA_OPERANDS_NONE,
	PVRDMA_OPERANDS_RDMA,
	PVRDMA_OPERANDS_ATOMIC,
};

/**
 * struct pvrdma_opcode - how to post and complete one &enum ibv_wr_opcode
 * @wr_opcode: the device's opcode, for the WQE
 * @wc_opcode: the opcode for the work completion
 * @operands: which remote operands the WQE has
 * @has_imm: the WQE has immediate data
 * @is_outbound: the device reads the WR's SGEs and does not write them, so the data can be inline
 */
struct pvrdma_opcode {
	enum pvrdma_wr_opcode wr_opcode;
	enum ibv_wc_opcode wc_opcode;
	enum pvrdma_operands operands;
	bool has_imm;
	bool is_outbound;
};

uint32_t pvrdma_wqe_opcodes(const struct pvrdma_context *context, enum ibv_qp_type type);
void pvrdma_qp_set_opcodes(struct pvrdma_qp *qp);

int pvrdma_wqe_begin(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, uint64_t wr_id,
		     enum ibv_wr_opcode opcode, unsigned int flags);
int pvrdma_wqe_set_ud(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, struct ibv_ah *ah, uint32_t qpn,
		      uint32_t qkey);
int pvrdma_wqe_set_sges(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, const struct ibv_sge *sges,
			size_t nsges);
int pvrdma_wqe_append_inline(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, const void *data,
			     size_t length);
int pvrdma_wqe_end(struct pvrdma_qp *qp, const struct pvrdma_wqe *wqe);

static inline void pvrdma_wqe_set_imm(struct pvrdma_wqe *wqe, __be32 imm_data)
{
	wqe->slot.hdr->ex.imm_data = imm_data;
}

static inline void pvrdma_wqe_set_rdma(struct pvrdma_wqe *wqe, uint32_t rkey, uint64_t addr)
{
	wqe->slot.hdr->wr.rdma.remote_addr = htole64(addr);
	wqe->slot.hdr->wr.rdma.rkey = htole32(rkey);
}

static inline void pvrdma_wqe_set_atomic(struct pvrdma_wqe *wqe, uint32_t rkey, uint64_t addr,
					 uint64_t compare_add, uint64_t swap)
{
	wqe->slot.hdr->wr.atomic.remote_addr = htole64(addr);
	wqe->slot.hdr->wr.atomic.compare_add = htole64(compare_add);
	wqe->slot.hdr->wr.atomic.swap = htole64(swap);
	wqe->slot.hdr->wr.atomic.rkey = htole32(rkey);
}

#endif
