/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Lets a send queue be deeper than the device's ring.
 *
 * A deep send queue posts to a ring of its full depth that the device never sees: the backlog. WQEs
 * are copied from there to the device's ring as earlier ones complete. A free slot in the device's
 * ring may not mean that the device can take another WR (U9), so only CQEs count. If the device's
 * ring fills with unsignalled WRs, no CQE would ever come, so the provider signals the last WR
 * itself. That WR's CQE is a marker, which the application never sees.
 */
#ifndef PVRDMA_BACKLOG_H
#define PVRDMA_BACKLOG_H

#include "depth.h"
#include "doorbell.h"
#include "index.h"
#include "lock.h"

/**
 * struct pvrdma_backlog_attr - the constant description of a backlog
 * @header: the QP's header page, which has the indices of the device's ring
 * @device_slots: the slots of the device's ring
 * @nslots: the number of @device_slots
 * @depth: the number of WRs that the send queue holds; a power of two
 * @stride: the size of a slot in bytes, in both rings
 * @signals_all: the device signals every WR, whatever its flags
 * @doorbell: the send queue's doorbell, which the backlog's lock guards instead of the queue's
 * @context_count: the user context's count of backlogs that are not empty
 * @cq_count: the send CQ's count of send backlogs that are not empty
 */
struct pvrdma_backlog_attr {
	struct pvrdma_queue_header *header;
	void *device_slots;
	uint32_t nslots;
	uint32_t depth;
	uint32_t stride;
	bool signals_all;
	struct pvrdma_doorbell *doorbell;
	atomic_uint *context_count;
	atomic_uint *cq_count;
};

/**
 * struct pvrdma_backlog - the WQEs of a deep send queue, and the device's ring that they move to
 * @attr: the constant description
 * @indices: the head and tail of the backlog's ring, which the send queue posts to
 * @slots: the slots of the backlog's ring
 * @is_corrupt: the head of the device's ring was impossible, so posts are refused
 * @lock: guards all of the fields after it. It is separate from the send queue's lock, because
 *   polls refill the device's ring and never take that lock.
 * @waiting: the consumer's end of the backlog's ring
 * @device_ring: the producer's end of the device's ring
 * @completed: the sequence number after that of the newest WR that is known to have completed
 * @signalled: the sequence number after that of the newest signalled WR given to the device; never
 *   behind @completed
 * @given: the sequence number of the next WR to be given to the device
 * @is_counted: the backlog is not empty, and is included in the two counts that @attr points to
 * @is_new: @is_counted has become true, and pvrdma_backlog_post() has not yet reported that
 * @is_paused: the QP is about to be reset or destroyed, so the device must be given nothing
 * @has_rung_for_flush: pvrdma_backlog_start_flush() has rung since the device was last given a WR
 */
struct pvrdma_backlog {
	struct pvrdma_backlog_attr attr;
	struct pvrdma_ring indices;
	void *slots;
	atomic_bool is_corrupt;

	struct pvrdma_lock lock;
	struct pvrdma_consumer waiting;
	struct pvrdma_producer device_ring;
	uint32_t completed;
	uint32_t signalled;
	uint32_t given;
	bool is_counted;
	bool is_new;
	bool is_paused;
	bool has_rung_for_flush;
};

struct pvrdma_backlog *pvrdma_backlog_alloc(const struct pvrdma_backlog_attr *attr);
void pvrdma_backlog_free(struct pvrdma_backlog *backlog);
void pvrdma_backlog_reset(struct pvrdma_backlog *backlog, uint32_t sequence);
bool pvrdma_backlog_post(struct pvrdma_backlog *backlog, bool at_once);
bool pvrdma_backlog_handle_cqe(struct pvrdma_backlog *backlog, uint64_t cookie);
uint32_t pvrdma_backlog_length(struct pvrdma_backlog *backlog);
void pvrdma_backlog_pause(struct pvrdma_backlog *backlog, bool is_paused);
void pvrdma_backlog_start_flush(struct pvrdma_backlog *backlog);

/* A corrupt ring makes posts fail, unless the queue is lost and so no longer uses the ring. */
static inline bool pvrdma_backlog_refuses_posts(struct pvrdma_backlog *backlog)
{
	return atomic_load(&backlog->is_corrupt) && !pvrdma_queue_is_lost(backlog->attr.header);
}

#endif
