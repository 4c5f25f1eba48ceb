// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Places the data of an arriving message, and consumes a receive WQE for it. */

#include "device.h"
#include "transfer.h"

bool transfer_suffers(const struct transfer *transfer, enum fault_kind fault)
{
	return transfer->qp->type != PVRDMA_QPT_GSI &&
	       fault_strikes(transfer->qp->object.dev, fault, transfer->wqe.hdr.opcode, NULL);
}

void transfer_copy(const struct transfer *transfer, const struct buffer *to, uint32_t offset,
		   const struct buffer *from)
{
	uint8_t first;

	if (!from->length || transfer_suffers(transfer, FAULT_DROP_DATA))
		return;
	first = *(uint8_t *)mr_at(from->spans[0].mr, from->spans[0].address);
	buffer_copy(to, offset, from);
	if (transfer_suffers(transfer, FAULT_CORRUPT_DATA))
		buffer_write(to, offset, &(uint8_t){ ~first }, 1);
}

/* Only what a message fills must be registered: perftest posts SGEs that overrun their region. */
static void trim(struct recv_wqe *wqe, uint32_t length)
{
	for (struct pvrdma_sge *sge = wqe->sges; sge < wqe->sges + wqe->hdr.num_sge; sge++) {
		sge->length = MIN(sge->length, length);
		length -= sge->length;
	}
}

static enum pvrdma_wc_status place(const struct transfer *transfer, const struct qp *receiver,
				   struct recv_wqe *wqe, const struct buffer *payload,
				   const void *header, uint32_t header_size)
{
	const struct pd *pd = receiver->srq ? receiver->srq->pd : receiver->pd;
	struct buffer buffer;

	trim(wqe, header_size + payload->length);
	if (!buffer_resolve(&buffer, pd, wqe->sges, wqe->hdr.num_sge, PVRDMA_ACCESS_LOCAL_WRITE))
		return PVRDMA_WC_LOC_PROT_ERR;
	if (buffer.length < header_size + payload->length)
		return PVRDMA_WC_LOC_LEN_ERR;
	buffer_write(&buffer, 0, header, header_size);
	transfer_copy(transfer, &buffer, header_size, payload);
	return PVRDMA_WC_SUCCESS;
}

bool receive_is_too_short(struct qp *receiver, uint64_t length)
{
	struct recv_wqe wqe;

	return wq_peek_recv(qp_receive_queue(receiver), &wqe) &&
	       sges_length(wqe.sges, wqe.hdr.num_sge) < length;
}

enum pvrdma_wc_status receive(struct transfer *transfer, struct qp *receiver,
			      struct pvrdma_cqe *cqe, const struct buffer *payload,
			      const void *header, uint32_t header_size)
{
	const struct pvrdma_sq_wqe_hdr *sent = &transfer->wqe.hdr;
	struct wq *wq = qp_receive_queue(receiver);
	struct recv_wqe wqe;

	if (!wq_peek_recv(wq, &wqe))
		cqe->status = PVRDMA_WC_LOC_QP_OP_ERR;
	else if (payload)
		cqe->status = place(transfer, receiver, &wqe, payload, header, header_size);
	wq_take(wq);
	if (receiver->srq)
		srq_check_limit(receiver->srq);

	cqe->wr_id = wqe.hdr.wr_id;
	cqe->qp = receiver->object.handle;
	cqe->byte_len = header_size + transfer->local.length;
	cqe->src_qp = transfer->qp->qpn;
	cqe->pkey_index = receiver->attr.pkey_index;
	cqe->port_num = PORT_NUMBER;
	if (sent->opcode == PVRDMA_WR_SEND_WITH_IMM ||
	    sent->opcode == PVRDMA_WR_RDMA_WRITE_WITH_IMM) {
		cqe->wc_flags |= PVRDMA_WC_WITH_IMM;
		cqe->imm_data = sent->ex.imm_data;
	}
	if (cqe->status) {
		note(receiver->object.dev, "an arrival on qp %u failed with status %u",
		     receiver->object.handle, cqe->status);
		transfer->casualty = receiver;
	}
	cq_complete(receiver->recv_cq, wq, cqe, sent->send_flags & PVRDMA_SEND_SOLICITED);
	return cqe->status;
}
