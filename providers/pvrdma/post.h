/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How a post of sends ends, in both posting interfaces. */
#ifndef PVRDMA_POST_H
#define PVRDMA_POST_H

#include "refill.h"

/* Commits the staged WRs, and unlocks the send queue. Callers on the data path pass constants. */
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
