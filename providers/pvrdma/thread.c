// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Signals and scheduling for the backstop's thread. */

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "thread.h"

/* The least that the kernel grants. */
#define PVRDMA_THREAD_SLICE_NS (100 * PVRDMA_NS_PER_US)

/* The start of struct sched_attr, whose header clashes with <sched.h> on older systems. */
struct pvrdma_sched_attr {
	uint32_t size;
	uint32_t policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime_ns;
	uint64_t deadline_ns;
	uint64_t period_ns;
};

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

/*
 * With a shorter slice, the calling thread preempts a spinning one as soon as it wakes, and
 * not at the next tick. That needs no privilege. Kernels before 6.12 ignore the request.
 */
void pvrdma_thread_make_prompt(void)
{
	struct pvrdma_sched_attr attr;

	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0))
		return;
	attr.runtime_ns = PVRDMA_THREAD_SLICE_NS;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

/* The C library answers from its own record, with no system call after the first. */
bool pvrdma_thread_is_realtime(void)
{
	struct sched_param param;
	int policy;

	return pthread_getschedparam(pthread_self(), &policy, &param) || param.sched_priority;
}
