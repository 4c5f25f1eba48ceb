/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rings the doorbells that user contexts leave waiting. backstop.c says when. */
#ifndef PVRDMA_RDMA_BACKSTOP_H
#define PVRDMA_RDMA_BACKSTOP_H

#include <linux/hrtimer.h>
#include <pvrdma/backstop.h>

struct pvrdma_context;

/**
 * struct pvrdma_backstop - an adapter's one timer, shared by all its user contexts
 * @timer: expires in hard interrupt context, also on PREEMPT_RT, where a spinning real-time thread
 *	could otherwise starve it. Each expiry is a tick.
 * @lock: guards @scanned, @nscanned, the three counters and every &struct pvrdma_notes. It is held
 *	from clearing a note until its doorbell has been rung.
 * @scanned: the user contexts whose pages each tick scans, in the order in which it does
 * @nscanned: the length of @scanned. The timer runs while this is not zero.
 * @nticks: how often the timer has expired
 * @nstarts: how often a provider has called PVRDMA_METHOD_START_BACKSTOP
 * @nmisses: how many notes the timer has rung for that the provider had not begun to ring for
 *
 * @nticks, @nstarts and @nmisses are also read without @lock, for "rdma statistic".
 */
struct pvrdma_backstop {
	struct hrtimer timer;
	raw_spinlock_t lock;
	struct list_head scanned;
	u32 nscanned;
	unsigned long nticks;
	unsigned long nstarts;
	unsigned long nmisses;
};

/**
 * enum pvrdma_notes_state - whether the timer scans a user context's page of notes
 * @PVRDMA_NOTES_IDLE: it does not, until the provider starts the backstop
 * @PVRDMA_NOTES_SCANNED: it does, until the page has stayed unused for a while
 * @PVRDMA_NOTES_CLOSED: it does not and cannot be started, because the device has lost the context
 *	or is about to. The driver rings no doorbell for the context.
 */
enum pvrdma_notes_state {
	PVRDMA_NOTES_IDLE,
	PVRDMA_NOTES_SCANNED,
	PVRDMA_NOTES_CLOSED,
};

/**
 * struct pvrdma_notes - a user context's part of the backstop
 * @page: the notes. The process maps this page, and can write anything to it at any time.
 * @state: whether the timer scans @page
 * @node: in &pvrdma_backstop.scanned, while @state is PVRDMA_NOTES_SCANNED
 * @quiet_ticks: how many ticks in a row have found no note waiting and no slot changed
 * @linger_ticks: after how many quiet ticks the timer stops scanning @page
 * @seen: what the last scan found in each slot
 *
 * The pointer @page is constant. &pvrdma_backstop.lock guards the fields from @state to @seen.
 */
struct pvrdma_notes {
	struct pvrdma_backstop_page *page;
	enum pvrdma_notes_state state;
	struct list_head node;
	u32 quiet_ticks;
	u32 linger_ticks;
	u64 seen[PVRDMA_BACKSTOP_SLOTS];
};

/**
 * pvrdma_backstop_init() - set up an adapter's backstop, with its timer stopped
 * @backstop: the backstop, zeroed
 */
void pvrdma_backstop_init(struct pvrdma_backstop *backstop);

/**
 * pvrdma_backstop_cleanup() - stop the timer, and wait for a tick that is running
 * @backstop: the backstop of an adapter that has no user context left
 */
void pvrdma_backstop_cleanup(struct pvrdma_backstop *backstop);

/**
 * pvrdma_backstop_sync() - wait for a tick, or any other ringing for a note, that is in progress
 * @backstop: the backstop
 *
 * On return, the backstop no longer uses any object that was taken out of its table before the
 * call.
 *
 * Context: Interrupts must be enabled. Takes @backstop->lock.
 */
void pvrdma_backstop_sync(struct pvrdma_backstop *backstop);

/**
 * pvrdma_backstop_start() - have the timer scan a user context's notes
 * @context: the user context, whose provider has called PVRDMA_METHOD_START_BACKSTOP
 *
 * Context: Process context. Takes the backstop's lock.
 * Return: 0, -EBUSY if the timer already scans as many contexts as it may, or -EIO if the context's
 *	notes are closed. After an error the provider rings its doorbell itself.
 */
int pvrdma_backstop_start(struct pvrdma_context *context);

/**
 * pvrdma_backstop_ring_all() - ring all of a user context's waiting doorbells now
 * @context: the user context
 *
 * On return, the device has had a doorbell for every post that the context finished before the
 * call. If the context's notes are closed, nothing is rung.
 *
 * Context: Process context. Takes the backstop's lock.
 */
void pvrdma_backstop_ring_all(struct pvrdma_context *context);

/**
 * pvrdma_backstop_close() - ring a user context's waiting doorbells, and then stop serving it
 * @context: the user context, which is being destroyed or is losing its doorbell page
 *
 * Until pvrdma_backstop_open(), the backstop writes neither to the context's page of notes nor to
 * its doorbell page.
 *
 * Context: Process context. Takes the backstop's lock.
 */
void pvrdma_backstop_close(struct pvrdma_context *context);

/**
 * pvrdma_backstop_open() - let a user context's provider start the backstop
 * @context: the user context, which has just been created or restored on the device
 *
 * Context: Process context. Takes the backstop's lock.
 */
void pvrdma_backstop_open(struct pvrdma_context *context);

#endif
