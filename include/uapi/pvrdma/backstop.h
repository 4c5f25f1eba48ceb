/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The backstop: how a provider leaves a doorbell for the driver to ring.
 *
 * Each doorbell costs a VM exit, so a provider may let one wait in the hope that further posts will
 * share it. The application may never call the provider again, however. The driver therefore has a
 * timer that rings any doorbell that has waited too long.
 *
 * To leave a doorbell waiting, the provider publishes the queue's tail and writes a note, which
 * names the queue, into a free slot of a page that it shares with the driver. It then reads
 * is_ticking in that page. If is_ticking is 0, the provider calls PVRDMA_METHOD_START_BACKSTOP, and
 * if that call fails, it rings the doorbell at once.
 *
 * The driver rings for a note that two successive ticks of its timer find unchanged. It also rings
 * for all the notes of a user context before it runs a command for that context.
 *
 * Both sides change a note only by compare-and-swap, and no note may disappear without a doorbell:
 *
 * - The driver clears the note and then rings, with interrupts off.
 * - A provider's thread can be stopped at any instruction, so it must not clear first. It marks the
 *   note with PVRDMA_NOTE_RINGING, rings, and only then clears the note. The driver also rings for
 *   a marked note, in case that thread has stopped. A second doorbell does no harm.
 *
 * The exception is a note for a queue that no longer exists, which is cleared with no doorbell.
 */
#ifndef PVRDMA_UAPI_BACKSTOP_H
#define PVRDMA_UAPI_BACKSTOP_H

#include <linux/types.h>

#include "queue.h"

/* The driver's methods of UVERBS_OBJECT_DEVICE. Bit 12 is UVERBS_ID_DRIVER_NS. */
enum pvrdma_device_method {
	PVRDMA_METHOD_START_BACKSTOP = 1 << 12, /* has no attributes */
};

#define PVRDMA_BACKSTOP_SLOTS 63

/*
 * The fields of a note: the queue's handle, its kind (enum pvrdma_note_queue), a flag and a serial
 * number. In a clear note, every field but the serial number is zero.
 */
#define PVRDMA_NOTE_HANDLE ((__u64)PVRDMA_UAR_HANDLE_MASK)
#define PVRDMA_NOTE_QUEUE_SHIFT 24
#define PVRDMA_NOTE_QUEUE (3ULL << PVRDMA_NOTE_QUEUE_SHIFT)
/*
 * The provider has begun to ring this doorbell. No further post may rely on the note, and if the
 * driver's timer rings for it, that does not count as a miss.
 */
#define PVRDMA_NOTE_RINGING (1ULL << 26)
/*
 * The serial number grows with each new note in a slot, so that the driver can tell two successive
 * batches of one queue from a single batch that is still waiting.
 */
#define PVRDMA_NOTE_SERIAL_ONE (1ULL << 32)
#define PVRDMA_NOTE_SERIAL 0xffffffff00000000ULL

enum pvrdma_note_queue {
	PVRDMA_NOTE_CLEAR = 0,
	PVRDMA_NOTE_SQ = 1,
	PVRDMA_NOTE_RQ = 2,
	PVRDMA_NOTE_SRQ = 3,
};

/**
 * struct pvrdma_backstop_slot - the place for one note
 * @note: the note, made up of the PVRDMA_NOTE_* fields
 * @reserved: gives each note a cache line of its own, since different threads write them
 */
struct pvrdma_backstop_slot {
	__aligned_u64 note;
	__u8 reserved[56];
};

/**
 * struct pvrdma_backstop_page - the page at PVRDMA_MMAP_BACKSTOP
 * @is_ticking: set by the driver while its timer is sure to scan this page again
 * @nmisses: how many notes the timer has had to ring for
 * @reserved: keeps the driver's fields in a cache line of their own
 * @slots: the notes; the provider chooses which queue uses which slot
 */
struct pvrdma_backstop_page {
	__u32 is_ticking;
	__u32 nmisses;
	__u8 reserved[56];
	struct pvrdma_backstop_slot slots[PVRDMA_BACKSTOP_SLOTS];
};

_Static_assert(sizeof(struct pvrdma_backstop_page) == PVRDMA_PAGE_SIZE, "backstop page");

/* Returns the fields of a note that name a queue. The caller adds the serial number. */
static inline __u64 pvrdma_note_for(enum pvrdma_note_queue queue, __u32 handle)
{
	return (__u64)queue << PVRDMA_NOTE_QUEUE_SHIFT | handle;
}

static inline enum pvrdma_note_queue pvrdma_note_queue(__u64 note)
{
	return (note & PVRDMA_NOTE_QUEUE) >> PVRDMA_NOTE_QUEUE_SHIFT;
}

/* Returns the offset in the doorbell page at which to ring for @note, which must not be clear. */
static inline __u32 pvrdma_note_offset(__u64 note)
{
	return pvrdma_note_queue(note) == PVRDMA_NOTE_SRQ ? PVRDMA_UAR_SRQ_OFFSET :
							    PVRDMA_UAR_QP_OFFSET;
}

/* Returns the value to write to the doorbell page for @note, which must not be clear. */
static inline __u32 pvrdma_note_doorbell(__u64 note)
{
	__u32 handle = note & PVRDMA_NOTE_HANDLE;

	switch (pvrdma_note_queue(note)) {
	case PVRDMA_NOTE_SQ:
		return handle | PVRDMA_UAR_QP_SEND;
	case PVRDMA_NOTE_RQ:
		return handle | PVRDMA_UAR_QP_RECV;
	default:
		return handle | PVRDMA_UAR_SRQ_RECV;
	}
}

#endif
