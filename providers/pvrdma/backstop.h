/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps a context's open batches, and has each one rung by a poll or else by a thread. */
#ifndef PVRDMA_BACKSTOP_H
#define PVRDMA_BACKSTOP_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <ccan/list.h>

/* What batching knows of a CQ. */
struct pvrdma_poller {
	atomic_uint polls;
	atomic_bool has_batches;
};

/* A queue, as the backstop sees it. */
struct pvrdma_watch {
	struct pvrdma_poller *pollers[2]; /* the CQs of its QP; NULL for an SRQ */
	void (*ring)(struct pvrdma_watch *watch, bool overdue);
	pthread_mutex_t ring_mutex; /* held around ring() */

	/* Guarded by the backstop's mutex. */
	struct list_node entry;
	bool listed;
	bool in_grace;
	pthread_t poster;
	uint64_t due_ns;
};

enum pvrdma_backstop_state {
	PVRDMA_BACKSTOP_UNSTARTED,
	PVRDMA_BACKSTOP_TICKING,
	PVRDMA_BACKSTOP_ASLEEP,
	PVRDMA_BACKSTOP_STOPPED,
};

struct pvrdma_backstop {
	pid_t pid;
	atomic_uintptr_t last_poster; /* of the newest batch, until it polls */

	pthread_mutex_t mutex; /* guards the rest */
	pthread_cond_t wakeup;
	struct list_head watches;
	enum pvrdma_backstop_state state;
	bool was_used; /* since the thread last looked */
	pthread_t thread;
};

void pvrdma_backstop_init(struct pvrdma_backstop *backstop);
void pvrdma_backstop_fini(struct pvrdma_backstop *backstop);
bool pvrdma_backstop_is_inherited(const struct pvrdma_backstop *backstop);
bool pvrdma_backstop_watch(struct pvrdma_backstop *backstop, struct pvrdma_watch *watch,
			   uint64_t now_ns);
void pvrdma_backstop_forget(struct pvrdma_backstop *backstop, struct pvrdma_watch *watch);
void pvrdma_backstop_flush(struct pvrdma_backstop *backstop, struct pvrdma_poller *poller);

/* The cheap test for whether pvrdma_backstop_flush() may have anything to ring. */
static inline bool pvrdma_backstop_has_awaited(struct pvrdma_backstop *backstop,
					       struct pvrdma_poller *poller)
{
	return atomic_load(&poller->has_batches) ||
	       atomic_load(&backstop->last_poster) == (uintptr_t)pthread_self();
}

#endif
