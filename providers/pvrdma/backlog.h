/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Feeds the device from a send queue that is deeper than the device's ring.
 *
 * Such a queue posts to a ring of its full depth that the device never sees: the backlog. WQEs are
 * copied from there to the device's ring as earlier ones complete. Only a CQE tells that they
 * have (U9), so if the device's ring fills with unsignalled WRs, the last one is signalled. Its
 * CQE is a "marker", which the program never gets.
 */
#ifndef PVRDMA_BACKLOG_H
#define PVRDMA_BACKLOG_H

#include "depth.h"
#include "doorbell.h"
#include "index.h"
#include "lock.h"

/**
 * struct pvrdma_backlog_attr - what a backlog is made from
 * @header: the QP's, which has the indices of the device's ring
 * @device_slots: that ring's
 * @nslots: their number
 * @depth: of the queue; a power of two
 * @stride: of a WQE
 * @signals_all: the device signals every WR, whatever its flags
 * @doorbell: the queue's, which the backlog's lock guards in place of the queue's own
 * @context_count: the context's count of backlogs that are not empty
 * @cq_count: likewise, the CQ's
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
 * struct pvrdma_backlog - the WQEs of a deep send queue, and the device's ring
 * @attr: constant
 * @indices: of the ring that the queue posts to
 * @slots: that ring's
 * @is_corrupt: the device's index is impossible, so posts are refused
 * @lock: guards the rest. Pollers take it, so it is not the send queue's.
 * @waiting: our end of that ring
 * @device_ring: our end of the device's
 * @completed: a sequence number, which follows the newest WR that has been seen to complete
 * @signalled: likewise, the newest signalled WR that the device has been given
 * @given: likewise, the newest WR that the device has been given
 * @is_counted: in those two counts
 * @is_new: it is counted, and no post has been told so yet
 * @is_paused: the device is about to reset or forget the queue
 * @has_rung_for_flush: since the device was last given a WR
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

/* A lost queue takes posts whatever its ring holds. */
static inline bool pvrdma_backlog_refuses_posts(struct pvrdma_backlog *backlog)
{
	return atomic_load(&backlog->is_corrupt) && !pvrdma_queue_is_lost(backlog->attr.header);
}

#endif
