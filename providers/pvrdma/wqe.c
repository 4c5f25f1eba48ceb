// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Checks and encodes send WRs: docs/abi/pvrdma-device.md, 15. */

#include "sge.h"
#include "wqe.h"

#define PVRDMA_SEND_FLAGS \
	(IBV_SEND_FENCE | IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | IBV_SEND_INLINE)
#define PVRDMA_MAX_QPN 0xffffff

static const struct pvrdma_opcode pvrdma_opcodes[PVRDMA_NUM_OPCODES] = {
	[IBV_WR_RDMA_WRITE] = { PVRDMA_WR_RDMA_WRITE, IBV_WC_RDMA_WRITE, PVRDMA_OPERANDS_RDMA,
				.is_outbound = true },
	[IBV_WR_RDMA_WRITE_WITH_IMM] = { PVRDMA_WR_RDMA_WRITE_WITH_IMM, IBV_WC_RDMA_WRITE,
					 PVRDMA_OPERANDS_RDMA, .is_outbound = true,
					 .has_imm = true },
	[IBV_WR_SEND] = { PVRDMA_WR_SEND, IBV_WC_SEND, .is_outbound = true },
	[IBV_WR_SEND_WITH_IMM] = { PVRDMA_WR_SEND_WITH_IMM, IBV_WC_SEND, .is_outbound = true,
				   .has_imm = true },
	[IBV_WR_RDMA_READ] = { PVRDMA_WR_RDMA_READ, IBV_WC_RDMA_READ,
			       .operands = PVRDMA_OPERANDS_RDMA },
	[IBV_WR_ATOMIC_CMP_AND_SWP] = { PVRDMA_WR_ATOMIC_CMP_AND_SWP, IBV_WC_COMP_SWAP,
					.operands = PVRDMA_OPERANDS_ATOMIC },
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = { PVRDMA_WR_ATOMIC_FETCH_AND_ADD, IBV_WC_FETCH_ADD,
					  .operands = PVRDMA_OPERANDS_ATOMIC },
};

/* A bit for each ibv_wr_opcode that a QP of this type takes. */
uint32_t pvrdma_wqe_opcodes(const struct pvrdma_context *context, enum ibv_qp_type type)
{
	bool has_atomics = context->limits.atomic_cap != IBV_ATOMIC_NONE;
	uint32_t opcodes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(pvrdma_opcodes); i++) {
		enum pvrdma_operands operands = pvrdma_opcodes[i].operands;

		if (type == IBV_QPT_UD ? operands == PVRDMA_OPERANDS_NONE :
					 operands != PVRDMA_OPERANDS_ATOMIC || has_atomics)
			opcodes |= 1U << i;
	}
	return opcodes;
}

void pvrdma_qp_set_opcodes(struct pvrdma_qp *qp)
{
	struct ibv_qp *ibqp = &qp->verbs.qp;
	uint32_t opcodes = pvrdma_wqe_opcodes(to_context(ibqp->context), ibqp->qp_type);

	for (size_t i = 0; i < ARRAY_SIZE(pvrdma_opcodes); i++)
		qp->opcodes[i] = opcodes & 1U << i ? &pvrdma_opcodes[i] : NULL;
}

static bool pvrdma_qp_takes_sends(struct pvrdma_qp *qp)
{
	int state = atomic_load_explicit(&qp->state, memory_order_relaxed);

	/* A lost QP is in the error state, even if the application has not queried it. */
	if (unlikely(state < IBV_QPS_RTS))
		return state != IBV_QPS_RESET && pvrdma_queue_is_lost(qp->sq.attr.header);
	return true;
}

static uint32_t pvrdma_send_flags_encode(unsigned int flags)
{
	return (flags & IBV_SEND_FENCE ? PVRDMA_SEND_FENCE : 0) |
	       (flags & IBV_SEND_SIGNALED ? PVRDMA_SEND_SIGNALED : 0) |
	       (flags & IBV_SEND_SOLICITED ? PVRDMA_SEND_SOLICITED : 0);
}

int pvrdma_wqe_begin(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, uint64_t wr_id,
		     enum ibv_wr_opcode opcode, unsigned int flags)
{
	int err;

	if (unlikely(!pvrdma_qp_takes_sends(qp) || opcode >= PVRDMA_NUM_OPCODES ||
		     !qp->opcodes[opcode] || !check_comp_mask(flags, PVRDMA_SEND_FLAGS)))
		return EINVAL;

	wqe->opcode = qp->opcodes[opcode];
	wqe->length = 0;
	wqe->inline_length = 0;
	err = pvrdma_sq_open(&qp->sq, wr_id, wqe->opcode->wc_opcode,
			     (flags | qp->implied_send_flags) & IBV_SEND_SIGNALED, &wqe->slot);
	if (unlikely(err))
		return err;
	wqe->slot.hdr->opcode = htole32(wqe->opcode->wr_opcode);
	wqe->slot.hdr->send_flags = htole32(pvrdma_send_flags_encode(flags));
	return 0;
}

static bool pvrdma_qp_may_use_ah(struct pvrdma_qp *qp, struct ibv_ah *ah)
{
	struct ibv_qp *ibqp = &qp->verbs.qp;

	return ah && ah->context == ibqp->context &&
	       pvrdma_protection_domain(ah->pd) == pvrdma_protection_domain(ibqp->pd);
}

int pvrdma_wqe_set_ud(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, struct ibv_ah *ah, uint32_t qpn,
		      uint32_t qkey)
{
	struct pvrdma_sq_wqe_hdr *hdr = wqe->slot.hdr;

	if (unlikely(!wqe->is_datagram || !pvrdma_qp_may_use_ah(qp, ah) || qpn > PVRDMA_MAX_QPN))
		return EINVAL;
	/*
	 * In verbs, the top bit selects the QP's own Q_Key. Whether the device follows that rule is
	 * unknown (U30), so the provider applies it.
	 */
	if (qkey & PVRDMA_QKEY_USE_OWN)
		qkey = atomic_load_explicit(&qp->qkey, memory_order_relaxed);
	hdr->wr.ud.remote_qpn = htole32(qpn);
	hdr->wr.ud.remote_qkey = htole32(qkey);
	hdr->wr.ud.av = to_ah(ah)->av;
	hdr->wr.ud.av.port_pd |= htole32(qp->pd_handle);
	return 0;
}

static struct pvrdma_sge *pvrdma_wqe_sges(const struct pvrdma_wqe *wqe)
{
	return (struct pvrdma_sge *)(wqe->slot.hdr + 1);
}

int pvrdma_wqe_set_sges(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, const struct ibv_sge *sges,
			size_t nsges)
{
	if (unlikely(nsges > qp->sq.attr.max_sge))
		return EINVAL;
	wqe->slot.hdr->num_sge = htole32(nsges);
	wqe->length = pvrdma_sges_encode(pvrdma_wqe_sges(wqe), sges, nsges);
	return 0;
}

int pvrdma_wqe_append_inline(struct pvrdma_qp *qp, struct pvrdma_wqe *wqe, const void *data,
			     size_t length)
{
	struct ibv_sge sge = { .lkey = qp->sq.attr.inline_lkey };
	void *slot;

	if (unlikely(!wqe->opcode->is_outbound ||
		     length > qp->sq.attr.max_inline - wqe->inline_length))
		return EINVAL;
	if (!length)
		return 0;

	slot = pvrdma_sq_inline_slot(&qp->sq);
	memcpy(slot + wqe->inline_length, data, length);
	wqe->inline_length += length;
	sge.addr = (uintptr_t)slot;
	sge.length = wqe->inline_length;
	return pvrdma_wqe_set_sges(qp, wqe, &sge, 1);
}

static bool pvrdma_wqe_has_one_word(const struct pvrdma_wqe *wqe)
{
	return le32toh(wqe->slot.hdr->num_sge) == 1 && wqe->length == sizeof(uint64_t);
}

/* Checks an atomic's SGE, or counts an RDMA read. */
static int pvrdma_wqe_end_inbound(struct pvrdma_qp *qp, const struct pvrdma_wqe *wqe)
{
	if (wqe->opcode->operands == PVRDMA_OPERANDS_ATOMIC)
		return pvrdma_wqe_has_one_word(wqe) ? 0 : EINVAL;

	pvrdma_sq_stage_read(&qp->sq, wqe->length);
	if (wqe->is_final)
		pvrdma_sq_count_reads(&qp->sq);
	return 0;
}

int pvrdma_wqe_end(struct pvrdma_qp *qp, const struct pvrdma_wqe *wqe)
{
	if (wqe->is_datagram) {
		/* Every address vector has a port, so zero means that no address was set. */
		if (unlikely(!le32toh(wqe->slot.hdr->wr.ud.av.port_pd)))
			return EINVAL;
	} else if (unlikely(!wqe->opcode->is_outbound) && pvrdma_wqe_end_inbound(qp, wqe)) {
		return EINVAL;
	}
	pvrdma_sq_stage(&qp->sq, &wqe->slot, wqe->length);
	return 0;
}
