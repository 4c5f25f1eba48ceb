/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The receives of a kernel SRQ or of the GSI QP. They complete in any order. Their owner takes
 * each for posted until it has succeeded, so those that the device loses are posted again.
 */
#ifndef PVRDMA_RDMA_ULP_POOL_H
#define PVRDMA_RDMA_ULP_POOL_H

#include "rdma/ulp/work_ring.h"

struct pvrdma_recv_record {
	u64 wr_id;
	u32 num_sge;
};

/**
 * struct pvrdma_pool - a pool of receives
 * @receives: the records, one for each slot. A receive's number is that of any free record.
 * @sges: the SGEs of each record
 * @busy: the records in use. Pollers of any CQ clear these bits, without @lock.
 * @purged: the records whose CQEs were removed with their QP
 * @lock: for posting
 * @ring: what the device sees
 * @state: whether receives go to @ring, or are only recorded
 */
struct pvrdma_pool {
	struct pvrdma_recv_record *records;
	struct ib_sge *sges;
	unsigned long *busy;
	unsigned long *purged;

	spinlock_t lock; /* guards the rest */
	struct pvrdma_work_ring ring;
	enum pvrdma_queue_state state;
};

int pvrdma_pool_alloc(struct pvrdma_pool *pool, const struct pvrdma_work_ring *ring);
void pvrdma_pool_free(struct pvrdma_pool *pool);

/* Empties the ring, for a queue that is new on the device or in RESET. */
void pvrdma_pool_rewind(struct pvrdma_pool *pool, struct pvrdma_ring *shared);
/* Forgets all receives, with no completions. */
void pvrdma_pool_discard(struct pvrdma_pool *pool);

void pvrdma_pool_attach(struct pvrdma_pool *pool, u32 doorbell);
void pvrdma_pool_detach(struct pvrdma_pool *pool);

int pvrdma_pool_post(struct pvrdma_pool *pool, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);

/* These three are for any CQ's lock. If no such receive is posted: an empty SGE, or false. */
struct ib_sge pvrdma_pool_first_sge(const struct pvrdma_pool *pool, u32 number);
bool pvrdma_pool_retire(struct pvrdma_pool *pool, u32 number, u64 *wr_id);
void pvrdma_pool_mark_purged(struct pvrdma_pool *pool, u32 number);
void pvrdma_pool_repost_purged(struct pvrdma_pool *pool);

#endif
