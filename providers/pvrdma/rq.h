/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A receive queue, a QP's own or a shared one.
 *
 * One that fits the device's ring is full when the ring is, as with the stock provider. A deep
 * one keeps the rest of its WRs in a backlog, and moves them on as the device uses up the ring.
 */
#ifndef PVRDMA_RQ_H
#define PVRDMA_RQ_H

#include "depth.h"
#include "doorbell.h"
#include "index.h"
#include "lock.h"
#include "lost.h"
#include "outstanding.h"
#include "receives.h"

struct pvrdma_rq_attr {
	struct pvrdma_queue_header *header;
	void *slots;
	uint32_t nslots;
	uint32_t depth; /* a power of two, at least nslots */
	uint32_t max_sge;
	struct pvrdma_lane *lane; /* its CQ's; NULL for an SRQ */
	struct pvrdma_soft_arm *soft_arm; /* likewise */
	atomic_uint *nbacklogs; /* counts the context's queues whose backlog is not empty */
	bool takes_datagrams;
	bool single_threaded;
};

struct pvrdma_rq {
	struct pvrdma_lock lock; /* guards all that changes */
	struct pvrdma_producer ring;
	struct pvrdma_receives receives;

	/* Sequence numbers. The device takes WRs in order, even if they complete out of order. */
	uint32_t taken; /* follows the newest WR that has been seen to complete */
	uint32_t given; /* follows the newest WR in the ring */
	uint32_t posted;

	struct pvrdma_lane *lane; /* its CQ's, or unused_lane */
	struct pvrdma_lane unused_lane; /* an SRQ's WRs are outstanding on no one CQ */

	void *backlog; /* the finished WQEs from shown to posted; NULL unless the queue is deep */
	bool paused;

	uint32_t stride;
	struct pvrdma_rq_attr attr;
	struct pvrdma_doorbell doorbell;
};

int pvrdma_rq_init(struct pvrdma_rq *rq, const struct pvrdma_rq_attr *attr);
void pvrdma_rq_fini(struct pvrdma_rq *rq);
void pvrdma_rq_reset(struct pvrdma_rq *rq);
int pvrdma_rq_post(struct pvrdma_rq *rq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
bool pvrdma_rq_retire(struct pvrdma_rq *rq, uint64_t cookie, struct pvrdma_recv_record *record);
bool pvrdma_rq_try_retire(struct pvrdma_rq *rq, uint64_t cookie, uint64_t *wr_id);
bool pvrdma_rq_retire_oldest(struct pvrdma_rq *rq, struct pvrdma_recv_record *record);
bool pvrdma_rq_has_wrs(struct pvrdma_rq *rq);
bool pvrdma_rq_was_ever_posted_to(struct pvrdma_rq *rq);

/* These matter only to a deep queue. */
void pvrdma_rq_pause(struct pvrdma_rq *rq, bool paused);
void pvrdma_rq_read_ahead(struct pvrdma_rq *rq, uint64_t cookie);
void pvrdma_rq_start_flush(struct pvrdma_rq *rq);
void pvrdma_rq_qp_ended(struct pvrdma_rq *rq);

static inline bool pvrdma_rq_is_deep(const struct pvrdma_rq *rq)
{
	return rq->backlog;
}

#endif
