// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a trial may pin, and telling the locked-memory limit from a fault of the adapter. */

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "trial.h"

#define MEMORY_BUDGET (64 * MIB)

#define CQE_BYTES 64
#define WQE_HEADER_BYTES 128
#define SGE_BYTES 16

static uint64_t power_of_two(uint64_t least)
{
	uint64_t power = 1;

	while (power < least)
		power *= 2;
	return power;
}

/* An upper bound. A provider may add a spare slot, rounds up, and adds a page for the indices. */
static uint64_t ring_bytes(uint32_t slots, uint32_t slot_bytes)
{
	return power_of_two(slots + 1ULL) * power_of_two(slot_bytes) + 2 * getpagesize();
}

uint64_t cq_bytes(uint32_t entries)
{
	return ring_bytes(entries, CQE_BYTES);
}

/* Of a send queue, a receive queue or an SRQ. */
uint64_t queue_bytes(struct shape shape)
{
	return ring_bytes(shape.depth, WQE_HEADER_BYTES + shape.sges * SGE_BYTES);
}

static bool blame_memlock(struct trial *trial)
{
	const struct side *side = trial->side;
	const char *whose = side->initiator ? "the initiator's" : "the target's";

	return trial_pass_over(trial, "%s memlock limit of %s is too low",
			       side->loopback ? "the" : whose, size_text(side->memlock->limit));
}

static bool would_exceed(rlim_t limit, uint64_t bytes)
{
	int64_t pinned = pinned_bytes("/proc/self");

	return MAX(pinned, 0) + bytes > limit;
}

/* A quarter of the limit is left for the trial's buffer and its other queues. */
bool trial_may_lock(struct trial *trial, uint64_t bytes)
{
	return bytes <= memlock_in_force(trial->side->memlock) / 4 * 3 || blame_memlock(trial);
}

bool trial_may_take(struct trial *trial, uint64_t bytes)
{
	if (bytes > MEMORY_BUDGET)
		return trial_pass_over(trial, "it would take %s from other programs",
				       size_text(bytes));
	return trial_may_lock(trial, bytes);
}

/*
 * For a call that failed with errno, and would have pinned at most so many bytes. The kernel
 * answers ENOMEM at the limit, or EPERM if that is 0. For a QP on an SRQ, the stock provider's
 * clean-up overwrites that with EINVAL. All three have other causes too, so the size decides.
 */
bool trial_fail_pinning(struct trial *trial, const char *call, uint64_t bytes)
{
	int error = errno;

	if ((error == ENOMEM || error == EPERM || error == EINVAL) &&
	    would_exceed(memlock_in_force(trial->side->memlock), bytes))
		return blame_memlock(trial);
	return trial_fail_call(trial, call, error);
}

/* Our provider grants no inline data that nears the limit, and may not see an exemption. */
bool trial_fail_inline(struct trial *trial, uint64_t bytes)
{
	if (would_exceed(trial->side->memlock->limit, bytes))
		return blame_memlock(trial);
	return trial_fail(trial, "the QP was granted too little inline data");
}
