/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A kernel QP's queues, as they follow the QP through its life. */
#ifndef PVRDMA_RDMA_ULP_QUEUES_H
#define PVRDMA_RDMA_ULP_QUEUES_H

#include "rdma/ulp/pool.h"
#include "rdma/ulp/wq.h"

struct pvrdma_qp;

/* Where a kernel QP's receives are kept. */
enum pvrdma_receives {
	PVRDMA_RECEIVES_RQ,
	PVRDMA_RECEIVES_GSI_POOL,
	PVRDMA_RECEIVES_SRQ,
};

/**
 * struct pvrdma_ulp_qp - what a kernel QP has that a user QP has not
 * @sq: its send queue
 * @receives: which of @rq, @gsi_pool and its SRQ's pool it uses
 * @rq: its receive queue
 * @gsi_pool: the GSI QP's receives
 * @watchdog: sees to it that the QP is flushed in the error state
 * @watchdog_nretired: the completions that @watchdog last saw; guarded by the device's lock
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

int pvrdma_queues_alloc(struct pvrdma_qp *qp);
void pvrdma_queues_free(struct pvrdma_qp *qp);

/* For a QP that is about to be created on the device. */
void pvrdma_queues_rewind(struct pvrdma_qp *qp);
/* For a QP that is about to be reset or destroyed. */
void pvrdma_queues_fetch_srq_cqes(struct pvrdma_qp *qp);
/* For a QP that has entered RESET. */
void pvrdma_queues_reset(struct pvrdma_qp *qp);

/* Whether a QP in the error state has completed all its requests. */
bool pvrdma_queues_are_drained(const struct pvrdma_qp *qp);

int pvrdma_queues_attach(struct pvrdma_qp *qp);
void pvrdma_queues_pause(struct pvrdma_qp *qp);
void pvrdma_queues_detach(struct pvrdma_qp *qp);
void pvrdma_queues_close(struct pvrdma_qp *qp);

#endif
