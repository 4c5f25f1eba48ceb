/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Tells the device of a work queue's new tail, at once or after several posts.
 *
 * doorbell.c explains who rings a doorbell that is left waiting.
 */
#ifndef PVRDMA_DOORBELL_H
#define PVRDMA_DOORBELL_H

#include "backstop.h"
#include "batch.h"
#include "counters.h"

/**
 * struct pvrdma_doorbell_attr - the arguments of pvrdma_doorbell_init()
 * @backstop: the backstop of the queue's user context
 * @header: the queue's header page, which shows whether a reset has lost the queue
 * @kind: whether the queue is a send queue, a QP's receive queue or an SRQ
 * @handle: the device's handle for the QP or SRQ
 * @cqs: the QP's send CQ and receive CQ; both NULL for an SRQ
 * @batches: PVRDMA_BATCH allows this kind of queue to leave its doorbell waiting
 */
struct pvrdma_doorbell_attr {
	struct pvrdma_backstop *backstop;
	const struct pvrdma_queue_header *header;
	enum pvrdma_note_queue kind;
	uint32_t handle;
	struct pvrdma_batch_cq *cqs[2];
	bool batches;
};

/**
 * struct pvrdma_doorbell - the doorbell of one work queue
 * @backstop: the backstop of the queue's user context
 * @uar: a copy of the user context's pointer to its doorbell page
 * @offset: where in that page to write
 * @value: what to write there: the queue's handle and the operation
 * @counters: the queue's stripe of counters
 * @burst_enders: the CQs whose polls end a burst. A receive queue has a dummy in place of each.
 * @batch: the state of the policy that decides whether a post may wait
 * @note: the note that stands for the waiting doorbell
 * @nwaiting: the WRs that were posted under @note. Another thread, or the driver, may have rung for
 *   them since; pvrdma_note_still_waits() tells.
 *
 * The queue's lock guards @batch, @note and @nwaiting. For a deep send queue, that means the lock
 * of its backlog. The other fields are constant.
 */
struct pvrdma_doorbell {
	struct pvrdma_backstop *backstop;
	struct pvrdma_uar uar;
	uint32_t offset;
	uint32_t value;
	uint64_t *counters;
	const struct pvrdma_batch_cq *burst_enders[2];
	struct pvrdma_batch batch;
	struct pvrdma_note note;
	uint32_t nwaiting;
};

/**
 * pvrdma_doorbell_init() - set up a queue's doorbell, once the device has given the queue a handle
 * @doorbell: the doorbell
 * @nslots: the size of the device's ring, which limits the size of a batch
 * @attr: the queue's description
 */
void pvrdma_doorbell_init(struct pvrdma_doorbell *doorbell, uint32_t nslots,
			  const struct pvrdma_doorbell_attr *attr);

/**
 * pvrdma_doorbell_fini() - release the stripe of counters of a destroyed queue
 * @doorbell: the doorbell, which must not be waiting
 */
void pvrdma_doorbell_fini(struct pvrdma_doorbell *doorbell);

/**
 * pvrdma_doorbell_post() - ring for a post, or leave the doorbell waiting for later posts
 * @doorbell: the doorbell of a queue that is not lost, and whose new tail has been published
 * @nwrs: the number of WRs in the post
 *
 * Context: The caller holds the queue's lock.
 */
void pvrdma_doorbell_post(struct pvrdma_doorbell *doorbell, uint32_t nwrs);

/**
 * pvrdma_doorbell_ring() - ring at once, which also ends the batch if one is waiting
 * @doorbell: the doorbell of a queue that is not lost, and whose new tail has been published
 *
 * Context: The caller holds the queue's lock.
 */
void pvrdma_doorbell_ring(struct pvrdma_doorbell *doorbell);

/**
 * pvrdma_doorbell_ring_waiting() - ring if the doorbell is waiting
 * @doorbell: the doorbell
 *
 * On return, no other thread is ringing for the queue's earlier posts, or will do so later. So this
 * must be called before the queue is reset or destroyed. If another queue's note is in the queue's
 * slot, that note is rung for instead.
 *
 * Context: Takes the slot's mutex. The queue's lock is not needed.
 */
void pvrdma_doorbell_ring_waiting(struct pvrdma_doorbell *doorbell);

#endif
