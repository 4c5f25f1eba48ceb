/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A send queue: its slots, what it remembers of each WR, and the room for inline data. */
#ifndef PVRDMA_SQ_H
#define PVRDMA_SQ_H

#include "backlog.h"
#include "doorbell.h"
#include "index.h"
#include "lock.h"
#include "lost.h"
#include "outstanding.h"

struct pvrdma_send_record {
	uint64_t wr_id;
	uint64_t tally; /* of the queue's WRs so far, this one included */
	uint32_t wc_opcode;
};

/* A slot that is being filled. */
struct pvrdma_sq_slot {
	struct pvrdma_sq_wqe_hdr *hdr;
	uint64_t tally; /* as in its record */
};

struct pvrdma_sq_attr {
	struct pvrdma_queue_header *header;
	void *slots; /* of the ring that is posted to: the device's, or a deep queue's backlog */
	uint32_t nslots;
	uint32_t max_sge;
	void *inline_slots;
	uint32_t max_inline;
	uint32_t inline_lkey;
	struct pvrdma_lane *lane; /* its CQ's */
	struct pvrdma_soft_arm *soft_arm; /* likewise */
	bool single_threaded;
};

struct pvrdma_sq {
	struct pvrdma_lock lock; /* guards all that posting changes */
	struct pvrdma_producer ring;
	uint64_t staged_bytes; /* since the last commit */
	uint64_t staged_read_bytes; /* since they were last counted */
	uint32_t nstaged_reads; /* likewise */

	/*
	 * Running tallies, whose low halves are sequence numbers. Posting and polling share no
	 * lock, only these.
	 */
	uint64_t staged;
	atomic_ullong posted;
	atomic_ullong retired; /* written under the CQ's lock */

	struct pvrdma_send_record *records;
	uint32_t stride;
	struct pvrdma_sq_attr attr;
	struct pvrdma_doorbell doorbell;
	struct pvrdma_backlog *backlog; /* NULL unless the queue is deeper than the device's ring */
};

int pvrdma_sq_init(struct pvrdma_sq *sq, const struct pvrdma_sq_attr *attr,
		   struct pvrdma_backlog *backlog);
void pvrdma_sq_fini(struct pvrdma_sq *sq);
void pvrdma_sq_reset(struct pvrdma_sq *sq);
bool pvrdma_sq_has_wrs(struct pvrdma_sq *sq);

/* These need the CQ's lock. */
const struct pvrdma_send_record *pvrdma_sq_find(struct pvrdma_sq *sq, uint64_t cookie);
const struct pvrdma_send_record *pvrdma_sq_find_oldest(struct pvrdma_sq *sq);
void pvrdma_sq_retire(struct pvrdma_sq *sq, const struct pvrdma_send_record *record);

/* These need the queue's lock. */
int pvrdma_sq_open(struct pvrdma_sq *sq, uint64_t wr_id, uint32_t wc_opcode, bool signalled,
		   struct pvrdma_sq_slot *slot);
void *pvrdma_sq_inline_slot(const struct pvrdma_sq *sq);
void pvrdma_sq_stage(struct pvrdma_sq *sq, const struct pvrdma_sq_slot *slot, uint64_t nbytes);
void pvrdma_sq_stage_read(struct pvrdma_sq *sq, uint64_t nbytes);
void pvrdma_sq_count_reads(struct pvrdma_sq *sq);
void pvrdma_sq_rollback(struct pvrdma_sq *sq);
void pvrdma_sq_commit(struct pvrdma_sq *sq, bool at_once);
bool pvrdma_sq_commit_deep(struct pvrdma_sq *sq, bool at_once);

static inline bool pvrdma_sq_is_deep(const struct pvrdma_sq *sq)
{
	return sq->backlog;
}

/* The size of the device's ring. */
static inline uint32_t pvrdma_sq_device_nslots(const struct pvrdma_sq *sq)
{
	return pvrdma_sq_is_deep(sq) ? sq->backlog->attr.nslots : sq->attr.nslots;
}

#endif
