/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Tells the device of a work queue's new tail, at once or after several posts. */
#ifndef PVRDMA_DOORBELL_H
#define PVRDMA_DOORBELL_H

#include "backstop.h"
#include "batch.h"
#include "counters.h"

struct pvrdma_doorbell_attr {
	struct pvrdma_backstop *backstop;
	const struct pvrdma_queue_header *header;
	enum pvrdma_note_queue kind;
	uint32_t handle;
	struct pvrdma_batch_cq *cqs[2]; /* the CQs of its QP; NULL for an SRQ */
	bool batches;
};

/* Guarded by the queue's lock. */
struct pvrdma_doorbell {
	struct pvrdma_backstop *backstop;
	struct pvrdma_uar uar;
	uint32_t offset;
	uint32_t value;
	uint64_t *counters; /* the queue's stripe */
	const struct pvrdma_batch_cq *burst_enders[2]; /* the CQs whose polls end a burst */
	struct pvrdma_batch batch;
	struct pvrdma_note note;
	uint32_t nwaiting; /* WRs posted under the note, which may have been rung for since */
};

void pvrdma_doorbell_init(struct pvrdma_doorbell *doorbell, uint32_t nslots,
			  const struct pvrdma_doorbell_attr *attr);
void pvrdma_doorbell_fini(struct pvrdma_doorbell *doorbell);

/* These need the queue's lock, and its tail must have been published. Not for a lost queue. */
void pvrdma_doorbell_post(struct pvrdma_doorbell *doorbell, uint32_t nwrs);
void pvrdma_doorbell_ring(struct pvrdma_doorbell *doorbell);

/* This does not. */
void pvrdma_doorbell_ring_waiting(struct pvrdma_doorbell *doorbell);

#endif
