/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A receive queue, which is either a QP's own or an SRQ.
 *
 * A queue that fits the device's ring is full when the ring is, as with the stock provider. A deep
 * queue keeps the WRs that do not fit in a backlog, and moves them to the ring as earlier ones
 * complete.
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

/**
 * struct pvrdma_rq_attr - the constant description of a receive queue
 * @header: the header page of the QP or SRQ
 * @slots: the slots of the device's ring
 * @nslots: the number of @slots
 * @depth: the number of WRs that the queue holds; a power of two, and at least @nslots
 * @max_sge: the most SGEs in a WR
 * @lane: where the receive CQ counts this queue's outstanding WRs; NULL for an SRQ
 * @soft_arm: the receive CQ's arm after a reset, which a post to the lost queue fires; NULL for an
 *   SRQ
 * @nbacklogs: the user context's count of backlogs that are not empty
 * @takes_datagrams: a UD QP may use the queue, so each record keeps its WR's first SGE
 * @single_threaded: only one thread posts to the queue and polls its CQ
 */
struct pvrdma_rq_attr {
	struct pvrdma_queue_header *header;
	void *slots;
	uint32_t nslots;
	uint32_t depth;
	uint32_t max_sge;
	struct pvrdma_lane *lane;
	struct pvrdma_soft_arm *soft_arm;
	atomic_uint *nbacklogs;
	bool takes_datagrams;
	bool single_threaded;
};

/**
 * struct pvrdma_rq - a receive queue
 * @lock: guards @ring, @receives, @taken, @given, @posted, the contents of @backlog, @paused and
 *   @doorbell. Both posts and polls take it.
 * @ring: the producer's end of the device's ring
 * @receives: the records of the outstanding WRs
 * @taken: the sequence number after that of the newest WR that is known to have completed. The
 *   device takes WRs in order, even if they complete out of order, so it has taken all earlier
 *   ones.
 * @given: the sequence number of the next WR to be put in the device's ring
 * @posted: the sequence number of the next WR to be posted
 * @lane: the lane in @attr, or @unused_lane for an SRQ
 * @unused_lane: a lane that no CQ reads. An SRQ's WRs belong to no one CQ, and counting them here
 *   lets an SRQ run the same code as a QP's queue.
 * @backlog: the encoded WQEs from @given up to @posted; NULL unless the queue is deep
 * @paused: the QP is about to be reset or destroyed, so the ring must not be refilled
 * @stride: the size of a slot in bytes
 * @attr: the queue's description
 * @doorbell: the queue's doorbell
 */
struct pvrdma_rq {
	struct pvrdma_lock lock;
	struct pvrdma_producer ring;
	struct pvrdma_receives receives;

	uint32_t taken;
	uint32_t given;
	uint32_t posted;

	struct pvrdma_lane *lane;
	struct pvrdma_lane unused_lane;

	void *backlog;
	bool paused;

	uint32_t stride;
	struct pvrdma_rq_attr attr;
	struct pvrdma_doorbell doorbell;
};

/**
 * pvrdma_rq_init() - set up an empty receive queue
 * @rq: the queue
 * @attr: its description
 *
 * The caller sets up the doorbell later, once the device has given the QP or SRQ a handle.
 *
 * Return: 0 or ENOMEM.
 */
int pvrdma_rq_init(struct pvrdma_rq *rq, const struct pvrdma_rq_attr *attr);

/**
 * pvrdma_rq_fini() - discard a receive queue's outstanding WRs, and free its records and backlog
 * @rq: a queue that no other thread can reach
 */
void pvrdma_rq_fini(struct pvrdma_rq *rq);

/**
 * pvrdma_rq_reset() - discard a receive queue's outstanding WRs, and empty its ring
 * @rq: the own queue of a QP that is in RESET, and whose CQEs have been purged
 *
 * Sequence numbers do not start again, so a stray CQE for a discarded WR matches no later WR.
 *
 * Context: Takes the queue's lock.
 */
void pvrdma_rq_reset(struct pvrdma_rq *rq);

/**
 * pvrdma_rq_post() - post a list of receives, and ring the doorbell or leave it waiting
 * @rq: the queue
 * @wr: the first WR of the list
 * @bad_wr: on failure, set to the WR that was refused. The WRs before it are posted.
 *
 * A lost queue only records the WRs, and gets no doorbell.
 *
 * Context: Takes the queue's lock.
 * Return: 0, EINVAL for too many SGEs, ENOMEM if the queue is full, or EIO if the device has
 * corrupted the ring.
 */
int pvrdma_rq_post(struct pvrdma_rq *rq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

/**
 * pvrdma_rq_retire() - retire the WR that a CQE completes, and refill a deep queue's ring
 * @rq: the queue
 * @cookie: the CQE's cookie
 * @record: set to a copy of the WR's record
 *
 * Context: The caller holds the CQ's lock. Takes the queue's lock.
 * Return: false if the device has been given no outstanding WR with that cookie.
 */
bool pvrdma_rq_retire(struct pvrdma_rq *rq, uint64_t cookie, struct pvrdma_recv_record *record);

/**
 * pvrdma_rq_try_retire() - the fast path of pvrdma_rq_retire(), which never waits for the lock
 * @rq: a queue that is not deep
 * @cookie: the CQE's cookie
 * @wr_id: set to the WR's wr_id
 *
 * Context: The caller holds the CQ's lock.
 * Return: false if no outstanding WR has that cookie, or if another thread has the queue locked.
 */
bool pvrdma_rq_try_retire(struct pvrdma_rq *rq, uint64_t cookie, uint64_t *wr_id);

/**
 * pvrdma_rq_retire_oldest() - retire the next WR to flush from a lost queue
 * @rq: the queue
 * @record: set to a copy of the WR's record
 *
 * Context: The caller holds the CQ's lock. Takes the queue's lock.
 * Return: false if no WR is outstanding.
 */
bool pvrdma_rq_retire_oldest(struct pvrdma_rq *rq, struct pvrdma_recv_record *record);

/**
 * pvrdma_rq_has_wrs() - test for outstanding WRs
 * @rq: the queue
 *
 * Context: Takes the queue's lock.
 * Return: true if a WR has been posted and not yet retired.
 */
bool pvrdma_rq_has_wrs(struct pvrdma_rq *rq);

/**
 * pvrdma_rq_was_ever_posted_to() - test whether the application uses a receive queue at all
 * @rq: the queue
 *
 * Context: Takes the queue's lock.
 * Return: true if a WR has been posted since the queue was created.
 */
bool pvrdma_rq_was_ever_posted_to(struct pvrdma_rq *rq);

/**
 * pvrdma_rq_pause() - stop or resume the refills of a deep queue
 * @rq: the queue; nothing changes unless it is deep
 * @paused: true before a command that resets or destroys the QP, so that no other thread's poll
 *   rings for the queue during it; false afterwards
 *
 * Context: Takes the queue's lock.
 */
void pvrdma_rq_pause(struct pvrdma_rq *rq, bool paused);

/**
 * pvrdma_rq_read_ahead() - refill a deep queue's ring for a CQE that nobody has polled yet
 * @rq: a deep queue
 * @cookie: the CQE's cookie. Its WR stays outstanding.
 *
 * Context: Takes the queue's lock.
 */
void pvrdma_rq_read_ahead(struct pvrdma_rq *rq, uint64_t cookie);

/**
 * pvrdma_rq_start_flush() - ring for the deep queue of a QP that has failed
 * @rq: the QP's own queue
 *
 * The device may need a doorbell before it flushes the queue (U10). An application posts a last
 * receive to drain the QP, but that rings no doorbell if it goes to the backlog.
 *
 * Context: Takes the queue's lock.
 */
void pvrdma_rq_start_flush(struct pvrdma_rq *rq);

/**
 * pvrdma_rq_qp_ended() - keep a deep SRQ going after one of its QPs has been reset or destroyed
 * @rq: the SRQ's queue; nothing changes unless it is deep
 *
 * WRs that the QP had taken never complete, so they seem to be in the ring until a later WR
 * completes. If they were all that the device had, none ever would. So refills leave one slot of an
 * SRQ's ring unused, and this fills it.
 *
 * Context: Takes the queue's lock.
 */
void pvrdma_rq_qp_ended(struct pvrdma_rq *rq);

static inline bool pvrdma_rq_is_deep(const struct pvrdma_rq *rq)
{
	return rq->backlog;
}

#endif
