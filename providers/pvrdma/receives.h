/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What a receive queue remembers of each WR, from its post until its completion is polled.
 *
 * There can be more of these than the queue has slots: a slot is free once the device has
 * used it. The queue's lock guards them.
 */
#ifndef PVRDMA_RECEIVES_H
#define PVRDMA_RECEIVES_H

#include <stdbool.h>

#include <infiniband/verbs.h>

struct pvrdma_recv_record {
	uint64_t wr_id;
	uint64_t cookie; /* zero while the record is free */
	union {
		struct ibv_sge first_sge; /* where a datagram's GRH lands */
		uint64_t next_to_flush; /* once the queue is lost: a cookie, or zero */
	};
};

/* An SRQ's receives complete in any order, so free records are kept on a stack. */
struct pvrdma_receives {
	struct pvrdma_recv_record *records;
	uint32_t *free_records;
	uint32_t nfree;
	uint32_t size;
	uint32_t max_size;
	uint64_t next_to_flush; /* the head of the chain through the records */
};

int pvrdma_receives_init(struct pvrdma_receives *receives, uint32_t depth);
void pvrdma_receives_fini(struct pvrdma_receives *receives);
void pvrdma_receives_clear(struct pvrdma_receives *receives);
bool pvrdma_receives_grow(struct pvrdma_receives *receives);
void pvrdma_receives_drop_abandoned(struct pvrdma_receives *receives, uint32_t taken,
				    uint32_t posted);

struct pvrdma_recv_record *pvrdma_receives_add(struct pvrdma_receives *receives, uint32_t sequence);
struct pvrdma_recv_record *pvrdma_receives_find(const struct pvrdma_receives *receives,
						uint64_t cookie);
void pvrdma_receives_remove(struct pvrdma_receives *receives, uint32_t index);
uint64_t pvrdma_receives_next_to_flush(struct pvrdma_receives *receives, uint32_t posted);

static inline uint32_t pvrdma_receives_count(const struct pvrdma_receives *receives)
{
	return receives->size - receives->nfree;
}

#endif
