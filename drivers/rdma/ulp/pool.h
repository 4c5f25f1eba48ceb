/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The receives of a kernel SRQ or of the GSI QP. pool.c explains how they differ from an RQ's. */
#ifndef PVRDMA_RDMA_ULP_POOL_H
#define PVRDMA_RDMA_ULP_POOL_H

#include "rdma/ulp/work_ring.h"

/**
 * struct pvrdma_recv_record - what a pool remembers of a receive, apart from its SGEs
 * @wr_id: the kernel ULP's ID for the WR
 * @num_sge: how many SGEs the receive has in &pvrdma_pool.sges
 */
struct pvrdma_recv_record {
	u64 wr_id;
	u32 num_sge;
};

/**
 * struct pvrdma_pool - receives that can complete in any order, and are posted again if lost
 * @records: one record for each slot of @ring. A new receive takes the first free record, and that
 *	record's index is the receive's number. A record is written under @lock while it is free.
 * @sges: a copy of each receive's SGEs, with room for the ring's max_sge for each record
 * @busy: a bit for each record that is in use. A post sets the bit under @lock. A poll of any CQ
 *	that the pool feeds clears the bit atomically, without @lock.
 * @purged: a bit for each receive whose CQE was purged with its QP, and which must be posted again.
 *	The bit is set atomically under a CQ's lock, and cleared under @lock.
 * @lock: serialises posting, and guards @ring and @state
 * @ring: the WQEs that the device sees
 * @state: %PVRDMA_QUEUE_ONLINE if receives go to @ring, or %PVRDMA_QUEUE_OFFLINE if they are only
 *	recorded
 */
struct pvrdma_pool {
	struct pvrdma_recv_record *records;
	struct ib_sge *sges;
	unsigned long *busy;
	unsigned long *purged;

	spinlock_t lock; /* guards ring and state */
	struct pvrdma_work_ring ring;
	enum pvrdma_queue_state state;
};

/**
 * pvrdma_pool_alloc() - set up an empty pool, which starts offline
 * @pool: the pool, which must be zeroed
 * @ring: the constant fields of the pool's ring, which are copied
 *
 * Context: May sleep.
 * Return: 0, or -ENOMEM with nothing left to free.
 */
int pvrdma_pool_alloc(struct pvrdma_pool *pool, const struct pvrdma_work_ring *ring);

/**
 * pvrdma_pool_free() - free a pool's records, with no completions for its receives
 * @pool: the pool, which must be offline
 *
 * Context: May sleep.
 */
void pvrdma_pool_free(struct pvrdma_pool *pool);

/**
 * pvrdma_pool_rewind() - empty a pool's ring, but keep the records of its receives
 * @pool: the pool of a queue that is about to be created on the device, or has entered RESET
 * @shared: the ring's indices in the queue's header page, which are zeroed
 *
 * Context: The caller holds the device's lock. Takes the pool's lock.
 */
void pvrdma_pool_rewind(struct pvrdma_pool *pool, struct pvrdma_ring *shared);

/* Forgets all the pool's receives, with no completions. Takes the pool's lock. */
void pvrdma_pool_discard(struct pvrdma_pool *pool);

/**
 * pvrdma_pool_attach() - bring a pool online, and post all its recorded receives to the device
 * @pool: the pool, whose SRQ or QP has just become live with an empty ring
 * @doorbell: the value that rings for the pool: the new handle together with the RECV bit
 *
 * Context: The caller holds the device's lock. Takes the pool's lock.
 */
void pvrdma_pool_attach(struct pvrdma_pool *pool, u32 doorbell);

/**
 * pvrdma_pool_detach() - take a pool offline, so that further receives are only recorded
 * @pool: the pool, whose SRQ or QP is about to be destroyed on the device, or has been lost
 *
 * Once this function has returned, no doorbell for the pool is waiting or will be rung.
 *
 * Context: The caller holds the device's lock. Takes the pool's lock.
 */
void pvrdma_pool_detach(struct pvrdma_pool *pool);

/* Posts a list of receives, as ib_post_srq_recv() does. For any context. */
int pvrdma_pool_post(struct pvrdma_pool *pool, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);

/*
 * The next three functions run under the lock of a CQ that the pool feeds, and do not take the
 * pool's lock. @number comes from a CQE, so it may name no outstanding receive. In that case
 * pvrdma_pool_first_sge() returns a zeroed SGE, pvrdma_pool_retire() returns false, and
 * pvrdma_pool_mark_purged() does nothing.
 */
struct ib_sge pvrdma_pool_first_sge(const struct pvrdma_pool *pool, u32 number);
bool pvrdma_pool_retire(struct pvrdma_pool *pool, u32 number, u64 *wr_id);
void pvrdma_pool_mark_purged(struct pvrdma_pool *pool, u32 number);

/* Reposts the purged receives. Takes the pool's lock, so the caller must hold no CQ's lock. */
void pvrdma_pool_repost_purged(struct pvrdma_pool *pool);

#endif
