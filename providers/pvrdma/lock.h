/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A queue's lock, which is elided when the application promises to use one thread.
 *
 * Uncontended, it costs what a spin lock does: one atomic exchange and a plain store. Unlike
 * pthread_spin_lock(), a waiter soon sleeps, so a real-time thread cannot starve the holder.
 */
#ifndef PVRDMA_LOCK_H
#define PVRDMA_LOCK_H

#include <stdbool.h>

#include "compat/helpers.h"

/**
 * struct pvrdma_lock - the lock of a work queue, a backlog or a CQ
 * @is_held: a thread holds the lock; accessed atomically
 * @elided: the application has promised to use one thread, so locking always succeeds at once
 */
struct pvrdma_lock {
	int is_held;
	bool elided;
};

void pvrdma_lock_contended(struct pvrdma_lock *lock);

static inline void pvrdma_lock_init(struct pvrdma_lock *lock, bool elided)
{
	*lock = (struct pvrdma_lock){ .elided = elided };
}

static inline bool pvrdma_trylock(struct pvrdma_lock *lock)
{
	return unlikely(lock->elided) ||
	       !__atomic_exchange_n(&lock->is_held, true, __ATOMIC_ACQUIRE);
}

static inline void pvrdma_lock(struct pvrdma_lock *lock)
{
	if (unlikely(!pvrdma_trylock(lock)))
		pvrdma_lock_contended(lock);
}

static inline void pvrdma_unlock(struct pvrdma_lock *lock)
{
	__atomic_store_n(&lock->is_held, false, __ATOMIC_RELEASE);
}

#endif
