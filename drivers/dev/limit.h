/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Tells the kernel log which limit a request has run into.
 *
 * Only the code that refuses a request reports the limit. Its callers pass the error on without
 * logging it again.
 */
#ifndef PVRDMA_DEV_LIMIT_H
#define PVRDMA_DEV_LIMIT_H

#include <linux/ratelimit.h>

struct pvrdma_dev;

enum pvrdma_limit {
	/* Limits on a size, for which pvrdma_limit_check() writes the whole message. */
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

	/* Limits for which the caller gives pvrdma_limit_report() the text of the reason. */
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

/**
 * struct pvrdma_limit_log - limits the rate of the messages
 * @rates: one for each &enum pvrdma_limit, so that a flood of messages about one limit does not
 *	suppress those about another
 */
struct pvrdma_limit_log {
	struct ratelimit_state rates[PVRDMA_NUM_LIMITS];
};

void pvrdma_limit_log_init(struct pvrdma_limit_log *log);

/**
 * pvrdma_limit_check() - check a requested size, and log it if it is too large
 * @dev: the device
 * @limit: which size this is. It must be one of the limits on a size in &enum pvrdma_limit.
 * @request: the size that was asked for
 * @max: the largest size allowed
 *
 * Context: Any context.
 * Return: 0, or -EINVAL if @request is more than @max.
 */
int pvrdma_limit_check(struct pvrdma_dev *dev, enum pvrdma_limit limit, u64 request, u64 max);

/**
 * pvrdma_limit_report() - log that a request has run into a limit
 * @dev: the device
 * @limit: the limit, which selects the opening words of the message, such as "no new QP: "
 * @format: a printf format for the reason, which should give both the limit and the request
 * @...: the arguments for @format
 *
 * The message is rate-limited. If a user process made the request, the message names it.
 *
 * Context: Any context.
 */
__printf(3, 4) void pvrdma_limit_report(struct pvrdma_dev *dev, enum pvrdma_limit limit,
					const char *format, ...);

#endif
