/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Ends a post of sends, for both ibv_post_send() and ibv_wr_complete(). */
#ifndef PVRDMA_POST_H
#define PVRDMA_POST_H

#include "refill.h"

/*
 * Commits the staged WRs, and unlocks the send queue. With @at_once, no doorbell is left waiting.
 * The fast paths pass a constant for @is_deep, so that the compiler drops the other branch.
 */
static inline void pvrdma_qp_end_post(struct pvrdma_qp *qp, bool at_once, bool is_deep)
{
	bool has_begun_backlog = false;

	if (is_deep)
		has_begun_backlog = pvrdma_sq_commit_deep(&qp->sq, at_once);
	else
		pvrdma_sq_commit(&qp->sq, at_once);
	pvrdma_unlock(&qp->sq.lock);

	if (is_deep)
		pvrdma_refill_after_send(qp, has_begun_backlog);
}

#endif
