// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Writes the notes that stand for waiting doorbells, and rings for them.
 *
 * A note is one word that names a queue, in a slot of a page that is shared with the driver. So
 * ringing for a note does not need the queue's lock. Besides a later post to the queue, any thread
 * that polls or arms a CQ can ring for it, and so can the driver. The driver does so before each
 * command for an object of the user context, and from its timer when two successive ticks find the
 * same note. doorbell.c has the whole list.
 *
 * Before ringing, a thread marks the note with PVRDMA_NOTE_RINGING by compare-and-swap, and other
 * threads then leave the note alone. The driver rings even for a marked note, in case the thread
 * has been stopped. A post that finds its queue's note unchanged after it has published its tail
 * knows that the doorbell is still to come, and need do nothing more.
 */

#include <sys/mman.h>
#include <unistd.h>

#include "backstop.h"
#include "compat/compat.h"

/* While at most this many bits of used_slots are set, a bit stays set after its note is cleared. */
#define PVRDMA_BACKSTOP_KEPT_SLOTS 8

int pvrdma_backstop_map(struct pvrdma_backstop *backstop)
{
	struct pvrdma_slot *slots = pvrdma_alloc_cachelines(PVRDMA_BACKSTOP_SLOTS * sizeof(*slots));
	void *page;

	if (!slots)
		return ENOMEM;
	page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    backstop->context->cmd_fd, PVRDMA_MMAP_BACKSTOP * getpagesize());
	if (page == MAP_FAILED) {
		free(slots);
		return errno;
	}

	backstop->page = page;
	backstop->slots = slots;
	for (int i = 0; i < PVRDMA_BACKSTOP_SLOTS; i++)
		pthread_mutex_init(&slots[i].mutex, NULL);
	return 0;
}

void pvrdma_backstop_unmap(struct pvrdma_backstop *backstop)
{
	if (!backstop->page)
		return;
	for (int i = 0; i < PVRDMA_BACKSTOP_SLOTS; i++)
		pthread_mutex_destroy(&backstop->slots[i].mutex);
	free(backstop->slots);
	munmap(backstop->page, getpagesize());
}

unsigned int pvrdma_backstop_assign_slot(struct pvrdma_backstop *backstop)
{
	return atomic_fetch_add(&backstop->nqueues, 1) % PVRDMA_BACKSTOP_SLOTS;
}

static uint64_t pvrdma_slot_load(const struct pvrdma_backstop *backstop, unsigned int slot)
{
	return __atomic_load_n(&backstop->page->slots[slot].note, __ATOMIC_SEQ_CST);
}

static bool pvrdma_slot_swap(struct pvrdma_backstop *backstop, unsigned int slot, __u64 from,
			     __u64 to)
{
	return __sync_bool_compare_and_swap(&backstop->page->slots[slot].note, from, to);
}

static bool pvrdma_note_is_waiting(uint64_t note)
{
	return pvrdma_note_queue(note) != PVRDMA_NOTE_CLEAR && !(note & PVRDMA_NOTE_RINGING);
}

/* Rings for @note and clears it, unless it has left the slot or somebody else is ringing for it. */
static bool pvrdma_slot_ring(struct pvrdma_backstop *backstop, unsigned int slot, uint64_t note)
{
	if (!pvrdma_note_is_waiting(note) ||
	    !pvrdma_slot_swap(backstop, slot, note, note | PVRDMA_NOTE_RINGING))
		return false;

	/* If the process is stopped here, the driver still finds the note and rings for it. */
	pvrdma_uar_write(backstop->uar, pvrdma_note_offset(note), pvrdma_note_doorbell(note));
	atomic_thread_fence(memory_order_seq_cst);
	pvrdma_slot_swap(backstop, slot, note | PVRDMA_NOTE_RINGING, note & PVRDMA_NOTE_SERIAL);
	return true;
}

static void pvrdma_store_if_changed(atomic_uintptr_t *field, uintptr_t value)
{
	if (atomic_load_explicit(field, memory_order_relaxed) != value)
		atomic_store_explicit(field, value, memory_order_relaxed);
}

/* Writes the queue's note, with the slot's mutex held. Fails if the slot is not clear. */
static bool pvrdma_slot_fill(struct pvrdma_backstop *backstop, struct pvrdma_note *note)
{
	struct pvrdma_slot *slot = &backstop->slots[note->slot];
	uint64_t clear = pvrdma_slot_load(backstop, note->slot) & PVRDMA_NOTE_SERIAL;
	uint64_t filled = (clear + PVRDMA_NOTE_SERIAL_ONE) | note->queue;

	if (!pvrdma_slot_swap(backstop, note->slot, clear, filled))
		return false;

	note->written = filled;
	slot->header = note->header;
	pvrdma_store_if_changed(&slot->thread, (uintptr_t)pthread_self());
	for (size_t i = 0; i < ARRAY_SIZE(slot->cqs); i++)
		pvrdma_store_if_changed(&slot->cqs[i], (uintptr_t)note->cqs[i]);
	if (!(atomic_load(&backstop->used_slots) & 1ULL << note->slot))
		atomic_fetch_or(&backstop->used_slots, 1ULL << note->slot);
	return true;
}

/* Has the driver's timer scan this user context's notes. Returns false if that fails. */
static bool pvrdma_backstop_start(struct pvrdma_backstop *backstop)
{
	if (!pvrdma_call_device_method(backstop->context->cmd_fd, RDMA_DRIVER_VMW_PVRDMA,
				       PVRDMA_METHOD_START_BACKSTOP))
		return true;
	/* Back off: a seccomp filter may refuse every attempt, and each costs a system call. */
	pvrdma_backoff_extend(&backstop->backoff);
	return false;
}

noinline bool pvrdma_note_write(struct pvrdma_backstop *backstop, struct pvrdma_note *note)
{
	pthread_mutex_t *mutex = &backstop->slots[note->slot].mutex;
	bool is_written;

	if (pthread_mutex_trylock(mutex))
		return false;
	is_written = pvrdma_slot_fill(backstop, note);
	pthread_mutex_unlock(mutex);

	/*
	 * Pairs with the driver, which clears is_ticking and then scans the notes once more. Either
	 * that scan finds the new note, or this load finds that the timer has stopped.
	 */
	return is_written && (__atomic_load_n(&backstop->page->is_ticking, __ATOMIC_SEQ_CST) ||
			      pvrdma_backstop_start(backstop));
}

bool pvrdma_note_still_waits(const struct pvrdma_backstop *backstop, const struct pvrdma_note *note)
{
	/*
	 * Orders the load of the note after the caller's store of the tail. Pairs with whoever
	 * rings, who changes the note before the doorbell makes the device read the tail.
	 */
	atomic_thread_fence(memory_order_seq_cst);
	return pvrdma_slot_load(backstop, note->slot) == note->written;
}

noinline bool pvrdma_note_ring(struct pvrdma_backstop *backstop, const struct pvrdma_note *note)
{
	return pvrdma_slot_ring(backstop, note->slot, note->written);
}

/*
 * Whether a slot's bit stays set in used_slots after its note is cleared. Each bit that is set
 * makes every short poll read that slot. But if bits were cleared after every batch, threads that
 * stream on separate queues would all keep writing the cache line of used_slots.
 */
static bool pvrdma_backstop_keeps_bits(struct pvrdma_backstop *backstop)
{
	return __atomic_load_n(&backstop->page->is_ticking, __ATOMIC_RELAXED) &&
	       __builtin_popcountll(atomic_load(&backstop->used_slots)) <=
		       PVRDMA_BACKSTOP_KEPT_SLOTS;
}

/* Rings for whichever note is in the slot. A lost queue's note is cleared with no doorbell. */
static bool pvrdma_slot_ring_waiting(struct pvrdma_backstop *backstop, unsigned int slot,
				     bool keeps_bit)
{
	bool has_rung = false;
	uint64_t note;

	pthread_mutex_lock(&backstop->slots[slot].mutex);
	note = pvrdma_slot_load(backstop, slot);
	/* The header is valid while a note waits, since destroying a queue first calls this. */
	if (pvrdma_note_is_waiting(note) && pvrdma_queue_is_lost(backstop->slots[slot].header))
		pvrdma_slot_swap(backstop, slot, note, note & PVRDMA_NOTE_SERIAL);
	else
		has_rung = pvrdma_slot_ring(backstop, slot, note);
	if (!keeps_bit)
		atomic_fetch_and(&backstop->used_slots, ~(1ULL << slot));
	pthread_mutex_unlock(&backstop->slots[slot].mutex);
	return has_rung;
}

unsigned int pvrdma_backstop_ring_slot(struct pvrdma_backstop *backstop, unsigned int slot)
{
	return pvrdma_slot_ring_waiting(backstop, slot, false);
}

static bool pvrdma_slot_has_note(struct pvrdma_backstop *backstop, unsigned int slot)
{
	return pvrdma_note_queue(pvrdma_slot_load(backstop, slot)) != PVRDMA_NOTE_CLEAR;
}

static bool pvrdma_slot_is_awaited(struct pvrdma_slot *slot, const struct pvrdma_batch_cq *cq)
{
	return atomic_load(&slot->cqs[0]) == (uintptr_t)cq ||
	       atomic_load(&slot->cqs[1]) == (uintptr_t)cq ||
	       atomic_load(&slot->thread) == (uintptr_t)pthread_self();
}

static noinline uint64_t pvrdma_backstop_select(struct pvrdma_backstop *backstop, uint64_t used,
						const struct pvrdma_batch_cq *cq)
{
	bool keeps_bits = pvrdma_backstop_keeps_bits(backstop);
	uint64_t awaited = 0;

	for (; used; used &= used - 1) {
		unsigned int slot = __builtin_ctzll(used);

		if (pvrdma_slot_is_awaited(&backstop->slots[slot], cq) &&
		    (!keeps_bits || pvrdma_slot_has_note(backstop, slot)))
			awaited |= 1ULL << slot;
	}
	return awaited;
}

uint64_t pvrdma_backstop_awaited(struct pvrdma_backstop *backstop, const struct pvrdma_batch_cq *cq)
{
	uint64_t used = atomic_load(&backstop->used_slots);

	return used ? pvrdma_backstop_select(backstop, used, cq) : 0;
}

unsigned int pvrdma_backstop_ring_awaited(struct pvrdma_backstop *backstop, uint64_t slots)
{
	unsigned int nrung = 0;

	for (; slots; slots &= slots - 1)
		nrung += pvrdma_slot_ring_waiting(backstop, __builtin_ctzll(slots),
						  pvrdma_backstop_keeps_bits(backstop));
	return nrung;
}
