/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A kernel QP's send or receive queue. Its requests are numbered in order, and those that the
 * device loses are flushed in software.
 */
#ifndef PVRDMA_RDMA_ULP_WQ_H
#define PVRDMA_RDMA_ULP_WQ_H

#include "rdma/ulp/work_ring.h"

struct pvrdma_cq;

/* What a completion must tell of a request, and the device is not trusted to remember. */
struct pvrdma_wr_record {
	u64 wr_id;
	u8 wc_opcode; /* enum ib_wc_opcode */
	bool signalled;
	bool is_retired;
};

/**
 * struct pvrdma_wq - a work queue
 * @qp: its QP
 * @cq: where its requests complete
 * @requests: the records, by number. There are two for each slot, so that a late completion
 *	does not keep the slots of the requests that have overtaken it.
 * @lock: for posting
 * @ring: what the device sees
 * @state: whether requests go to @ring, or are flushed
 * @posted: the next request's number
 * @flush_end: requests below this number are completed in software
 * @oldest: the lowest number in flight. The CQ's lock guards this and the rest.
 * @nretired: how many requests are no longer in flight
 * @flush_node: in the CQ's list, while there may be requests to complete in software
 */
struct pvrdma_wq {
	struct ib_qp *qp;
	struct pvrdma_cq *cq;
	struct pvrdma_wr_record *records;

	spinlock_t lock; /* guards this group */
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

/* Empties the ring, for a queue that is new on the device or in RESET. */
void pvrdma_wq_rewind(struct pvrdma_wq *wq, struct pvrdma_ring *shared);
/* Forgets the requests in flight, with no completions. */
void pvrdma_wq_discard(struct pvrdma_wq *wq);

void pvrdma_wq_attach(struct pvrdma_wq *wq, u32 doorbell);
void pvrdma_wq_pause(struct pvrdma_wq *wq);
void pvrdma_wq_detach(struct pvrdma_wq *wq);
void pvrdma_wq_close(struct pvrdma_wq *wq);

/*
 * Posting, under the queue's lock. For each request: check that there is room, stage a WQE for
 * number @wq->posted if the queue is online, and record it. Then finish once.
 */
bool pvrdma_wq_has_room(const struct pvrdma_wq *wq);
void pvrdma_wq_add_record(struct pvrdma_wq *wq, u64 wr_id, enum ib_wc_opcode opcode,
			  bool signalled);
void pvrdma_wq_commit(struct pvrdma_wq *wq);

enum pvrdma_retired {
	PVRDMA_RETIRED_NONE, /* no such request is in flight */
	PVRDMA_RETIRED_EARLIER, /* a signalled one that the device passed over in a flush (U10) */
	PVRDMA_RETIRED_KEPT, /* a failed GSI receive, which its owner is not told of */
	PVRDMA_RETIRED_NAMED,
};

/* Completing, under the CQ's lock. */
enum pvrdma_retired pvrdma_wq_retire(struct pvrdma_wq *wq, u32 number, bool is_flush,
				     struct pvrdma_wr_record *retired);
bool pvrdma_wq_has_flushed(const struct pvrdma_wq *wq);
bool pvrdma_wq_flush_one(struct pvrdma_wq *wq, struct pvrdma_wr_record *retired);

static inline u32 pvrdma_wq_nretired(const struct pvrdma_wq *wq)
{
	return READ_ONCE(wq->nretired);
}

static inline u32 pvrdma_wq_in_flight(const struct pvrdma_wq *wq)
{
	return READ_ONCE(wq->posted) - pvrdma_wq_nretired(wq);
}

#endif
