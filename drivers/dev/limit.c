// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Tells the kernel log which limit a request has run into.
 *
 * The messages have the level KERN_NOTICE and are not warnings: any user can provoke them, and
 * libfabric and UCX find the limits by running into them.
 */

#include <linux/sched.h>

#include "dev/dev.h"

static const struct {
	const char *outcome; /* the opening words of the message */
	const char *unit; /* what a size counts, for pvrdma_limit_check() */
} pvrdma_limit_words[PVRDMA_NUM_LIMITS] = {
	[PVRDMA_LIMIT_SQ_DEPTH] = { "no new QP", "send WRs" },
	[PVRDMA_LIMIT_SQ_SGES] = { "no new QP", "send SGEs" },
	[PVRDMA_LIMIT_RQ_DEPTH] = { "no new QP", "receive WRs" },
	[PVRDMA_LIMIT_RQ_SGES] = { "no new QP", "receive SGEs" },
	[PVRDMA_LIMIT_INLINE_SIZE] = { "no new QP", "bytes of inline data" },
	[PVRDMA_LIMIT_SRQ_DEPTH] = { "no new SRQ", "WRs" },
	[PVRDMA_LIMIT_SRQ_SGES] = { "no new SRQ", "SGEs" },
	[PVRDMA_LIMIT_SRQ_LIMIT] = { "SRQ not armed", "WRs as its srq_limit" },
	[PVRDMA_LIMIT_CQ_DEPTH] = { "no new CQ", "CQEs" },
	[PVRDMA_LIMIT_FAST_REG_PAGES] = { "no new MR", "pages for fast registration" },
	[PVRDMA_LIMIT_INITIATOR_DEPTH] = { "the device refused MODIFY_QP", "outgoing RDMA reads" },
	[PVRDMA_LIMIT_RESPONDER_DEPTH] = { "the device refused MODIFY_QP", "incoming RDMA reads" },
	[PVRDMA_LIMIT_PATH_MTU] = { "the device refused MODIFY_QP", "bytes of path MTU" },
	[PVRDMA_LIMIT_REGION_SIZE] = { "no new MR" },
	[PVRDMA_LIMIT_REGION_MEMLOCK] = { "no new MR" },
	[PVRDMA_LIMIT_QUEUE_MEMLOCK] = { "no new queue" },
	[PVRDMA_LIMIT_CONTEXT_COUNT] = { "no new context" },
	[PVRDMA_LIMIT_PD_COUNT] = { "no new PD" },
	[PVRDMA_LIMIT_MR_COUNT] = { "no new MR" },
	[PVRDMA_LIMIT_CQ_COUNT] = { "no new CQ" },
	[PVRDMA_LIMIT_SRQ_COUNT] = { "no new SRQ" },
	[PVRDMA_LIMIT_QP_COUNT] = { "no new QP" },
	[PVRDMA_LIMIT_AH_COUNT] = { "no new address handle" },
	[PVRDMA_LIMIT_GID_COUNT] = { "no further address can have a GID" },
};

void pvrdma_limit_log_init(struct pvrdma_limit_log *log)
{
	for (int limit = 0; limit < PVRDMA_NUM_LIMITS; limit++) {
		ratelimit_default_init(&log->rates[limit]);
		/* Without this flag, the kernel logs a warning that counts suppressed messages. */
		ratelimit_set_flags(&log->rates[limit], RATELIMIT_MSG_ON_RELEASE);
	}
}

void pvrdma_limit_report(struct pvrdma_dev *dev, enum pvrdma_limit limit, const char *format, ...)
{
	const char *outcome = pvrdma_limit_words[limit].outcome;
	va_list args;
	struct va_format reason = { .fmt = format, .va = &args };

	if (!__ratelimit(&dev->limit_log.rates[limit]))
		return;

	va_start(args, format);
	if (in_task() && !(current->flags & PF_KTHREAD))
		dev_notice(&dev->pdev->dev, "%s: %pV (%s, pid %d)\n", outcome, &reason,
			   current->comm, task_tgid_nr(current));
	else
		dev_notice(&dev->pdev->dev, "%s: %pV\n", outcome, &reason);
	va_end(args);
}

int pvrdma_limit_check(struct pvrdma_dev *dev, enum pvrdma_limit limit, u64 request, u64 max)
{
	if (request <= max)
		return 0;

	pvrdma_limit_report(dev, limit, "asked for %llu %s, but the limit is %llu", request,
			    pvrdma_limit_words[limit].unit, max);
	return -EINVAL;
}
