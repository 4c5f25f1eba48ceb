// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Waits for a queue's lock. */

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "compat/barrier.h"
#include "lock.h"

/* Some tens of microseconds, so that a holder which is running has time to ring a doorbell. */
#define PVRDMA_LOCK_SPINS 1000
#define PVRDMA_LOCK_SLEEP_NS (50 * PVRDMA_NS_PER_US)

static bool pvrdma_lock_spin(struct pvrdma_lock *lock)
{
	for (int i = 0; i < PVRDMA_LOCK_SPINS; i++) {
		if (!atomic_load_explicit(&lock->is_held, memory_order_relaxed) &&
		    pvrdma_trylock(lock))
			return true;
		pvrdma_cpu_relax();
	}
	return false;
}

/*
 * The holder wakes nobody, so the sleep is timed. It is a futex wait because that, unlike
 * nanosleep(), is no cancellation point.
 */
__cold void pvrdma_lock_contended(struct pvrdma_lock *lock)
{
	const struct timespec timeout = { .tv_nsec = PVRDMA_LOCK_SLEEP_NS };

	while (!pvrdma_lock_spin(lock))
		syscall(SYS_futex, &lock->is_held, FUTEX_WAIT_PRIVATE, true, &timeout);
}
