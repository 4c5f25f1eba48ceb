/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A work queue: the send queue or receive queue of a kernel QP. wq.c explains how it works. */
#ifndef PVRDMA_RDMA_ULP_WQ_H
#define PVRDMA_RDMA_ULP_WQ_H

#include "rdma/ulp/work_ring.h"

struct pvrdma_cq;

/**
 * struct pvrdma_wr_record - what a completion needs to know of a WR, kept out of the device's reach
 * @wr_id: the kernel ULP's ID for the WR
 * @wc_opcode: the &enum ib_wc_opcode of the WR's completion
 * @signalled: whether the WR gives a completion when it succeeds; always true for a receive
 * @is_retired: the WR is no longer outstanding. The record can be reused once &pvrdma_wq.oldest has
 *	passed it. Written under the CQ's lock.
 */
struct pvrdma_wr_record {
	u64 wr_id;
	u8 wc_opcode;
	bool signalled;
	bool is_retired;
};

/**
 * struct pvrdma_wq - a work queue
 * @qp: the QP that the queue belongs to
 * @cq: the CQ on which its WRs complete
 * @records: the WRs' records, indexed by the low bits of their numbers. There are two records for
 *	each slot of @ring. A WR whose CQE is delayed stops @oldest from advancing, and the spare
 *	records let posts reuse the slots of later WRs that have already completed.
 * @lock: serialises posting, and guards @ring, @state, @posted and @flush_end
 * @ring: the WQEs that the device sees
 * @state: whether new WRs go to @ring, are flushed in software, or are only recorded
 * @posted: the number that the next WR will get
 * @flush_end: the outstanding WRs with numbers below this one are to be flushed in software
 * @oldest: the number of the oldest outstanding WR, or @posted if there is none
 * @nretired: how many WRs have been retired. @posted - @nretired WRs are outstanding.
 * @flush_node: links the queue into &pvrdma_ulp_cq.flushing while it may have WRs to flush
 *
 * The CQ's lock guards @oldest, @nretired and @flush_node. Neither posting nor polling takes the
 * other's lock: a poll reads @state, @posted and @flush_end without @lock, and a post reads @oldest
 * and @nretired without the CQ's lock. The numbers and counts wrap at 2^32.
 */
struct pvrdma_wq {
	struct ib_qp *qp;
	struct pvrdma_cq *cq;
	struct pvrdma_wr_record *records;

	spinlock_t lock; /* guards ring, state, posted and flush_end */
	struct pvrdma_work_ring ring;
	enum pvrdma_queue_state state;
	u32 posted;
	u32 flush_end;

	u32 oldest;
	u32 nretired;
	struct list_head flush_node;
};

int pvrdma_wq_alloc(struct pvrdma_wq *wq, const struct pvrdma_work_ring *ring, struct ib_qp *qp,
		    struct pvrdma_cq *cq);
void pvrdma_wq_free(struct pvrdma_wq *wq);

/* Empties the ring, for a QP that is about to be created on the device or has entered RESET. */
void pvrdma_wq_rewind(struct pvrdma_wq *wq, struct pvrdma_ring *shared);
/* Forgets the outstanding WRs, with no completions. */
void pvrdma_wq_discard(struct pvrdma_wq *wq);

/*
 * These four functions move the queue to ONLINE, PAUSED, OFFLINE and CLOSED respectively. A closed
 * queue stays closed. Each takes the queue's lock.
 */
void pvrdma_wq_attach(struct pvrdma_wq *wq, u32 doorbell);
void pvrdma_wq_pause(struct pvrdma_wq *wq);
void pvrdma_wq_detach(struct pvrdma_wq *wq);
void pvrdma_wq_close(struct pvrdma_wq *wq);

/*
 * A post calls these three functions under the queue's lock. For each WR, it checks
 * pvrdma_wq_has_room(), stages a WQE with the number @wq->posted if the queue is online, and calls
 * pvrdma_wq_add_record(). After the last WR, it calls pvrdma_wq_commit() once. That publishes the
 * WQEs of an online queue, or starts the software flush of an offline one.
 */
bool pvrdma_wq_has_room(const struct pvrdma_wq *wq);
void pvrdma_wq_add_record(struct pvrdma_wq *wq, u64 wr_id, enum ib_wc_opcode opcode,
			  bool signalled);
void pvrdma_wq_commit(struct pvrdma_wq *wq);

/**
 * enum pvrdma_retired - which WR a CQE has retired
 * @PVRDMA_RETIRED_NONE: none, because the CQE names no outstanding WR. The CQE is dropped.
 * @PVRDMA_RETIRED_EARLIER: a signalled WR that is older than the one named, and that the device
 *	skipped when it flushed the queue (U10). That WR completes as flushed, and the CQE stays in
 *	the ring to be read again.
 * @PVRDMA_RETIRED_KEPT: none, because the CQE is for a failed GSI receive. The CQE is dropped, and
 *	the pool keeps the receive to post it again.
 * @PVRDMA_RETIRED_NAMED: the WR that the CQE names
 */
enum pvrdma_retired {
	PVRDMA_RETIRED_NONE,
	PVRDMA_RETIRED_EARLIER,
	PVRDMA_RETIRED_KEPT,
	PVRDMA_RETIRED_NAMED,
};

/**
 * pvrdma_wq_retire() - retire the WRs that a CQE accounts for
 * @wq: the work queue
 * @number: the WR number from the CQE's cookie, which this function checks
 * @is_flush: whether the CQE's status is WR_FLUSH_ERR
 * @retired: receives a copy of the record of the WR to report, unless none was retired
 *
 * A CQE retires the WR that it names, and the unsignalled WRs before that one. An earlier signalled
 * WR normally stays outstanding, because its own CQE may still come.
 *
 * A flush is different. It is not known whether the device flushes every WR (U10), and a kernel ULP
 * stops waiting when the last WR of its drain has been flushed. So before a flushed WR is retired,
 * each earlier signalled WR is retired too, one for each call.
 *
 * Context: The caller holds the CQ's lock.
 * Return: %PVRDMA_RETIRED_NAMED, %PVRDMA_RETIRED_EARLIER or %PVRDMA_RETIRED_NONE.
 */
enum pvrdma_retired pvrdma_wq_retire(struct pvrdma_wq *wq, u32 number, bool is_flush,
				     struct pvrdma_wr_record *retired);

/* Returns whether any WR is waiting to be flushed in software. Needs the CQ's lock. */
bool pvrdma_wq_has_flushed(const struct pvrdma_wq *wq);
/*
 * Retires the next signalled WR that is to be flushed in software, and copies its record to
 * @retired. Returns false if there is none. Needs the CQ's lock.
 *
 * Unsignalled WRs are retired with no completion. Any of them may have succeeded long ago, so their
 * owner cannot be expecting one.
 */
bool pvrdma_wq_flush_one(struct pvrdma_wq *wq, struct pvrdma_wr_record *retired);

static inline u32 pvrdma_wq_nretired(const struct pvrdma_wq *wq)
{
	return READ_ONCE(wq->nretired);
}

/* Returns the number of outstanding WRs. Needs no lock. */
static inline u32 pvrdma_wq_in_flight(const struct pvrdma_wq *wq)
{
	return READ_ONCE(wq->posted) - pvrdma_wq_nretired(wq);
}

#endif
