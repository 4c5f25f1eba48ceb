/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A send queue: its slots, its record of each WR, and its buffer for inline data.
 *
 * A post opens a slot, fills it, and stages it, once for each WR. It then commits all of those WRs
 * or rolls them back. Each WR has a 32-bit sequence number, which is its cookie and also selects
 * its slot and its record. A poll finds the record by the CQE's cookie, and retires it.
 */
#ifndef PVRDMA_SQ_H
#define PVRDMA_SQ_H

#include "backlog.h"
#include "doorbell.h"
#include "index.h"
#include "lock.h"
#include "lost.h"
#include "outstanding.h"

/**
 * struct pvrdma_send_record - what is remembered of a send WR until it is retired
 * @wr_id: the application's wr_id
 * @tally: the tally of all of the queue's WRs up to and including this one: see pvrdma_tally()
 * @wc_opcode: the opcode for the WR's work completion
 */
struct pvrdma_send_record {
	uint64_t wr_id;
	uint64_t tally;
	uint32_t wc_opcode;
};

/**
 * struct pvrdma_sq_slot - a slot that is open, and is being filled
 * @hdr: the WQE's header, which its SGEs follow
 * @tally: the same as in the WR's record
 */
struct pvrdma_sq_slot {
	struct pvrdma_sq_wqe_hdr *hdr;
	uint64_t tally;
};

/**
 * struct pvrdma_sq_attr - the description of a send queue, constant once its QP has been created
 * @header: the QP's header page
 * @slots: the slots that posts fill: those of the device's ring, or of a deep queue's backlog
 * @nslots: the number of @slots, which is the queue's depth; a power of two
 * @max_sge: the most SGEs in a WR
 * @inline_slots: a registered buffer with @max_inline bytes for each slot
 * @max_inline: the most inline data in a WR; 0 if the QP has no such buffer
 * @inline_lkey: the lkey of @inline_slots
 * @lane: where the send CQ counts this queue's outstanding WRs
 * @soft_arm: the send CQ's arm after a reset, which a post to the lost queue fires
 * @single_threaded: the QP is in a thread domain, so the queue's lock is elided
 */
struct pvrdma_sq_attr {
	struct pvrdma_queue_header *header;
	void *slots;
	uint32_t nslots;
	uint32_t max_sge;
	void *inline_slots;
	uint32_t max_inline;
	uint32_t inline_lkey;
	struct pvrdma_lane *lane;
	struct pvrdma_soft_arm *soft_arm;
	bool single_threaded;
};

/**
 * struct pvrdma_sq - a send queue
 * @lock: guards @ring, the fields from @staged_bytes to @staged, stores to @posted, and @doorbell
 *   unless the queue is deep
 * @ring: the producer's end of the device's ring, or of a deep queue's backlog
 * @staged_bytes: the bytes of the WRs that have been staged since the last commit
 * @staged_read_bytes: the bytes of the RDMA reads that are staged and not yet in the counters
 * @nstaged_reads: the number of those reads
 * @staged: the tally of all WRs ever staged. Its low half is the next WR's sequence number.
 * @posted: the tally of all WRs ever committed
 * @retired: the tally of all WRs ever retired; a poll writes it under the CQ's lock, and
 *   pvrdma_sq_reset() under @lock
 * @records: a record for each slot
 * @stride: the size of a slot in bytes
 * @attr: the queue's description
 * @doorbell: the queue's doorbell
 * @backlog: NULL unless the queue is deeper than the device's ring
 *
 * Posts and polls share no lock. A post hands records over to polls by a store to @posted, and a
 * poll hands them back by a store to @retired.
 */
struct pvrdma_sq {
	struct pvrdma_lock lock;
	struct pvrdma_producer ring;
	uint64_t staged_bytes;
	uint64_t staged_read_bytes;
	uint32_t nstaged_reads;

	uint64_t staged;
	atomic_ullong posted;
	atomic_ullong retired;

	struct pvrdma_send_record *records;
	uint32_t stride;
	struct pvrdma_sq_attr attr;
	struct pvrdma_doorbell doorbell;
	struct pvrdma_backlog *backlog;
};

/**
 * pvrdma_sq_init() - set up an empty send queue
 * @sq: the queue
 * @attr: its description
 * @backlog: the backlog of a deep queue, or NULL. If this call succeeds, the queue owns it.
 *
 * The caller sets up the doorbell later, once the device has given the QP a handle.
 *
 * Return: 0 or ENOMEM.
 */
int pvrdma_sq_init(struct pvrdma_sq *sq, const struct pvrdma_sq_attr *attr,
		   struct pvrdma_backlog *backlog);

/**
 * pvrdma_sq_fini() - discard a send queue's outstanding WRs, and free its records and backlog
 * @sq: a queue that no other thread can reach
 */
void pvrdma_sq_fini(struct pvrdma_sq *sq);

/**
 * pvrdma_sq_reset() - discard a send queue's outstanding WRs, and empty its ring
 * @sq: the queue of a QP that is in RESET, and whose CQEs have been purged
 *
 * Sequence numbers do not start again, so a stray CQE for a discarded WR matches no later WR.
 *
 * Context: Takes the queue's lock.
 */
void pvrdma_sq_reset(struct pvrdma_sq *sq);

/**
 * pvrdma_sq_has_wrs() - test for outstanding WRs
 * @sq: the queue
 *
 * Context: Needs no lock.
 * Return: true if a WR has been committed and not yet retired.
 */
bool pvrdma_sq_has_wrs(struct pvrdma_sq *sq);

/**
 * pvrdma_sq_find() - find the WR that a CQE completes
 * @sq: the queue
 * @cookie: the CQE's cookie, without PVRDMA_COOKIE_MARKER
 *
 * Context: The caller holds the CQ's lock.
 * Return: The WR's record, or NULL if no outstanding WR has that cookie.
 */
const struct pvrdma_send_record *pvrdma_sq_find(struct pvrdma_sq *sq, uint64_t cookie);

/**
 * pvrdma_sq_find_oldest() - find the next WR to flush from a lost queue
 * @sq: the queue
 *
 * Context: The caller holds the CQ's lock.
 * Return: The record of the oldest outstanding WR, or NULL if there is none.
 */
const struct pvrdma_send_record *pvrdma_sq_find_oldest(struct pvrdma_sq *sq);

/**
 * pvrdma_sq_retire() - retire a WR, and the unsignalled ones before it
 * @sq: the queue
 * @record: the WR's record. A post may reuse it at once, so the caller must not read it again.
 *
 * Context: The caller holds the CQ's lock.
 */
void pvrdma_sq_retire(struct pvrdma_sq *sq, const struct pvrdma_send_record *record);

/**
 * pvrdma_sq_open() - open the next slot for a WR
 * @sq: the queue
 * @wr_id: the application's wr_id
 * @wc_opcode: the opcode for the WR's work completion
 * @signalled: whether the WR gives a completion even if it succeeds
 * @slot: set to the slot, whose header is zero except for the cookie
 *
 * The slot is not taken until pvrdma_sq_stage(), so the caller may simply abandon it.
 *
 * Context: The caller holds the queue's lock.
 * Return: 0, ENOMEM if the queue is full, or EIO if the device has corrupted the ring.
 */
int pvrdma_sq_open(struct pvrdma_sq *sq, uint64_t wr_id, uint32_t wc_opcode, bool signalled,
		   struct pvrdma_sq_slot *slot);

/**
 * pvrdma_sq_inline_slot() - find the place for the open WR's inline data
 * @sq: the queue
 *
 * Context: The caller holds the queue's lock.
 * Return: The address of max_inline bytes, which no other WR uses until this one is retired.
 */
void *pvrdma_sq_inline_slot(const struct pvrdma_sq *sq);

/**
 * pvrdma_sq_stage() - take the open slot, whose WQE is complete; the device cannot see it yet
 * @sq: the queue
 * @slot: the slot, from pvrdma_sq_open()
 * @nbytes: the length of the WR's data, for the counters
 *
 * Context: The caller holds the queue's lock.
 */
void pvrdma_sq_stage(struct pvrdma_sq *sq, const struct pvrdma_sq_slot *slot, uint64_t nbytes);

/**
 * pvrdma_sq_stage_read() - remember that the open WR is an RDMA read, for the counters
 * @sq: the queue
 * @nbytes: the length of the read
 *
 * Context: The caller holds the queue's lock.
 */
void pvrdma_sq_stage_read(struct pvrdma_sq *sq, uint64_t nbytes);

/**
 * pvrdma_sq_count_reads() - add the staged RDMA reads to the counters
 * @sq: the queue
 *
 * Call this before the commit, once the reads can no longer be rolled back. It is separate from the
 * commit so that it costs ibv_post_send() nothing for other opcodes.
 *
 * Context: The caller holds the queue's lock.
 */
void pvrdma_sq_count_reads(struct pvrdma_sq *sq);

/**
 * pvrdma_sq_rollback() - forget the WRs that have been staged since the last commit
 * @sq: the queue
 *
 * Context: The caller holds the queue's lock.
 */
void pvrdma_sq_rollback(struct pvrdma_sq *sq);

/**
 * pvrdma_sq_commit() - publish the staged WRs, and ring the doorbell or leave it waiting
 * @sq: a queue that is not deep
 * @at_once: leave no doorbell waiting, even that of earlier posts if nothing is staged
 *
 * A lost queue gets no doorbell. If its CQ is armed, the CQ gets a completion event instead.
 *
 * Context: The caller holds the queue's lock.
 */
void pvrdma_sq_commit(struct pvrdma_sq *sq, bool at_once);

/**
 * pvrdma_sq_commit_deep() - commit the staged WRs of a deep queue to its backlog
 * @sq: a deep queue
 * @at_once: as for pvrdma_sq_commit()
 *
 * The device is given as many of the WRs as it has room for.
 *
 * Context: The caller holds the queue's lock. Takes the backlog's lock.
 * Return: true if the backlog has become non-empty since the last post. Pass this to
 * pvrdma_refill_after_send().
 */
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
