/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeps a user context's waiting doorbells as notes, in a page that it shares with the driver.
 *
 * backstop.c explains how a note is written and rung for, and <pvrdma/backstop.h> has the protocol
 * that the provider and the driver follow.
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

/**
 * struct pvrdma_batch_cq - what batching knows of a CQ
 * @polls: how often the CQ has been polled. Written under the CQ's lock, and read without it.
 *
 * The address of this structure also identifies the CQ to pvrdma_backstop_awaited().
 */
struct pvrdma_batch_cq {
	atomic_uint polls;
};

/**
 * struct pvrdma_slot - the provider's private data about the last note in one slot of the page
 * @thread: the thread that wrote the note
 * @cqs: the addresses of the &struct pvrdma_batch_cq of the two CQs of the note's QP; 0 for an SRQ
 * @mutex: held to write a new note, and to ring for a note without its queue's lock
 * @header: the header page of the note's queue; guarded by @mutex
 *
 * Every short poll and arm reads @thread and @cqs without @mutex. To keep their cache line shared,
 * they are written only when their values change.
 */
struct pvrdma_slot {
	atomic_uintptr_t thread;
	atomic_uintptr_t cqs[2];

	__cacheline_aligned pthread_mutex_t mutex;
	const struct pvrdma_queue_header *header;
};

/**
 * struct pvrdma_backstop - the waiting doorbells of one user context
 * @context: the user context, for the system call that starts the driver's timer
 * @uar: its doorbell page
 * @counters: its counter pages
 * @page: the page of notes that is shared with the driver; NULL if no doorbell may wait
 * @backoff: how long posts must ring at once after a miss
 * @nqueues: how many queues have ever been assigned a slot
 * @used_slots: a bit for each slot that may hold a note. A bit changes under its slot's mutex.
 * @slots: the private data of each slot of @page
 */
struct pvrdma_backstop {
	struct ibv_context *context;
	struct pvrdma_uar *uar;
	struct pvrdma_counters *counters;
	struct pvrdma_backstop_page *page;
	struct pvrdma_backoff backoff;
	atomic_uint nqueues;
	atomic_ullong used_slots;
	struct pvrdma_slot *slots;
};

/**
 * struct pvrdma_note - a queue's use of its slot, which other queues may share
 * @queue: the bits of a note that name the queue, from pvrdma_note_for()
 * @header: the queue's header page
 * @cqs: the QP's send CQ and receive CQ; both NULL for an SRQ
 * @slot: the number of the queue's slot
 * @written: the last note that the queue wrote there; guarded by the queue's lock
 */
struct pvrdma_note {
	uint64_t queue;
	const struct pvrdma_queue_header *header;
	struct pvrdma_batch_cq *cqs[2];
	unsigned int slot;
	uint64_t written;
};

/**
 * pvrdma_backstop_map() - map the page of notes, so that doorbells may wait
 * @backstop: the backstop, with its @context set
 *
 * Call this only if the driver has announced PVRDMA_FEATURE_BACKSTOP. The in-tree driver would map
 * its doorbell page instead.
 *
 * Return: 0, or a positive errno.
 */
int pvrdma_backstop_map(struct pvrdma_backstop *backstop);

/**
 * pvrdma_backstop_unmap() - unmap the page of notes, if it was mapped
 * @backstop: the backstop
 *
 * The driver rings for any notes that are left, before it destroys their queues.
 */
void pvrdma_backstop_unmap(struct pvrdma_backstop *backstop);

/**
 * pvrdma_backstop_assign_slot() - choose the slot for a new queue's notes
 * @backstop: the backstop
 *
 * Return: The slot's number. Slots are assigned in rotation, so several queues may share one.
 */
unsigned int pvrdma_backstop_assign_slot(struct pvrdma_backstop *backstop);

/**
 * pvrdma_note_write() - leave a queue's doorbell waiting, and start the driver's timer if need be
 * @backstop: the backstop
 * @note: the queue's note
 *
 * Context: The caller holds the queue's lock, and has published the tail.
 * Return: false if the caller must ring, because the slot is busy or the timer cannot be started.
 */
bool pvrdma_note_write(struct pvrdma_backstop *backstop, struct pvrdma_note *note);

/**
 * pvrdma_note_still_waits() - test whether a post can join the batch of the queue's last note
 * @backstop: the backstop
 * @note: the queue's note
 *
 * Context: The caller holds the queue's lock, and has published the tail.
 * Return: true if nobody has begun to ring for the note, so that its doorbell will cover that tail.
 */
bool pvrdma_note_still_waits(const struct pvrdma_backstop *backstop,
			     const struct pvrdma_note *note);

/**
 * pvrdma_note_ring() - ring for the queue's last note, and clear it
 * @backstop: the backstop
 * @note: the queue's note
 *
 * Context: The caller holds the queue's lock.
 * Return: false, without ringing, if another thread or the driver has already taken the note.
 */
bool pvrdma_note_ring(struct pvrdma_backstop *backstop, const struct pvrdma_note *note);

/**
 * pvrdma_backstop_awaited() - find the doorbells that a thread must ring before it waits on a CQ
 * @backstop: the backstop
 * @cq: the CQ that the thread is arming, or whose poll is about to come back short
 *
 * These are the doorbells of the QPs that use @cq, and those whose notes this thread wrote. The
 * second kind is included because the reply to a send on one QP may arrive on another.
 *
 * Context: Takes no lock.
 * Return: A bit for each slot to pass to pvrdma_backstop_ring_awaited().
 */
uint64_t pvrdma_backstop_awaited(struct pvrdma_backstop *backstop,
				 const struct pvrdma_batch_cq *cq);

/**
 * pvrdma_backstop_ring_awaited() - ring for the notes in several slots
 * @backstop: the backstop
 * @slots: a bit for each slot, from pvrdma_backstop_awaited()
 *
 * Context: Takes each slot's mutex in turn. No queue's lock is needed.
 * Return: The number of doorbells rung.
 */
unsigned int pvrdma_backstop_ring_awaited(struct pvrdma_backstop *backstop, uint64_t slots);

/**
 * pvrdma_backstop_ring_slot() - ring for the note in one slot, if there is one
 * @backstop: the backstop
 * @slot: the slot's number
 *
 * If another thread's poll or arm is ringing for the note, this waits until it has finished.
 *
 * Context: Takes the slot's mutex. No queue's lock is needed.
 * Return: The number of doorbells rung, which is 0 or 1.
 */
unsigned int pvrdma_backstop_ring_slot(struct pvrdma_backstop *backstop, unsigned int slot);

/* The driver's count of the notes that its timer has had to ring for. */
static inline uint32_t pvrdma_backstop_misses(const struct pvrdma_backstop *backstop)
{
	return __atomic_load_n(&backstop->page->nmisses, __ATOMIC_RELAXED);
}

#endif
