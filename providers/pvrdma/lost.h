/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What all kinds of queue need once a reset of the device has lost them. */
#ifndef PVRDMA_LOST_H
#define PVRDMA_LOST_H

#include <stdbool.h>

#include "compat/compat.h"

#include <pvrdma/abi.h>

/* Stands in for the device's arm of a lost CQ. */
struct pvrdma_soft_arm {
	struct ibv_cq *cq;
	bool is_armed; /* atomic; only ever set on a lost CQ that has a completion channel */
};

/*
 * A queue stays lost. The load is sequentially consistent for pvrdma_sq_commit(), which makes it
 * no dearer on x86.
 */
static inline bool pvrdma_queue_is_lost(const struct pvrdma_queue_header *header)
{
	return unlikely(__atomic_load_n(&header->fate, __ATOMIC_SEQ_CST) == PVRDMA_QUEUE_LOST);
}

/*
 * Spends the arm, if there is one, on a completion event. The command fails only when the driver
 * is gone, and then so does the program's wait on the channel.
 */
static inline void pvrdma_soft_arm_fire(struct pvrdma_soft_arm *soft_arm)
{
	if (__atomic_exchange_n(&soft_arm->is_armed, false, __ATOMIC_SEQ_CST))
		libibverbs.ibv_cmd_req_notify_cq(soft_arm->cq, false);
}

#endif
