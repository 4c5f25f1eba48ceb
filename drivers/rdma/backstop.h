/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rings the doorbells that user contexts leave waiting. <pvrdma/backstop.h> has the protocol. */
#ifndef PVRDMA_RDMA_BACKSTOP_H
#define PVRDMA_RDMA_BACKSTOP_H

#include <linux/hrtimer.h>
#include <pvrdma/backstop.h>

struct pvrdma_context;

/**
 * struct pvrdma_backstop - an adapter's one timer, shared by all its user contexts
 * @timer: expires in hard interrupt context, also on PREEMPT_RT, where a spinning real-time
 *	thread could otherwise starve it
 * @lock: guards all below, and every &struct pvrdma_notes. It is held while a note is rung.
 * @scanned: the contexts whose pages the timer looks at
 * @nscanned: their number
 * @nticks: how often the timer has expired
 * @nstarts: how many system calls have asked for it
 * @nmisses: how many abandoned notes it has rung for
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

enum pvrdma_notes_state {
	PVRDMA_NOTES_IDLE, /* until the provider starts the backstop */
	PVRDMA_NOTES_SCANNED, /* until the page has stayed empty for a while */
	PVRDMA_NOTES_CLOSED, /* while the device does not have the context */
};

/**
 * struct pvrdma_notes - a user context's part of the backstop
 * @page: mapped by the process, which can write anything to it at any time
 * @state: whether the timer looks at @page
 * @node: in &pvrdma_backstop.scanned
 * @quiet_ticks: ticks since one last found a note, or a trace of one
 * @linger_ticks: how many quiet ticks end the watch
 * @seen: each note as the last tick found it
 */
struct pvrdma_notes {
	struct pvrdma_backstop_page *page;
	enum pvrdma_notes_state state;
	struct list_head node;
	u32 quiet_ticks;
	u32 linger_ticks;
	u64 seen[PVRDMA_BACKSTOP_SLOTS];
};

void pvrdma_backstop_init(struct pvrdma_backstop *backstop);
void pvrdma_backstop_cleanup(struct pvrdma_backstop *backstop);
/* Waits until the timer has let go of any object that has been taken out of its table. */
void pvrdma_backstop_sync(struct pvrdma_backstop *backstop);

int pvrdma_backstop_start(struct pvrdma_context *context);
/* On return, the device has had a doorbell for every post that the context has finished. */
void pvrdma_backstop_ring_all(struct pvrdma_context *context);
/* Flushes, and then leaves the context's two pages alone until it is opened. */
void pvrdma_backstop_close(struct pvrdma_context *context);
void pvrdma_backstop_open(struct pvrdma_context *context);

#endif
