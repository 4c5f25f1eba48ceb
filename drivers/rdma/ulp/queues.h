/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps the queues of a kernel QP in step with the QP's life cycle. */
#ifndef PVRDMA_RDMA_ULP_QUEUES_H
#define PVRDMA_RDMA_ULP_QUEUES_H

#include "rdma/ulp/pool.h"
#include "rdma/ulp/wq.h"

struct pvrdma_qp;

/**
 * enum pvrdma_receives - where a kernel QP's receives are kept
 * @PVRDMA_RECEIVES_RQ: in the QP's own work queue, &pvrdma_ulp_qp.rq
 * @PVRDMA_RECEIVES_GSI_POOL: in the QP's own pool, &pvrdma_ulp_qp.gsi_pool
 * @PVRDMA_RECEIVES_SRQ: in the pool of the QP's SRQ
 */
enum pvrdma_receives {
	PVRDMA_RECEIVES_RQ,
	PVRDMA_RECEIVES_GSI_POOL,
	PVRDMA_RECEIVES_SRQ,
};

/**
 * struct pvrdma_ulp_qp - the part of a QP that only a kernel QP has
 * @sq: the send queue
 * @receives: whether the QP uses @rq, @gsi_pool or its SRQ's pool; constant
 * @rq: the receive queue of an RC or UD QP that has no SRQ
 * @gsi_pool: the receives of the GSI QP
 * @watchdog: checks that the QP is being flushed in the error state; see watchdog.c
 * @watchdog_nretired: how many WRs of @sq and @rq had been retired when @watchdog last ran; guarded
 *	by the device's lock
 */
struct pvrdma_ulp_qp {
	struct pvrdma_wq sq;
	enum pvrdma_receives receives;
	union {
		struct pvrdma_wq rq;
		struct pvrdma_pool gsi_pool;
	};
	struct delayed_work watchdog;
	u32 watchdog_nretired;
};

/**
 * pvrdma_queues_alloc() - set up the queues of a new kernel QP, which start offline
 * @qp: the QP, whose CQs and queue sizes are set
 *
 * Context: May sleep.
 * Return: 0, or -ENOMEM with nothing left to free.
 */
int pvrdma_queues_alloc(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_free() - free a kernel QP's queues, with no completions for outstanding WRs
 * @qp: the QP, which must not be live
 *
 * Context: May sleep.
 */
void pvrdma_queues_free(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_rewind() - empty a kernel QP's rings, but keep the records of its WRs
 * @qp: the QP, which is about to be created on the device
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_queues_rewind(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_fetch_srq_cqes() - bring a QP's held receive completions into its CQ's ring
 * @qp: a kernel QP that is about to be moved to RESET or destroyed
 *
 * The host may drop the completions that it still holds for such a QP. But only their CQEs can tell
 * which of the SRQ's receives the QP has consumed, and those receives must be posted again. This
 * function does nothing for a QP that has no SRQ.
 *
 * Context: The caller holds the device's lock. May sleep.
 */
void pvrdma_queues_fetch_srq_cqes(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_reset() - empty the queues of a kernel QP that has entered RESET
 * @qp: the QP
 *
 * The QP's CQEs are purged, and its outstanding WRs are forgotten with no completions.
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_queues_reset(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_are_drained() - check whether a kernel QP in the error state has any work left
 * @qp: the QP
 *
 * Context: Any context.
 * Return: true if the QP's work queues have no outstanding WR and, for a QP whose receives come
 *	from a pool, LAST_WQE_REACHED has been reported.
 */
bool pvrdma_queues_are_drained(const struct pvrdma_qp *qp);

/**
 * pvrdma_queues_attach() - bring the queues of a kernel QP online
 * @qp: the QP, which has just become live
 *
 * From here on, the QP's CQs recognise its handle in CQEs, and posts go to the device. The GSI QP's
 * recorded receives are posted again.
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or -ENOMEM, after which the caller must call pvrdma_queues_detach().
 */
int pvrdma_queues_attach(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_pause() - stop a kernel QP's posts from reaching the device
 * @qp: the QP, which is about to be destroyed on the device
 *
 * Once this function has returned, no doorbell for the QP is waiting or will be rung. Later posts
 * are only recorded. They are not flushed yet, because the device may still complete earlier WRs.
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_queues_pause(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_detach() - take the queues of a kernel QP offline
 * @qp: the QP, which the device has destroyed or lost
 *
 * The QP's CQEs are purged, and its CQs forget its handle. Unless they are closed, its work queues
 * then flush their outstanding WRs in software, and any WRs that are posted later.
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_queues_detach(struct pvrdma_qp *qp);

/**
 * pvrdma_queues_close() - stop a kernel QP's work queues from flushing in software, for good
 * @qp: the QP, which its owner is destroying
 *
 * Call this function before destroying the QP on the device, so that pvrdma_queues_detach() makes
 * no completions for a QP that is about to be freed.
 *
 * Context: Process context, with interrupts enabled.
 */
void pvrdma_queues_close(struct pvrdma_qp *qp);

#endif
