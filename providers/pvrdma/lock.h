/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A queue's lock, which is elided when the application promises to use one thread.
 *
 * It sleeps rather than spins: in a guest, the holder's CPU may not be running at all.
 */
#ifndef PVRDMA_LOCK_H
#define PVRDMA_LOCK_H

#include <pthread.h>
#include <stdbool.h>

struct pvrdma_lock {
	bool elided;
	pthread_mutex_t mutex;
};

static inline void pvrdma_lock_init(struct pvrdma_lock *lock, bool elided)
{
	lock->elided = elided;
	pthread_mutex_init(&lock->mutex, NULL);
}

static inline void pvrdma_lock_fini(struct pvrdma_lock *lock)
{
	pthread_mutex_destroy(&lock->mutex);
}

static inline void pvrdma_lock(struct pvrdma_lock *lock)
{
	if (!lock->elided)
		pthread_mutex_lock(&lock->mutex);
}

static inline void pvrdma_unlock(struct pvrdma_lock *lock)
{
	if (!lock->elided)
		pthread_mutex_unlock(&lock->mutex);
}

#endif
