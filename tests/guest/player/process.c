// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The threads of a process, and the ways in which it stops or ends. */

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "actions.h"
#include "process.h"

#define STACK_BYTES (256 << 10)

struct process self;

static const struct script *playing;
static int own_process;
static sem_t may_end;

static void *play_thread(void *number)
{
	for (const struct step *step = playing->steps; step < playing->steps + playing->nsteps;
	     step++) {
		if (step->process != own_process || step->thread != (intptr_t)number)
			continue;
		board_await_turn(step);
		step->action->run(step);
		/* Only the supervisor can tell when a process has left. */
		if (step->action->run != play_leave)
			board_finish(step, true);
	}

	/* A thread that ended now would race with "count_threads". */
	while (sem_wait(&may_end))
		;
	return NULL;
}

void process_play(const struct script *script, int process)
{
	pthread_attr_t attr;
	pthread_t thread;

	playing = script;
	own_process = process;
	CHECK(!sem_init(&may_end, 0, 0));
	CHECK(!pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, STACK_BYTES));
	for (intptr_t number = 1; number < script->nthreads[process]; number++)
		CHECK_EQ(pthread_create(&thread, &attr, play_thread, (void *)number), 0);
	pthread_exit(play_thread(NULL));
}

/* Makes no verbs call for @us. */
void play_pause(const struct step *step)
{
	CHECK(!usleep(step->arg.us));
}

void play_count_threads(const struct step *step)
{
	struct stat tasks;

	/* A directory has two links, and one more for each directory in it. */
	CHECK(!stat("/proc/self/task", &tasks));
	record(step, "threads: %d, of which the program made %d", (int)tasks.st_nlink - 2,
	       playing->nthreads[own_process]);
}

void play_leave(const struct step *step)
{
	switch (step->arg.by) {
	case BY_EXIT:
		exit(0);
	case BY_QUICK_EXIT:
		_exit(0);
	case BY_LAST_THREAD:
		for (int i = 1; i < playing->nthreads[own_process]; i++)
			CHECK(!sem_post(&may_end));
		pthread_exit(NULL);
	case BY_EXEC:
		/* It is linked statically, and so starts much sooner than /bin/true. */
		CHECK(!execl("/usr/bin/busybox", "true", NULL));
		break;
	default:
		CHECK(!raise(step->arg.by == BY_KILL ? SIGKILL : SIGSTOP));
	}
}

/* Continues the stopped process @target, where a is 1. */
void play_resume(const struct step *step)
{
	CHECK(!kill(board->processes[step->arg.target - 1].pid, SIGCONT));
}
