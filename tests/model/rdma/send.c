// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "send.h"
#include "transfer.h"

/* One doorbell must not keep the other guests waiting, nor outlast QEMU's time limit. */
#define BYTES_PER_TURN (64U << 20)
#define FIRST_PAUSE_NS NS_PER_MS
#define LONGEST_PAUSE_NS (128 * NS_PER_MS)

#define KNOWN_FLAGS (PVRDMA_SEND_FENCE | PVRDMA_SEND_SIGNALED | PVRDMA_SEND_SOLICITED)

#define ON_RC (1 << PVRDMA_QPT_RC)
#define ON_UD (1 << PVRDMA_QPT_UD)
#define ON_GSI (1 << PVRDMA_QPT_GSI)

const char *const opcode_names[] = {
	[PVRDMA_WR_RDMA_WRITE] = "write",
	[PVRDMA_WR_RDMA_WRITE_WITH_IMM] = "write_imm",
	[PVRDMA_WR_SEND] = "send",
	[PVRDMA_WR_SEND_WITH_IMM] = "send_imm",
	[PVRDMA_WR_RDMA_READ] = "read",
	[PVRDMA_WR_ATOMIC_CMP_AND_SWP] = "compare_swap",
	[PVRDMA_WR_ATOMIC_FETCH_AND_ADD] = "fetch_add",
	"lso",
	[PVRDMA_WR_SEND_WITH_INV] = "send_inv",
	"read_inv",
	[PVRDMA_WR_LOCAL_INV] = "local_inv",
	[PVRDMA_WR_FAST_REG_MR] = "fast_reg",
	NULL,
};

static const struct operation {
	uint8_t qp_types;
	uint8_t completion;
	uint8_t local_access;
	uint8_t atomic_ops; /* the capabilities that it needs */
	uint8_t bmme_flags;
} operations[] = {
	[PVRDMA_WR_RDMA_WRITE] = { ON_RC, PVRDMA_WC_RDMA_WRITE, 0, 0, 0 },
	[PVRDMA_WR_RDMA_WRITE_WITH_IMM] = { ON_RC, PVRDMA_WC_RDMA_WRITE, 0, 0, 0 },
	[PVRDMA_WR_SEND] = { ON_RC | ON_UD | ON_GSI, PVRDMA_WC_SEND, 0, 0, 0 },
	[PVRDMA_WR_SEND_WITH_IMM] = { ON_RC | ON_UD, PVRDMA_WC_SEND, 0, 0, 0 },
	[PVRDMA_WR_RDMA_READ] = { ON_RC, PVRDMA_WC_RDMA_READ, PVRDMA_ACCESS_LOCAL_WRITE, 0, 0 },
	[PVRDMA_WR_ATOMIC_CMP_AND_SWP] = { ON_RC, PVRDMA_WC_COMP_SWAP, PVRDMA_ACCESS_LOCAL_WRITE,
					   PVRDMA_ATOMIC_OP_COMP_SWAP, 0 },
	[PVRDMA_WR_ATOMIC_FETCH_AND_ADD] = { ON_RC, PVRDMA_WC_FETCH_ADD, PVRDMA_ACCESS_LOCAL_WRITE,
					     PVRDMA_ATOMIC_OP_FETCH_ADD, 0 },
	[PVRDMA_WR_SEND_WITH_INV] = { ON_RC, PVRDMA_WC_SEND, 0, 0, PVRDMA_BMME_FLAG_REMOTE_INV },
	[PVRDMA_WR_LOCAL_INV] = { ON_RC, PVRDMA_WC_LOCAL_INV, 0, 0, PVRDMA_BMME_FLAG_LOCAL_INV },
	[PVRDMA_WR_FAST_REG_MR] = { ON_RC, PVRDMA_WC_FAST_REG_MR, 0, 0,
				    PVRDMA_BMME_FLAG_FAST_REG_WR },
};

static bool is_supported(const struct qp *qp, uint32_t opcode)
{
	const struct pvrdma_device_caps *caps = &qp->object.dev->settings.caps;
	const struct operation *operation;

	if (opcode >= ARRAY_SIZE(operations))
		return false;
	operation = &operations[opcode];
	if (operation->bmme_flags && qp->pd->context != KERNEL_CONTEXT)
		return false;
	return (operation->qp_types & (1 << qp->type)) &&
	       !(operation->atomic_ops & ~caps->atomic_ops) &&
	       !(operation->bmme_flags & ~caps->bmme_flags);
}

/* Reads and atomics do not touch local memory until the response arrives. */
static bool checks_lkey_on_response(const struct qp *qp, uint32_t opcode)
{
	return operations[opcode].local_access == PVRDMA_ACCESS_LOCAL_WRITE &&
	       !qp->object.dev->settings.early_lkey_check;
}

static enum pvrdma_wc_status execute(struct transfer *transfer)
{
	const struct pvrdma_sq_wqe_hdr *hdr = &transfer->wqe.hdr;
	struct qp *qp = transfer->qp;

	if (!is_supported(qp, hdr->opcode)) {
		quibble_of(qp->object.dev, qp->pd->context, "opcode %u on qp %u", hdr->opcode,
			   qp->object.handle);
		return PVRDMA_WC_LOC_QP_OP_ERR;
	}
	if (hdr->send_flags & ~KNOWN_FLAGS)
		quibble_of(qp->object.dev, qp->pd->context, "send flags %#x (U1)", hdr->send_flags);

	if (hdr->opcode == PVRDMA_WR_FAST_REG_MR)
		return mr_fast_register(qp->pd, hdr) ? PVRDMA_WC_SUCCESS : PVRDMA_WC_MW_BIND_ERR;
	if (hdr->opcode == PVRDMA_WR_LOCAL_INV)
		return mr_invalidate(qp->pd, hdr->ex.invalidate_rkey) ? PVRDMA_WC_SUCCESS :
									PVRDMA_WC_MW_BIND_ERR;

	transfer->bad_lkey = !buffer_resolve(&transfer->local, qp->pd, transfer->wqe.sges,
					     hdr->num_sge, operations[hdr->opcode].local_access);
	if (transfer->bad_lkey && !checks_lkey_on_response(qp, hdr->opcode))
		return PVRDMA_WC_LOC_PROT_ERR;
	if (transfer->local.length > MAX_MESSAGE_BYTES)
		return PVRDMA_WC_LOC_LEN_ERR;
	return qp->type == PVRDMA_QPT_RC ? rc_transfer(transfer) : ud_transfer(transfer);
}

static void complete(const struct transfer *transfer, enum pvrdma_wc_status status)
{
	const struct pvrdma_sq_wqe_hdr *hdr = &transfer->wqe.hdr;
	struct qp *qp = transfer->qp;
	struct device *dev = qp->object.dev;
	struct pvrdma_cqe cqe = { .wr_id = hdr->wr_id, .qp = qp->object.handle, .status = status };

	dev->counters.messages++;
	if (status) {
		note(dev, "opcode %u on qp %u failed with status %u", hdr->opcode,
		     qp->object.handle, status);
	} else {
		dev->counters.bytes += transfer->local.length;
		cqe.opcode = operations[hdr->opcode].completion;
		cqe.byte_len = transfer->local.length;
	}

	wq_take(&qp->sq);
	if (status || qp->signal_all || (hdr->send_flags & PVRDMA_SEND_SIGNALED))
		cq_complete(qp->send_cq, &qp->sq, &cqe, false);
	if (status)
		qp_enter(qp, qp->type == PVRDMA_QPT_RC ? PVRDMA_QPS_ERR : PVRDMA_QPS_SQE);
	if (transfer->casualty)
		qp_enter(transfer->casualty, PVRDMA_QPS_ERR);
}

static void stop_waiting(struct qp *qp)
{
	timer_stop(&qp->stall.timer);
	if (qp->stall.starved_by)
		LIST_REMOVE(qp, stall.link);
	qp->stall.starved_by = NULL;
}

static void retry(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, stall.timer);

	stop_waiting(qp);
	send_run(qp);
}

/* Returns false once the transfer's patience has run out. */
static bool wait_to_retry(const struct transfer *transfer, enum pvrdma_wc_status verdict)
{
	struct qp *qp = transfer->qp;
	struct stall *stall = &qp->stall;
	uint64_t now = loop_now_ns();

	if (stall->verdict != verdict) {
		stall->verdict = verdict;
		stall->deadline_ns = now + MIN(transfer->patience_ns, FOREVER - now);
		stall->pause_ns = FIRST_PAUSE_NS;
	}
	if (now >= stall->deadline_ns)
		return false;

	timer_start(&stall->timer, MIN(stall->pause_ns, stall->deadline_ns - now), retry);
	stall->pause_ns = MIN(2 * stall->pause_ns, LONGEST_PAUSE_NS);
	stall->starved_by = transfer->empty_queue;
	if (stall->starved_by)
		LIST_INSERT_HEAD(&stall->starved_by->starved, qp, stall.link);
	return true;
}

/* Returns the number of bytes moved. */
static uint64_t attempt_next(struct qp *qp)
{
	enum pvrdma_wc_status status = PVRDMA_WC_LOC_QP_OP_ERR;
	struct transfer transfer; /* too large to clear for every WQE */

	transfer.qp = qp;
	transfer.local.length = 0;
	transfer.patience_ns = 0;
	transfer.empty_queue = NULL;
	transfer.casualty = NULL;
	if (wq_peek_send(&qp->sq, &transfer.wqe))
		status = execute(&transfer);
	if (transfer.patience_ns && wait_to_retry(&transfer, status))
		return 0;

	qp->stall.verdict = PVRDMA_WC_SUCCESS;
	complete(&transfer, status);
	return transfer.local.length;
}

void send_run(struct qp *qp)
{
	uint64_t moved = 0;

	if (!device_moves_data(qp->object.dev))
		return;
	while (qp->state == PVRDMA_QPS_RTS && wq_pending(&qp->sq) && !qp->stall.timer.running) {
		if (moved < BYTES_PER_TURN)
			moved += attempt_next(qp);
		else
			timer_start(&qp->stall.timer, 0, retry);
	}
}

void send_stop(struct qp *qp)
{
	stop_waiting(qp);
	qp->stall.verdict = PVRDMA_WC_SUCCESS;
}

/* Sooner than the RNR timer would, which spares the tests a wait and changes no outcome. */
void send_feed_starved(struct wq *wq)
{
	while (wq_pending(wq) && !LIST_EMPTY(&wq->starved))
		retry(&LIST_FIRST(&wq->starved)->stall.timer);
}

void send_forget_queue(struct wq *wq)
{
	struct qp *qp;

	while ((qp = LIST_FIRST(&wq->starved))) {
		LIST_REMOVE(qp, stall.link);
		qp->stall.starved_by = NULL;
	}
}
