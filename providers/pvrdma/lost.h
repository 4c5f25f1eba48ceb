/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How a queue learns that a reset of the device has lost it, and how a lost CQ is still armed.
 *
 * A reset makes the device forget every CQ, SRQ and QP, and the driver does not restore those of an
 * application. It marks each of them as lost in its header page. From then on the provider rings no
 * doorbell for the queue. flush.c describes what the application sees.
 */
#ifndef PVRDMA_LOST_H
#define PVRDMA_LOST_H

#include <stdbool.h>

#include "compat/compat.h"

#include <pvrdma/abi.h>

/**
 * struct pvrdma_soft_arm - the arm of a lost CQ, which the provider keeps in place of the device
 * @cq: the CQ
 * @is_armed: the application has armed the CQ, and is owed a completion event once there is a WR to
 *   flush. Only ever set on a lost CQ that has a completion channel; accessed atomically.
 */
struct pvrdma_soft_arm {
	struct ibv_cq *cq;
	bool is_armed;
};

/*
 * Once a queue is lost, it stays lost. The load is sequentially consistent because
 * pvrdma_sq_end_commit() orders it after a store. On x86 that costs no more than a plain load.
 */
static inline bool pvrdma_queue_is_lost(const struct pvrdma_queue_header *header)
{
	return unlikely(__atomic_load_n(&header->fate, __ATOMIC_SEQ_CST) == PVRDMA_QUEUE_LOST);
}

/*
 * If the CQ is armed, disarms it and has the driver give it a completion event, which is what the
 * REQ_NOTIFY_CQ command does to a lost CQ. The command fails only when the driver is gone, and then
 * the application's wait on the channel fails too.
 */
static inline void pvrdma_soft_arm_fire(struct pvrdma_soft_arm *soft_arm)
{
	if (__atomic_exchange_n(&soft_arm->is_armed, false, __ATOMIC_SEQ_CST))
		libibverbs.ibv_cmd_req_notify_cq(soft_arm->cq, false);
}

#endif
