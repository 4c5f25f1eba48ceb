// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Waits for a queue's lock. */

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "compat/barrier.h"
#include "lock.h"

/*
 * How often a waiter spins before it first sleeps. That takes some tens of microseconds, which
 * gives a holder that is running the time to ring a doorbell.
 */
#define PVRDMA_LOCK_FIRST_SPINS 1000
/*
 * How often a waiter spins after each sleep. That is enough to get the lock between two polls of a
 * thread that keeps polling.
 */
#define PVRDMA_LOCK_LATER_SPINS 32
#define PVRDMA_LOCK_MIN_SLEEP_NS (50 * PVRDMA_NS_PER_US)
#define PVRDMA_LOCK_MAX_SLEEP_NS (400 * PVRDMA_NS_PER_US)

static bool pvrdma_lock_spin(struct pvrdma_lock *lock, int nspins)
{
	while (nspins--) {
		if (!__atomic_load_n(&lock->is_held, __ATOMIC_RELAXED) && pvrdma_trylock(lock))
			return true;
		pvrdma_cpu_relax();
	}
	return false;
}

/*
 * Unlocking wakes nobody, so each sleep has a timeout. The sleep is a futex wait because
 * nanosleep() is a cancellation point, and a thread must not be cancelled inside a verb.
 */
__cold void pvrdma_lock_contended(struct pvrdma_lock *lock)
{
	struct timespec timeout = { .tv_nsec = PVRDMA_LOCK_MIN_SLEEP_NS };
	int saved_errno = errno;

	if (pvrdma_lock_spin(lock, PVRDMA_LOCK_FIRST_SPINS))
		return;
	do {
		syscall(SYS_futex, &lock->is_held, FUTEX_WAIT_PRIVATE, true, &timeout);
		timeout.tv_nsec = min_t(long, 2 * timeout.tv_nsec, PVRDMA_LOCK_MAX_SLEEP_NS);
	} while (!pvrdma_lock_spin(lock, PVRDMA_LOCK_LATER_SPINS));
	errno = saved_errno;
}
