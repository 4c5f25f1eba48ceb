/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The structure of a queue pair. */
#ifndef PVRDMA_QP_H
#define PVRDMA_QP_H

#include <sys/queue.h>

#include "buf.h"
#include "compat/compat.h"
#include "rq.h"
#include "sq.h"
#include "watch.h"

#define PVRDMA_NUM_OPCODES (IBV_WR_ATOMIC_FETCH_AND_ADD + 1)

/**
 * struct pvrdma_feeder - a QP's send queue or own receive queue, as an entry in its CQ's list
 * @entry: the queue's place in &pvrdma_flush.feeders
 * @qp: the QP
 */
struct pvrdma_feeder {
	TAILQ_ENTRY(pvrdma_feeder) entry;
	struct pvrdma_qp *qp;
};

/**
 * struct pvrdma_wqe - a send WR that is being built
 * @slot: the open slot of the send queue
 * @opcode: the description of the WR's opcode
 * @length: the bytes that the WR's SGEs cover
 * @inline_length: the bytes of inline data that have been appended
 * @is_datagram: the QP is a UD QP
 * @is_final: the WR cannot be rolled back once it is staged, as it could be under ibv_wr_start()
 *
 * The caller sets @is_datagram and @is_final before pvrdma_wqe_begin().
 */
struct pvrdma_wqe {
	struct pvrdma_sq_slot slot;
	const struct pvrdma_opcode *opcode;
	uint64_t length;
	uint32_t inline_length;
	bool is_datagram;
	bool is_final;
};

/**
 * struct pvrdma_qp - a queue pair
 * @verbs: libibverbs's part
 * @post_sends: the variant of ibv_post_send() for this QP: RC, UD or deep
 * @sq: the send queue
 * @wqe: the WR that the ibv_wr_*() calls are building; guarded by the lock of @sq
 * @wr_error: the first error since ibv_wr_start(); guarded by the lock of @sq
 * @opcodes: the description of each &enum ibv_wr_opcode; NULL for those that the QP refuses
 * @implied_send_flags: IBV_SEND_SIGNALED if the QP signals every WR, and otherwise 0
 * @state: the &enum ibv_qp_state that the application last set, or ERR once a query has found that
 * @qkey: the QP's own Q_Key, for datagrams that ask for it
 * @rq: the queue that the QP takes receives from: @own_rq, or that of its SRQ
 * @own_rq: the QP's own receive queue; all zero if it has an SRQ
 * @send_cq: the device CQ on which sends complete. If the application's CQ has grown, this is one
 *   of its parts, and may differ from the CQ in @verbs.
 * @recv_cq: the device CQ on which receives complete, which may also be such a part
 * @plain_send_cq: @send_cq if pvrdma_cq_take_plain() can handle send CQEs; NULL for a deep queue
 * @plain_recv_cq: @recv_cq if pvrdma_cq_take_plain() can handle receive CQEs; NULL for a UD QP or a
 *   deep queue
 * @late_sends: the send queue's late CQEs; guarded by the lock of @send_cq
 * @late_receives: the receive queue's late CQEs; guarded by the lock of @recv_cq
 * @handle: the device's handle for the QP
 * @pd_handle: the device's handle for the PD when the QP was created, for address vectors
 * @asked_send_depth: max_send_wr as the application asked for it, before it was rounded up
 * @asked_recv_depth: max_recv_wr as the application asked for it
 * @dying: a thread is destroying the QP, so the device may already have reused @handle
 * @speaks_roce_v1: the port uses RoCE v1; set only in a UD QP
 * @was_denied_inline: the application asked for inline data, but no buffer could be pinned
 * @send_lane: where @send_cq counts the outstanding sends
 * @recv_lane: where @recv_cq counts the outstanding receives
 * @sq_buf: the header page, which serves both queues, and the slots of the device's send ring
 * @rq_buf: the slots of the device's receive ring, unless the QP has an SRQ
 * @inline_buf: the buffer for inline data, if there is one
 * @inline_mr: the MR of @inline_buf, or NULL
 * @send_feeder: the send queue's entry in the list of @send_cq
 * @recv_feeder: the entry of @own_rq in the list of @recv_cq
 */
struct pvrdma_qp {
	struct verbs_qp verbs;
	int (*post_sends)(struct pvrdma_qp *qp, struct ibv_send_wr *wr,
			  struct ibv_send_wr **bad_wr);
	struct pvrdma_sq sq;
	struct pvrdma_wqe wqe;
	int wr_error;
	const struct pvrdma_opcode *opcodes[PVRDMA_NUM_OPCODES];
	unsigned int implied_send_flags;
	atomic_int state;
	atomic_uint qkey;

	struct pvrdma_rq *rq;
	struct pvrdma_rq own_rq;
	struct pvrdma_cq *send_cq;
	struct pvrdma_cq *recv_cq;
	struct pvrdma_cq *plain_send_cq;
	struct pvrdma_cq *plain_recv_cq;
	struct pvrdma_late_cqes late_sends;
	struct pvrdma_late_cqes late_receives;

	uint32_t handle;
	uint32_t pd_handle;
	uint32_t asked_send_depth;
	uint32_t asked_recv_depth;
	atomic_bool dying;
	bool speaks_roce_v1;
	bool was_denied_inline;
	struct pvrdma_lane *send_lane;
	struct pvrdma_lane *recv_lane;
	struct pvrdma_buf sq_buf;
	struct pvrdma_buf rq_buf;
	struct pvrdma_buf inline_buf;
	struct ibv_mr *inline_mr;
	struct pvrdma_feeder send_feeder;
	struct pvrdma_feeder recv_feeder;
};

#endif
