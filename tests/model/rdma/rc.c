// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The reliable connection: finds the responder and does there what the WQE asks. */

#include "device.h"
#include "transfer.h"

#define ACK_TIMEOUT_UNIT_NS 4096ULL
#define RNR_RETRY_FOREVER 7

/* The codes run 10, 20, 30, 40, 60, 80, 120 us and so on, and 0 follows 31. */
static uint64_t rnr_delay_ns(uint8_t code)
{
	uint32_t step = code ?: 32;

	if (step == 1)
		return 10 * NS_PER_US;
	return ((step % 2 ? 30 : 20) * NS_PER_US) << (step / 2 - 1);
}

static enum pvrdma_wc_status not_ready(struct transfer *transfer, struct qp *responder)
{
	uint8_t retries = transfer->qp->attr.rnr_retry;

	transfer->empty_queue = qp_receive_queue(responder);
	transfer->patience_ns = retries == RNR_RETRY_FOREVER ?
					FOREVER :
					retries * rnr_delay_ns(responder->attr.min_rnr_timer);
	return PVRDMA_WC_RNR_RETRY_EXC_ERR;
}

static enum pvrdma_wc_status no_answer(struct transfer *transfer)
{
	const struct pvrdma_qp_attr *attr = &transfer->qp->attr;

	transfer->patience_ns = FOREVER;
	if (attr->timeout)
		transfer->patience_ns = (attr->retry_cnt + 1) * ACK_TIMEOUT_UNIT_NS
					<< attr->timeout;
	return PVRDMA_WC_RETRY_EXC_ERR;
}

/* No receive WQE is involved, so the responder hears of it by an event. */
static enum pvrdma_wc_status reject(struct transfer *transfer, struct qp *responder,
				    enum pvrdma_wc_status status)
{
	qp_raise(responder, status == PVRDMA_WC_REM_ACCESS_ERR ? PVRDMA_EVENT_QP_ACCESS_ERR :
								 PVRDMA_EVENT_QP_REQ_ERR);
	transfer->casualty = responder;
	return status;
}

static bool resolve_remote(struct buffer *remote, const struct transfer *transfer,
			   const struct qp *responder, uint32_t access)
{
	const struct pvrdma_sq_wqe_hdr *hdr = &transfer->wqe.hdr;
	struct pvrdma_sge sge = {
		.addr = hdr->wr.rdma.remote_addr,
		.length = transfer->local.length,
		.lkey = access == PVRDMA_ACCESS_REMOTE_ATOMIC ? hdr->wr.atomic.rkey :
								hdr->wr.rdma.rkey,
	};

	return (responder->attr.qp_access_flags & access) &&
	       buffer_resolve(remote, responder->pd, &sge, 1, access);
}

static enum pvrdma_wc_status do_send(struct transfer *transfer, struct qp *responder)
{
	const struct pvrdma_sq_wqe_hdr *hdr = &transfer->wqe.hdr;
	struct pvrdma_cqe cqe = { .opcode = PVRDMA_WC_RECV };

	if (!wq_pending(qp_receive_queue(responder)))
		return not_ready(transfer, responder);
	if (hdr->opcode == PVRDMA_WR_SEND_WITH_INV) {
		if (!mr_invalidate(responder->pd, hdr->ex.invalidate_rkey))
			return reject(transfer, responder, PVRDMA_WC_REM_ACCESS_ERR);
		cqe.wc_flags = PVRDMA_WC_WITH_INVALIDATE;
		cqe.invalidated_rkey = hdr->ex.invalidate_rkey;
	}

	switch (receive(transfer, responder, &cqe, &transfer->local, NULL, 0)) {
	case PVRDMA_WC_SUCCESS:
		return PVRDMA_WC_SUCCESS;
	case PVRDMA_WC_LOC_LEN_ERR:
		return PVRDMA_WC_REM_INV_REQ_ERR;
	default:
		return PVRDMA_WC_REM_OP_ERR;
	}
}

/* An error that belongs to a receive WQE is reported by its completion, and raises no event. */
static enum pvrdma_wc_status deny_write_with_immediate(struct transfer *transfer,
						       struct qp *responder)
{
	struct pvrdma_cqe cqe = { .status = PVRDMA_WC_LOC_ACCESS_ERR };

	if (responder->object.dev->settings.early_rkey_check ||
	    !wq_pending(qp_receive_queue(responder)))
		return reject(transfer, responder, PVRDMA_WC_REM_ACCESS_ERR);
	receive(transfer, responder, &cqe, NULL, NULL, 0);
	return PVRDMA_WC_REM_ACCESS_ERR;
}

static enum pvrdma_wc_status do_write(struct transfer *transfer, struct qp *responder)
{
	bool with_immediate = transfer->wqe.hdr.opcode == PVRDMA_WR_RDMA_WRITE_WITH_IMM;
	struct pvrdma_cqe cqe = { .opcode = PVRDMA_WC_RECV_RDMA_WITH_IMM };
	struct buffer remote;

	if (!resolve_remote(&remote, transfer, responder, PVRDMA_ACCESS_REMOTE_WRITE))
		return with_immediate ? deny_write_with_immediate(transfer, responder) :
					reject(transfer, responder, PVRDMA_WC_REM_ACCESS_ERR);
	if (with_immediate && !wq_pending(qp_receive_queue(responder)))
		return not_ready(transfer, responder);

	transfer_copy(transfer, &remote, 0, &transfer->local);
	if (with_immediate && receive(transfer, responder, &cqe, NULL, NULL, 0))
		return PVRDMA_WC_REM_OP_ERR;
	return PVRDMA_WC_SUCCESS;
}

static enum pvrdma_wc_status do_read(struct transfer *transfer, struct qp *responder)
{
	struct buffer remote;

	if (!resolve_remote(&remote, transfer, responder, PVRDMA_ACCESS_REMOTE_READ))
		return reject(transfer, responder, PVRDMA_WC_REM_ACCESS_ERR);
	if (transfer->bad_lkey)
		return PVRDMA_WC_LOC_PROT_ERR;
	transfer_copy(transfer, &transfer->local, 0, &remote);
	return PVRDMA_WC_SUCCESS;
}

static enum pvrdma_wc_status do_atomic(struct transfer *transfer, struct qp *responder)
{
	const typeof(transfer->wqe.hdr.wr.atomic) *operands = &transfer->wqe.hdr.wr.atomic;
	uint64_t *target, old = operands->compare_add;
	struct buffer remote;

	if (transfer->local.length != sizeof(old))
		return PVRDMA_WC_LOC_LEN_ERR;
	if (operands->remote_addr % sizeof(old))
		return reject(transfer, responder, PVRDMA_WC_REM_INV_REQ_ERR);
	if (!resolve_remote(&remote, transfer, responder, PVRDMA_ACCESS_REMOTE_ATOMIC))
		return reject(transfer, responder, PVRDMA_WC_REM_ACCESS_ERR);

	if (!transfer->bad_lkey && transfer_suffers(transfer, FAULT_DROP_DATA))
		return PVRDMA_WC_SUCCESS;
	target = mr_at(remote.spans[0].mr, operands->remote_addr);
	if (transfer->wqe.hdr.opcode == PVRDMA_WR_ATOMIC_FETCH_AND_ADD)
		old = __sync_fetch_and_add(target, operands->compare_add);
	else
		old = __sync_val_compare_and_swap(target, operands->compare_add, operands->swap);
	if (transfer->bad_lkey)
		return PVRDMA_WC_LOC_PROT_ERR;
	if (transfer_suffers(transfer, FAULT_CORRUPT_DATA))
		old = ~old;
	buffer_write(&transfer->local, 0, &old, sizeof(old));
	return PVRDMA_WC_SUCCESS;
}

/* A QP that is connected elsewhere would send its acknowledgements there. */
static struct qp *find_responder(const struct qp *qp)
{
	struct device *peer = port_route(qp->object.dev, &qp->attr.ah_attr.grh);
	struct qp *responder = peer ? qp_find_receiver(peer, qp->attr.dest_qp_num) : NULL;

	if (!responder || responder->type != PVRDMA_QPT_RC ||
	    responder->attr.dest_qp_num != qp->qpn ||
	    port_route(peer, &responder->attr.ah_attr.grh) != qp->object.dev)
		return NULL;
	return responder;
}

enum pvrdma_wc_status rc_transfer(struct transfer *transfer)
{
	struct qp *responder = find_responder(transfer->qp);

	transfer->qp->object.dev->counters.last_route = transfer->qp->attr.ah_attr.grh;
	if (!responder)
		return no_answer(transfer);
	if (responder->state == PVRDMA_QPS_RTR && !responder->established)
		qp_raise(responder, PVRDMA_EVENT_COMM_EST);
	responder->established = true;

	switch (transfer->wqe.hdr.opcode) {
	case PVRDMA_WR_RDMA_WRITE:
	case PVRDMA_WR_RDMA_WRITE_WITH_IMM:
		return do_write(transfer, responder);
	case PVRDMA_WR_RDMA_READ:
		return do_read(transfer, responder);
	case PVRDMA_WR_ATOMIC_CMP_AND_SWP:
	case PVRDMA_WR_ATOMIC_FETCH_AND_ADD:
		return do_atomic(transfer, responder);
	default:
		return do_send(transfer, responder);
	}
}
