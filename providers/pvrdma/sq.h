/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A send queue: its slots, what it remembers of each WR, and the room for inline data. */
#ifndef PVRDMA_SQ_H
#define PVRDMA_SQ_H

#include "doorbell.h"
#include "index.h"
#include "lock.h"
#include "lost.h"
#include "outstanding.h"

struct pvrdma_send_record {
	uint64_t wr_id;
	uint32_t wc_opcode;
	uint32_t nsignalled; /* of the queue's WRs so far, this one included */
};

struct pvrdma_sq_attr {
	struct pvrdma_queue_header *header;
	void *slots;
	uint32_t nslots;
	uint32_t max_sge;
	void *inline_slots;
	uint32_t max_inline;
	uint32_t inline_lkey;
	struct pvrdma_outstanding *outstanding; /* its CQ's */
	struct pvrdma_waker *waker; /* likewise */
	bool single_threaded;
};

struct pvrdma_sq {
	struct pvrdma_lock lock; /* guards all that posting changes */
	struct pvrdma_producer ring;
	uint64_t staged_bytes; /* since the last commit */

	/* Sequence numbers. Posting and polling share no lock, only these. */
	uint32_t staged;
	atomic_uint posted;
	atomic_uint retired; /* written under the CQ's lock */

	/* How many of the WRs before each of those were signalled. */
	uint32_t staged_signalled;
	uint32_t posted_signalled;
	uint32_t retired_signalled;

	struct pvrdma_send_record *records;
	uint32_t stride;
	struct pvrdma_sq_attr attr;
	struct pvrdma_doorbell doorbell;
};

int pvrdma_sq_init(struct pvrdma_sq *sq, const struct pvrdma_sq_attr *attr);
void pvrdma_sq_fini(struct pvrdma_sq *sq);
void pvrdma_sq_reset(struct pvrdma_sq *sq);
bool pvrdma_sq_retire(struct pvrdma_sq *sq, uint64_t cookie, struct pvrdma_send_record *record);
bool pvrdma_sq_retire_oldest(struct pvrdma_sq *sq, struct pvrdma_send_record *record);
bool pvrdma_sq_has_wrs(struct pvrdma_sq *sq);

/* These need the queue's lock. */
int pvrdma_sq_open(struct pvrdma_sq *sq, uint64_t wr_id, uint32_t wc_opcode, bool signalled,
		   struct pvrdma_sq_wqe_hdr **wqe);
void *pvrdma_sq_inline_slot(const struct pvrdma_sq *sq);
void pvrdma_sq_stage(struct pvrdma_sq *sq, uint64_t nbytes);
void pvrdma_sq_rollback(struct pvrdma_sq *sq);
void pvrdma_sq_commit(struct pvrdma_sq *sq, bool at_once);

#endif
