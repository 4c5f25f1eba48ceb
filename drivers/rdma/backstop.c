// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Rings the doorbells that user contexts leave waiting.
 *
 * Each doorbell is a VM exit, so the provider lets a batch of posts share one. While that doorbell
 * waits, a note names it in a page that the user context shares with the driver. The doorbell is
 * rung by whichever of these comes first:
 *
 * 1. The provider, when it ends the batch: for example, when the batch is full or old, or the
 *    application arms the CQ or polls it empty. This is the usual case, and needs no help here.
 * 2. The timer, in pvrdma_backstop_tick(), when two ticks in a row find the same note, which is
 *    after 0.4 to 0.8 ms. This is a miss. It covers an application that posts and then makes no
 *    further call, or loses its CPU.
 * 3. pvrdma_backstop_ring_all(), before any command for one of the context's objects, so that the
 *    command cannot overtake a post. It also runs when the context is closed or loses its doorbell
 *    page.
 *
 * The timer runs only while some context is batching. A provider that finds is_ticking clear in its
 * page calls pvrdma_backstop_start() through an ioctl, and the timer drops the context again once
 * the page has stayed unused for a while.
 *
 * <pvrdma/backstop.h> has the format of a note, and the protocol by which both sides change one.
 */

#include "rdma/pvrdma.h"

/* A note waits for one to two periods. A provider that is still posting rings within 200 us. */
#define PVRDMA_BACKSTOP_PERIOD_NS (400 * NSEC_PER_USEC)
/*
 * For a context, a tick is busy if it finds a note or a changed slot in the page, and quiet if not.
 * The timer stops scanning the context after a number of quiet ticks. That number starts at the
 * minimum, and grows by one with each busy tick. So a stream of batches needs no system call after
 * a pause, and a lone batch costs few timer interrupts.
 */
#define PVRDMA_BACKSTOP_MIN_LINGER_TICKS 2
#define PVRDMA_BACKSTOP_MAX_LINGER_TICKS 25U
/* Limits on the contexts scanned and the doorbells rung in one tick, whatever the pages say. */
#define PVRDMA_BACKSTOP_MAX_SCANNED 128
#define PVRDMA_BACKSTOP_MAX_RINGS 16

static struct pvrdma_backstop *pvrdma_backstop_of(const struct pvrdma_context *context)
{
	return &context->object.adapter->backstop;
}

/*
 * A process can write any handle into a note, and it is unknown whether the device checks that a
 * doorbell comes from the page of the queue's owner (U24). So the driver checks.
 */
static bool pvrdma_context_owns_queue(const struct pvrdma_context *context, u64 note)
{
	bool is_srq = pvrdma_note_queue(note) == PVRDMA_NOTE_SRQ;
	enum pvrdma_kind kind = is_srq ? PVRDMA_KIND_SRQ : PVRDMA_KIND_QP;
	const struct pvrdma_object *queue;

	queue = pvrdma_table_find_live(context->object.adapter, kind, note & PVRDMA_NOTE_HANDLE);
	return queue && queue->context == context;
}

/*
 * Clears a slot and rings the doorbell that @note names. Returns false, and does neither, if the
 * slot no longer contains @note.
 */
static bool pvrdma_backstop_ring_note(struct pvrdma_context *context, int slot, u64 note)
{
	struct pvrdma_adapter *adapter = context->object.adapter;

	lockdep_assert_held(&adapter->backstop.lock);

	/*
	 * This is a full barrier. A post that found the note still there has relied on this
	 * doorbell, and the device must see that post's tail.
	 */
	if (cmpxchg64(&context->notes.page->slots[slot].note, note, note & PVRDMA_NOTE_SERIAL) !=
	    note)
		return false;

	if (pvrdma_context_owns_queue(context, note)) {
		pvrdma_count(adapter, PVRDMA_COUNTER_DOORBELLS, 1);
		pvrdma_uar_ring(&adapter->dev, context->object.memory.uar_index,
				pvrdma_note_offset(note), pvrdma_note_doorbell(note));
	}
	return true;
}

/* Rings for a note that two ticks have found. That is a miss, unless the provider was ringing. */
static void pvrdma_backstop_ring_overdue(struct pvrdma_context *context, int slot, u64 note)
{
	struct pvrdma_backstop *backstop = pvrdma_backstop_of(context);
	struct pvrdma_backstop_page *page = context->notes.page;

	if (!pvrdma_backstop_ring_note(context, slot, note) || note & PVRDMA_NOTE_RINGING)
		return;

	WRITE_ONCE(page->nmisses, READ_ONCE(page->nmisses) + 1);
	WRITE_ONCE(backstop->nmisses, backstop->nmisses + 1);
}

/*
 * Rings for up to @budget notes that have not changed since the last scan, and returns how many.
 * Sets @in_use if the provider has a note in the page, or has had one since the last scan.
 */
static int pvrdma_backstop_scan(struct pvrdma_context *context, int budget, bool *in_use)
{
	struct pvrdma_notes *notes = &context->notes;
	int nrung = 0;

	for (int slot = 0; slot < PVRDMA_BACKSTOP_SLOTS; slot++) {
		u64 note = READ_ONCE(notes->page->slots[slot].note);
		bool waits = pvrdma_note_queue(note) != PVRDMA_NOTE_CLEAR;
		bool is_new = note != notes->seen[slot];

		notes->seen[slot] = note;
		*in_use |= waits || is_new;
		if (waits && !is_new && nrung < budget) {
			pvrdma_backstop_ring_overdue(context, slot, note);
			nrung++;
		}
	}
	return nrung;
}

static void pvrdma_backstop_set_state(struct pvrdma_context *context, enum pvrdma_notes_state state)
{
	struct pvrdma_backstop *backstop = pvrdma_backstop_of(context);
	struct pvrdma_notes *notes = &context->notes;

	lockdep_assert_held(&backstop->lock);

	if (notes->state == PVRDMA_NOTES_SCANNED && state != PVRDMA_NOTES_SCANNED) {
		list_del(&notes->node);
		backstop->nscanned--;
	} else if (notes->state != PVRDMA_NOTES_SCANNED && state == PVRDMA_NOTES_SCANNED) {
		list_add_tail(&notes->node, &backstop->scanned);
		backstop->nscanned++;
		notes->linger_ticks = PVRDMA_BACKSTOP_MIN_LINGER_TICKS;
	}
	notes->state = state;
	notes->quiet_ticks = 0;
	WRITE_ONCE(notes->page->is_ticking, state == PVRDMA_NOTES_SCANNED);
}

static void pvrdma_backstop_count_busy_tick(struct pvrdma_context *context)
{
	struct pvrdma_notes *notes = &context->notes;

	notes->linger_ticks = min(notes->linger_ticks + 1, PVRDMA_BACKSTOP_MAX_LINGER_TICKS);
	pvrdma_backstop_set_state(context, PVRDMA_NOTES_SCANNED);
}

/*
 * is_ticking is cleared one tick before the scans end. A provider may have written a note and still
 * seen is_ticking set, and the last scan finds that note.
 */
static void pvrdma_backstop_count_quiet_tick(struct pvrdma_context *context)
{
	struct pvrdma_notes *notes = &context->notes;

	if (notes->quiet_ticks == notes->linger_ticks) {
		pvrdma_backstop_set_state(context, PVRDMA_NOTES_IDLE);
	} else if (++notes->quiet_ticks == notes->linger_ticks) {
		WRITE_ONCE(notes->page->is_ticking, false);
		/* Pairs with the provider, which writes its note and then reads is_ticking. */
		smp_mb();
	}
}

/* The period counts from the end of a tick, so that slow ticks cannot take up the whole CPU. */
static void pvrdma_backstop_schedule(struct pvrdma_backstop *backstop)
{
	hrtimer_start(&backstop->timer, PVRDMA_BACKSTOP_PERIOD_NS, HRTIMER_MODE_REL_HARD);
}

static enum hrtimer_restart pvrdma_backstop_tick(struct hrtimer *timer)
{
	struct pvrdma_backstop *backstop = container_of(timer, struct pvrdma_backstop, timer);
	struct pvrdma_context *context, *next;
	int budget = PVRDMA_BACKSTOP_MAX_RINGS;
	LIST_HEAD(served);

	raw_spin_lock(&backstop->lock);
	WRITE_ONCE(backstop->nticks, backstop->nticks + 1);
	list_for_each_entry_safe(context, next, &backstop->scanned, notes.node) {
		bool in_use = false;
		int nrung = pvrdma_backstop_scan(context, budget, &in_use);

		if (in_use)
			pvrdma_backstop_count_busy_tick(context);
		else
			pvrdma_backstop_count_quiet_tick(context);

		/* A context that was served goes last next time, so none can starve the others. */
		if (nrung)
			list_move_tail(&context->notes.node, &served);
		budget -= nrung;
	}
	list_splice_tail(&served, &backstop->scanned);

	if (backstop->nscanned)
		pvrdma_backstop_schedule(backstop);
	raw_spin_unlock(&backstop->lock);
	return HRTIMER_NORESTART;
}

static int pvrdma_backstop_add_context(struct pvrdma_context *context)
{
	struct pvrdma_backstop *backstop = pvrdma_backstop_of(context);
	enum pvrdma_notes_state state = context->notes.state;
	bool in_use = false;

	if (state == PVRDMA_NOTES_CLOSED)
		return -EIO;
	if (state == PVRDMA_NOTES_IDLE && backstop->nscanned == PVRDMA_BACKSTOP_MAX_SCANNED)
		return -EBUSY;

	/*
	 * If the timer is not running, record the notes now, with a budget of 0 so that none is
	 * rung. The first tick can then ring for them, after one period rather than two.
	 */
	if (!backstop->nscanned) {
		pvrdma_backstop_scan(context, 0, &in_use);
		pvrdma_backstop_schedule(backstop);
	}
	pvrdma_backstop_set_state(context, PVRDMA_NOTES_SCANNED);
	return 0;
}

int pvrdma_backstop_start(struct pvrdma_context *context)
{
	struct pvrdma_backstop *backstop = pvrdma_backstop_of(context);
	int err;

	raw_spin_lock_irq(&backstop->lock);
	WRITE_ONCE(backstop->nstarts, backstop->nstarts + 1);
	err = pvrdma_backstop_add_context(context);
	raw_spin_unlock_irq(&backstop->lock);
	return err;
}

static void pvrdma_backstop_ring_slot(struct pvrdma_context *context, int slot)
{
	const u64 *shared = &context->notes.page->slots[slot].note;
	struct pvrdma_backstop *backstop = pvrdma_backstop_of(context);

	/*
	 * Two attempts are needed. Between our read and our exchange, a thread of the provider may
	 * mark the note as ringing, and then lose its CPU before it rings. If the note changes a
	 * second time, that thread has rung.
	 */
	for (int attempt = 0; attempt < 2; attempt++) {
		u64 note = READ_ONCE(*shared);

		if (pvrdma_note_queue(note) == PVRDMA_NOTE_CLEAR)
			return;

		raw_spin_lock_irq(&backstop->lock);
		if (context->notes.state != PVRDMA_NOTES_CLOSED)
			pvrdma_backstop_ring_note(context, slot, note);
		raw_spin_unlock_irq(&backstop->lock);
	}
}

/* Most commands find no note, so the slots are ORed together and tested once. */
static bool pvrdma_backstop_has_notes(const struct pvrdma_backstop_page *page)
{
	const struct pvrdma_backstop_slot *slot = page->slots, *end = slot + PVRDMA_BACKSTOP_SLOTS;
	u64 any = 0;

	for (; slot < end; slot++)
		any |= READ_ONCE(slot->note);
	return pvrdma_note_queue(any) != PVRDMA_NOTE_CLEAR;
}

void pvrdma_backstop_ring_all(struct pvrdma_context *context)
{
	if (pvrdma_backstop_has_notes(context->notes.page)) {
		for (int slot = 0; slot < PVRDMA_BACKSTOP_SLOTS; slot++)
			pvrdma_backstop_ring_slot(context, slot);
	}

	/* A tick on another CPU may have cleared a note, and not yet rung its doorbell. */
	pvrdma_backstop_sync(pvrdma_backstop_of(context));
}

void pvrdma_backstop_close(struct pvrdma_context *context)
{
	struct pvrdma_backstop *backstop = pvrdma_backstop_of(context);

	pvrdma_backstop_ring_all(context);
	raw_spin_lock_irq(&backstop->lock);
	pvrdma_backstop_set_state(context, PVRDMA_NOTES_CLOSED);
	raw_spin_unlock_irq(&backstop->lock);
}

void pvrdma_backstop_open(struct pvrdma_context *context)
{
	struct pvrdma_backstop *backstop = pvrdma_backstop_of(context);

	raw_spin_lock_irq(&backstop->lock);
	pvrdma_backstop_set_state(context, PVRDMA_NOTES_IDLE);
	raw_spin_unlock_irq(&backstop->lock);
}

void pvrdma_backstop_sync(struct pvrdma_backstop *backstop)
{
	raw_spin_lock_irq(&backstop->lock);
	raw_spin_unlock_irq(&backstop->lock);
}

void pvrdma_backstop_init(struct pvrdma_backstop *backstop)
{
	raw_spin_lock_init(&backstop->lock);
	INIT_LIST_HEAD(&backstop->scanned);
	hrtimer_setup(&backstop->timer, pvrdma_backstop_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
}

void pvrdma_backstop_cleanup(struct pvrdma_backstop *backstop)
{
	hrtimer_cancel(&backstop->timer);
}
