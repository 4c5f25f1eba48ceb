/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What it takes to run a thread of ours inside somebody else's process. */
#ifndef PVRDMA_THREAD_H
#define PVRDMA_THREAD_H

#include <pthread.h>
#include <stdbool.h>

int pvrdma_thread_create(pthread_t *thread, void *(*run)(void *arg), void *arg);
bool pvrdma_thread_is_realtime(void);

#endif
