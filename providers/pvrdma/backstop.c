// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sees to it that no batch waits for long. Its queue may ring first, so ring() can be idle. */

#include <unistd.h>

#include <config.h>
#include <ccan/array_size.h>
#include <ccan/minmax.h>

#include "backstop.h"
#include "clock.h"
#include "thread.h"

/*
 * An old batch gets a period of grace before it counts as abandoned. Its poster may
 * merely have lost the CPU, and batching should not be blamed for that.
 */
#define PVRDMA_BACKSTOP_DELAY_NS (600 * PVRDMA_NS_PER_US)
#define PVRDMA_BACKSTOP_GRACE_NS (200 * PVRDMA_NS_PER_US)

void pvrdma_backstop_init(struct pvrdma_backstop *backstop)
{
	pthread_condattr_t attr;

	*backstop = (struct pvrdma_backstop){ .pid = getpid() };
	list_head_init(&backstop->watches);
	pthread_mutex_init(&backstop->mutex, NULL);
	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, PVRDMA_CLOCK);
	pthread_cond_init(&backstop->wakeup, &attr);
	pthread_condattr_destroy(&attr);
}

/* A child of fork() has neither the thread nor the doorbell page, and may find a mutex held. */
bool pvrdma_backstop_is_inherited(const struct pvrdma_backstop *backstop)
{
	return backstop->pid != getpid();
}

static void pvrdma_watch_unlist(struct pvrdma_watch *watch)
{
	if (watch->listed)
		list_del(&watch->entry);
	watch->listed = false;
}

static void pvrdma_watch_move(struct pvrdma_watch *watch, struct list_head *list)
{
	pvrdma_watch_unlist(watch);
	list_add_tail(list, &watch->entry);
	watch->listed = true;
}

/*
 * Rings every queue of @list. The backstop's mutex is dropped for each exit, during
 * which ring_mutex keeps the queue alive and others may take watches off the list.
 */
static void pvrdma_backstop_ring_all(struct pvrdma_backstop *backstop, struct list_head *list,
				     bool overdue)
{
	struct pvrdma_watch *watch;

	while ((watch = list_top(list, struct pvrdma_watch, entry))) {
		pvrdma_watch_unlist(watch);
		pthread_mutex_lock(&watch->ring_mutex);
		pthread_mutex_unlock(&backstop->mutex);
		watch->ring(watch, overdue);
		pthread_mutex_unlock(&watch->ring_mutex);
		pthread_mutex_lock(&backstop->mutex);
	}
}

/* Rings the abandoned batches. Returns when to look again. */
static uint64_t pvrdma_backstop_look(struct pvrdma_backstop *backstop)
{
	uint64_t now_ns = pvrdma_now_ns();
	uint64_t next_ns = now_ns + PVRDMA_BACKSTOP_DELAY_NS;
	struct pvrdma_watch *watch, *next;
	LIST_HEAD(abandoned);

	list_for_each_safe(&backstop->watches, watch, next, entry) {
		if (watch->due_ns <= now_ns && !watch->in_grace) {
			watch->in_grace = true;
			watch->due_ns = now_ns + PVRDMA_BACKSTOP_GRACE_NS;
		}
		if (watch->due_ns <= now_ns)
			pvrdma_watch_move(watch, &abandoned);
		else
			next_ns = min(next_ns, watch->due_ns);
	}
	pvrdma_backstop_ring_all(backstop, &abandoned, true);
	return next_ns;
}

/* Ticks for as long as batches keep coming, so that a stream pays for no wake-ups. */
static void pvrdma_backstop_wait(struct pvrdma_backstop *backstop, uint64_t until_ns)
{
	struct timespec until = {
		.tv_sec = until_ns / PVRDMA_NS_PER_S,
		.tv_nsec = until_ns % PVRDMA_NS_PER_S,
	};

	if (backstop->was_used || !list_empty(&backstop->watches)) {
		backstop->was_used = false;
		pthread_cond_timedwait(&backstop->wakeup, &backstop->mutex, &until);
		return;
	}
	backstop->state = PVRDMA_BACKSTOP_ASLEEP;
	while (backstop->state == PVRDMA_BACKSTOP_ASLEEP)
		pthread_cond_wait(&backstop->wakeup, &backstop->mutex);
}

static void *pvrdma_backstop_run(void *arg)
{
	struct pvrdma_backstop *backstop = arg;

	pthread_setname_np(pthread_self(), "pvrdma-backstop");
	pthread_mutex_lock(&backstop->mutex);
	for (;;) {
		uint64_t next_ns = pvrdma_backstop_look(backstop);

		if (backstop->state == PVRDMA_BACKSTOP_STOPPED)
			break;
		pvrdma_backstop_wait(backstop, next_ns);
	}
	pthread_mutex_unlock(&backstop->mutex);
	return NULL;
}

static void pvrdma_backstop_start(struct pvrdma_backstop *backstop)
{
	int err = pvrdma_thread_create(&backstop->thread, pvrdma_backstop_run, backstop);

	backstop->state = err ? PVRDMA_BACKSTOP_STOPPED : PVRDMA_BACKSTOP_TICKING;
}

void pvrdma_backstop_fini(struct pvrdma_backstop *backstop)
{
	bool has_thread;

	if (pvrdma_backstop_is_inherited(backstop))
		return;

	pthread_mutex_lock(&backstop->mutex);
	pvrdma_backstop_ring_all(backstop, &backstop->watches, false);
	has_thread = backstop->state == PVRDMA_BACKSTOP_TICKING ||
		     backstop->state == PVRDMA_BACKSTOP_ASLEEP;
	backstop->state = PVRDMA_BACKSTOP_STOPPED;
	pthread_cond_signal(&backstop->wakeup);
	pthread_mutex_unlock(&backstop->mutex);

	if (has_thread)
		pthread_join(backstop->thread, NULL);
	pthread_cond_destroy(&backstop->wakeup);
	pthread_mutex_destroy(&backstop->mutex);
}

static void pvrdma_backstop_list(struct pvrdma_backstop *backstop, struct pvrdma_watch *watch,
				 uint64_t now_ns)
{
	pvrdma_watch_move(watch, &backstop->watches);
	watch->due_ns = now_ns + PVRDMA_BACKSTOP_DELAY_NS;
	watch->in_grace = false;
	watch->poster = pthread_self();
	backstop->was_used = true;

	atomic_store(&backstop->last_poster, (uintptr_t)watch->poster);
	for (size_t i = 0; i < ARRAY_SIZE(watch->pollers); i++) {
		if (watch->pollers[i])
			atomic_store(&watch->pollers[i]->has_batches, true);
	}
}

/* Takes charge of a batch that was just opened. If it cannot, the caller must ring. */
bool pvrdma_backstop_watch(struct pvrdma_backstop *backstop, struct pvrdma_watch *watch,
			   uint64_t now_ns)
{
	bool was_asleep, is_running;

	/* If it went on to spin, it would keep the backstop off its CPU. */
	if (pvrdma_thread_is_realtime())
		return false;

	pthread_mutex_lock(&backstop->mutex);
	if (backstop->state == PVRDMA_BACKSTOP_UNSTARTED)
		pvrdma_backstop_start(backstop);
	was_asleep = backstop->state == PVRDMA_BACKSTOP_ASLEEP;
	is_running = backstop->state != PVRDMA_BACKSTOP_STOPPED;
	if (is_running) {
		backstop->state = PVRDMA_BACKSTOP_TICKING;
		pvrdma_backstop_list(backstop, watch, now_ns);
	}
	pthread_mutex_unlock(&backstop->mutex);

	if (was_asleep)
		pthread_cond_signal(&backstop->wakeup);
	return is_running;
}

/* Once this has returned, and ring_mutex has been free, nobody here refers to @watch. */
void pvrdma_backstop_forget(struct pvrdma_backstop *backstop, struct pvrdma_watch *watch)
{
	pthread_mutex_lock(&backstop->mutex);
	pvrdma_watch_unlist(watch);
	pthread_mutex_unlock(&backstop->mutex);
}

/*
 * For a thread that is about to wait on @poller's CQ. Rings the batches that feed that
 * CQ, and those that the thread opened itself, since the answer to one queue may come
 * on another.
 */
void pvrdma_backstop_flush(struct pvrdma_backstop *backstop, struct pvrdma_poller *poller)
{
	pthread_t self = pthread_self();
	struct pvrdma_watch *watch, *next;
	LIST_HEAD(awaited);

	pthread_mutex_lock(&backstop->mutex);
	atomic_store(&poller->has_batches, false);
	if (atomic_load(&backstop->last_poster) == (uintptr_t)self)
		atomic_store(&backstop->last_poster, 0);
	list_for_each_safe(&backstop->watches, watch, next, entry) {
		if (watch->pollers[0] == poller || watch->pollers[1] == poller ||
		    pthread_equal(watch->poster, self))
			pvrdma_watch_move(watch, &awaited);
	}
	pvrdma_backstop_ring_all(backstop, &awaited, false);
	pthread_mutex_unlock(&backstop->mutex);
}
