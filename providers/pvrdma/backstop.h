/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A context's waiting doorbells, as notes in the page that it shares with the driver.
 *
 * A note is rung for by its queue's next post, by a poller, or else by the driver's timer.
 * <pvrdma/backstop.h> has the protocol.
 */
#ifndef PVRDMA_BACKSTOP_H
#define PVRDMA_BACKSTOP_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include <infiniband/verbs.h>
#include <pvrdma/backstop.h>

#include "batch.h"
#include "cacheline.h"
#include "counters.h"
#include "lost.h"
#include "uar.h"

/* What batching knows of a CQ. */
struct pvrdma_batch_cq {
	atomic_uint polls;
};

/* What only the provider needs to know of a slot. */
struct pvrdma_slot {
	/* Every poller reads these, so they are written only when they change. */
	atomic_uintptr_t thread; /* the thread that wrote the note */
	atomic_uintptr_t cqs[2]; /* the CQs of its QP */

	/* Held to write a new note, and by a poller that rings for one. */
	pthread_mutex_t mutex __cacheline_aligned;
	const struct pvrdma_queue_header *header; /* of the note's queue; guarded by the mutex */
};

struct pvrdma_backstop {
	struct ibv_context *context;
	struct pvrdma_uar *uar;
	struct pvrdma_counters *counters;
	struct pvrdma_backstop_page *page; /* NULL if no doorbell may wait */
	struct pvrdma_backoff backoff;
	atomic_uint nqueues; /* that have been given a slot */
	atomic_ullong used_slots; /* a bit for each that may hold a note; changed under its mutex */
	struct pvrdma_slot *slots;
};

/* A queue's use of its slot, which other queues may share. Guarded by the queue's lock. */
struct pvrdma_note {
	uint64_t queue; /* from pvrdma_note_for() */
	const struct pvrdma_queue_header *header;
	struct pvrdma_batch_cq *cqs[2]; /* the CQs of its QP; NULL for an SRQ */
	unsigned int slot;
	uint64_t written; /* the last note that the queue put there */
};

int pvrdma_backstop_map(struct pvrdma_backstop *backstop);
void pvrdma_backstop_unmap(struct pvrdma_backstop *backstop);
unsigned int pvrdma_backstop_assign_slot(struct pvrdma_backstop *backstop);

/* These need the queue's lock. */
bool pvrdma_note_write(struct pvrdma_backstop *backstop, struct pvrdma_note *note);
bool pvrdma_note_still_waits(const struct pvrdma_backstop *backstop,
			     const struct pvrdma_note *note);
bool pvrdma_note_ring(struct pvrdma_backstop *backstop, const struct pvrdma_note *note);

/* These do not. The flushes return how many doorbells they rang. */
uint64_t pvrdma_backstop_awaited(struct pvrdma_backstop *backstop,
				 const struct pvrdma_batch_cq *cq);
unsigned int pvrdma_backstop_ring_awaited(struct pvrdma_backstop *backstop, uint64_t slots);
unsigned int pvrdma_backstop_ring_slot(struct pvrdma_backstop *backstop, unsigned int slot);

static inline uint32_t pvrdma_backstop_misses(const struct pvrdma_backstop *backstop)
{
	return __atomic_load_n(&backstop->page->nmisses, __ATOMIC_RELAXED);
}

#endif
