/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The backstop: how a provider leaves a doorbell for the driver to ring.
 *
 * The provider publishes the queue's tail, writes a note into a free slot of a page that it
 * shares with the driver, and then reads is_ticking. If that is 0 it calls
 * PVRDMA_METHOD_START_BACKSTOP, and rings at once if the call fails.
 *
 * The driver rings for a note that two successive ticks of its timer find unchanged, and for
 * every note before a command of the context.
 *
 * Both sides change a note only by compare-and-swap, and whoever clears one rings for it. The
 * driver clears and then rings. A provider can be stopped at any instruction, so it marks the
 * note as ringing, rings, and only then clears it.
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

/* The fields of a note. A clear note has only its serial number. */
#define PVRDMA_NOTE_HANDLE ((__u64)PVRDMA_UAR_HANDLE_MASK)
#define PVRDMA_NOTE_QUEUE_SHIFT 24
#define PVRDMA_NOTE_QUEUE (3ULL << PVRDMA_NOTE_QUEUE_SHIFT)
/* The provider has begun to ring: the note takes no more posts, and is not a miss. */
#define PVRDMA_NOTE_RINGING (1ULL << 26)
/* Grows with each note in a slot, so that two batches of one queue look different. */
#define PVRDMA_NOTE_SERIAL_ONE (1ULL << 32)
#define PVRDMA_NOTE_SERIAL 0xffffffff00000000ULL

enum pvrdma_note_queue {
	PVRDMA_NOTE_CLEAR = 0,
	PVRDMA_NOTE_SQ = 1,
	PVRDMA_NOTE_RQ = 2,
	PVRDMA_NOTE_SRQ = 3,
};

/* A cache line for each note, since different threads write them. */
struct pvrdma_backstop_slot {
	__aligned_u64 note;
	__u8 reserved[56];
};

/**
 * struct pvrdma_backstop_page - the page at PVRDMA_MMAP_BACKSTOP
 * @is_ticking: set by the driver while its timer looks at this page
 * @nmisses: how many notes the timer has had to ring for
 * @reserved: keeps the driver's fields in a cache line of their own
 * @slots: the notes; the provider chooses which queue uses which
 */
struct pvrdma_backstop_page {
	__u32 is_ticking;
	__u32 nmisses;
	__u8 reserved[56];
	struct pvrdma_backstop_slot slots[PVRDMA_BACKSTOP_SLOTS];
};

_Static_assert(sizeof(struct pvrdma_backstop_page) == PVRDMA_PAGE_SIZE, "backstop page");

/* The part of a note that names a queue. */
static inline __u64 pvrdma_note_for(enum pvrdma_note_queue queue, __u32 handle)
{
	return (__u64)queue << PVRDMA_NOTE_QUEUE_SHIFT | handle;
}

static inline enum pvrdma_note_queue pvrdma_note_queue(__u64 note)
{
	return (note & PVRDMA_NOTE_QUEUE) >> PVRDMA_NOTE_QUEUE_SHIFT;
}

/* Where in the doorbell page to ring for a note that is not clear. */
static inline __u32 pvrdma_note_offset(__u64 note)
{
	return pvrdma_note_queue(note) == PVRDMA_NOTE_SRQ ? PVRDMA_UAR_SRQ_OFFSET :
							    PVRDMA_UAR_QP_OFFSET;
}

/* What to write there. */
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
