// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Signals and scheduling for the backstop's thread. */

#include <signal.h>

#include "thread.h"

/* It starts with every signal blocked, so that it never takes the application's. */
int pvrdma_thread_create(pthread_t *thread, void *(*run)(void *arg), void *arg)
{
	sigset_t all, saved;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	err = pthread_create(thread, NULL, run, arg);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return err;
}

/* The C library answers from its own record, with no system call after the first. */
bool pvrdma_thread_is_realtime(void)
{
	struct sched_param param;
	int policy;

	return pthread_getschedparam(pthread_self(), &policy, &param) || param.sched_priority;
}
