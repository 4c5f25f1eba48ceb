/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Shows a work queue's new entries to the device, at once or in batches. */
#ifndef PVRDMA_DOORBELL_H
#define PVRDMA_DOORBELL_H

#include "backstop.h"
#include "batch.h"
#include "counters.h"
#include "index.h"
#include "uar.h"

struct pvrdma_doorbell_attr {
	struct pvrdma_uar *uar;
	struct pvrdma_counters *counters;
	atomic_ullong *tx_bytes; /* all that a send queue has posted; else NULL */
	struct pvrdma_backstop *backstop;
	struct pvrdma_poller *pollers[2];
	uint32_t offset;
	uint32_t value; /* the handle and the operation */
	bool batches;
	bool polls_end_bursts; /* not of receives, which a program replaces as it polls */
};

struct pvrdma_doorbell {
	struct pvrdma_batch batch; /* guarded by the queue's lock */
	atomic_uint nwaiting;
	atomic_bool missed;

	struct pvrdma_watch watch;
	/* Guarded by watch.ring_mutex. */
	uint32_t tail; /* as the device sees it */
	uint64_t counted_bytes;

	struct pvrdma_ring *shared;
	uint32_t nslots;
	struct pvrdma_doorbell_attr attr;
};

void pvrdma_doorbell_init(struct pvrdma_doorbell *doorbell, const struct pvrdma_producer *ring,
			  const struct pvrdma_doorbell_attr *attr);
void pvrdma_doorbell_fini(struct pvrdma_doorbell *doorbell);

/* These need the queue's lock. */
void pvrdma_doorbell_post(struct pvrdma_doorbell *doorbell, uint32_t nwrs);
void pvrdma_doorbell_reset(struct pvrdma_doorbell *doorbell);

/* These do not. */
void pvrdma_doorbell_ring(struct pvrdma_doorbell *doorbell, uint32_t nwrs);
void pvrdma_doorbell_flush(struct pvrdma_doorbell *doorbell);

#endif
