/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The records in which a receive queue remembers each WR, from its post until it is retired.
 *
 * A queue can have more records than slots, because a slot is free as soon as the device has used
 * its WR. The queue's lock guards everything here.
 */
#ifndef PVRDMA_RECEIVES_H
#define PVRDMA_RECEIVES_H

#include <stdbool.h>

#include <infiniband/verbs.h>

/**
 * struct pvrdma_recv_record - what is remembered of a receive WR until it is retired
 * @wr_id: the application's wr_id
 * @cookie: the WR's cookie; zero while the record is free
 * @first_sge: the WR's first SGE, which receives a datagram's GRH; set only if the queue takes
 *   datagrams
 * @next_to_flush: once the queue is lost, the cookie of the next WR in posting order, or zero
 */
struct pvrdma_recv_record {
	uint64_t wr_id;
	uint64_t cookie;
	union {
		struct ibv_sge first_sge;
		uint64_t next_to_flush;
	};
};

/**
 * struct pvrdma_receives - a receive queue's table of records
 * @records: the table
 * @free_records: a stack of the indices of free records, since an SRQ's WRs complete in any order
 * @nfree: the number of indices on that stack
 * @size: the number of records, which doubles when none is free
 * @max_size: the limit of @size
 * @next_to_flush: once the queue is lost, the cookie of the oldest WR; zero if the WRs have yet to
 *   be put in order
 */
struct pvrdma_receives {
	struct pvrdma_recv_record *records;
	uint32_t *free_records;
	uint32_t nfree;
	uint32_t size;
	uint32_t max_size;
	uint64_t next_to_flush;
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
