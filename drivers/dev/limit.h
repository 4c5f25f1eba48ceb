/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Tells the kernel log which limit a request has run into. */
#ifndef PVRDMA_DEV_LIMIT_H
#define PVRDMA_DEV_LIMIT_H

#include <linux/ratelimit.h>

struct pvrdma_dev;

enum pvrdma_limit {
	/* Sizes, for pvrdma_limit_check(). */
	PVRDMA_LIMIT_SQ_DEPTH,
	PVRDMA_LIMIT_SQ_SGES,
	PVRDMA_LIMIT_RQ_DEPTH,
	PVRDMA_LIMIT_RQ_SGES,
	PVRDMA_LIMIT_INLINE_SIZE,
	PVRDMA_LIMIT_SRQ_DEPTH,
	PVRDMA_LIMIT_SRQ_SGES,
	PVRDMA_LIMIT_SRQ_LIMIT,
	PVRDMA_LIMIT_CQ_DEPTH,
	PVRDMA_LIMIT_FAST_REG_PAGES,
	PVRDMA_LIMIT_INITIATOR_DEPTH,
	PVRDMA_LIMIT_RESPONDER_DEPTH,
	PVRDMA_LIMIT_PATH_MTU,

	/* The rest need words of their own, for pvrdma_limit_report(). */
	PVRDMA_LIMIT_REGION_SIZE,
	PVRDMA_LIMIT_REGION_MEMLOCK,
	PVRDMA_LIMIT_QUEUE_MEMLOCK,
	PVRDMA_LIMIT_CONTEXT_COUNT,
	PVRDMA_LIMIT_PD_COUNT,
	PVRDMA_LIMIT_MR_COUNT,
	PVRDMA_LIMIT_CQ_COUNT,
	PVRDMA_LIMIT_SRQ_COUNT,
	PVRDMA_LIMIT_QP_COUNT,
	PVRDMA_LIMIT_AH_COUNT,
	PVRDMA_LIMIT_GID_COUNT,
	PVRDMA_NUM_LIMITS
};

/* Each limit has its own rate of messages, so that a flood for one hides no other. */
struct pvrdma_limit_log {
	struct ratelimit_state rates[PVRDMA_NUM_LIMITS];
};

void pvrdma_limit_log_init(struct pvrdma_limit_log *log);

/*
 * Both work in any context, and name the calling process. Only the code that refuses a request
 * reports it; its callers pass the error on in silence.
 */

/* Returns -EINVAL, having said so, if @request is more than @max. */
int pvrdma_limit_check(struct pvrdma_dev *dev, enum pvrdma_limit limit, u64 request, u64 max);
/* @format gives the limit and the request. It follows words such as "no new QP: ". */
__printf(3, 4) void pvrdma_limit_report(struct pvrdma_dev *dev, enum pvrdma_limit limit,
					const char *format, ...);

#endif
