// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The receives of a kernel SRQ or of the GSI QP.
 *
 * These receives differ from those of a work queue in two ways. They can complete in any order, so
 * their records are allocated from a bitmap. And the driver never flushes them in software: their
 * owner counts on each receive staying posted until a message has consumed it. So the pool keeps a
 * copy of every receive, and posts it again if the device loses it in a reset, in a repair, or with
 * a purged CQE.
 */

#include "compat/compat.h"
#include "rdma/ulp/batch.h"
#include "rdma/ulp/pool.h"

int pvrdma_pool_alloc(struct pvrdma_pool *pool, const struct pvrdma_work_ring *ring)
{
	u32 nslots = ring->size.nslots;

	pool->ring = *ring;
	spin_lock_init(&pool->lock);
	pool->records = kvcalloc(nslots, sizeof(*pool->records), GFP_KERNEL);
	pool->sges = kvcalloc(nslots, ring->size.max_sge * sizeof(*pool->sges), GFP_KERNEL);
	pool->busy = bitmap_zalloc(nslots, GFP_KERNEL);
	pool->purged = bitmap_zalloc(nslots, GFP_KERNEL);
	if (pool->records && pool->sges && pool->busy && pool->purged)
		return 0;

	pvrdma_pool_free(pool);
	return -ENOMEM;
}

void pvrdma_pool_free(struct pvrdma_pool *pool)
{
	bitmap_free(pool->purged);
	bitmap_free(pool->busy);
	kvfree(pool->sges);
	kvfree(pool->records);
}

void pvrdma_pool_rewind(struct pvrdma_pool *pool, struct pvrdma_ring *shared)
{
	spin_lock_irq(&pool->lock);
	pvrdma_producer_init(&pool->ring.producer, shared, pool->ring.size.nslots);
	spin_unlock_irq(&pool->lock);
}

void pvrdma_pool_discard(struct pvrdma_pool *pool)
{
	spin_lock_irq(&pool->lock);
	bitmap_zero(pool->busy, pool->ring.size.nslots);
	spin_unlock_irq(&pool->lock);
}

static struct ib_sge *pvrdma_pool_sges(const struct pvrdma_pool *pool, u32 number)
{
	return &pool->sges[number * pool->ring.size.max_sge];
}

/* The ring has a slot for every record, so this fails only if the device's head is wrong. */
static int pvrdma_pool_stage(struct pvrdma_pool *pool, u32 number)
{
	lockdep_assert_held(&pool->lock);

	if (pool->state != PVRDMA_QUEUE_ONLINE)
		return 0;

	return pvrdma_work_ring_stage_recv(&pool->ring, number, pvrdma_pool_sges(pool, number),
					   pool->records[number].num_sge);
}

void pvrdma_pool_attach(struct pvrdma_pool *pool, u32 doorbell)
{
	u32 number;

	spin_lock_irq(&pool->lock);
	pool->ring.doorbell = doorbell;
	pool->state = PVRDMA_QUEUE_ONLINE;
	for_each_set_bit(number, pool->busy, pool->ring.size.nslots)
		pvrdma_pool_stage(pool, number);
	pvrdma_work_ring_publish(&pool->ring);
	spin_unlock_irq(&pool->lock);
}

void pvrdma_pool_detach(struct pvrdma_pool *pool)
{
	spin_lock_irq(&pool->lock);
	pool->state = PVRDMA_QUEUE_OFFLINE;
	spin_unlock_irq(&pool->lock);
	pvrdma_batches_ring_all(pool->ring.adapter);
}

static int pvrdma_pool_add(struct pvrdma_pool *pool, const struct ib_recv_wr *wr)
{
	u32 number = find_first_zero_bit(pool->busy, pool->ring.size.nslots);
	int err;

	if ((u32)wr->num_sge > pool->ring.size.max_sge)
		return -EINVAL;
	if (number == pool->ring.size.nslots)
		return -ENOMEM;

	pool->records[number] = (struct pvrdma_recv_record){ wr->wr_id, wr->num_sge };
	memcpy(pvrdma_pool_sges(pool, number), wr->sg_list, wr->num_sge * sizeof(*wr->sg_list));
	err = pvrdma_pool_stage(pool, number);
	if (err)
		return err;

	/* Pairs with pvrdma_pool_is_busy(): a poller that sees the bit also sees the record. */
	smp_mb__before_atomic();
	set_bit(number, pool->busy);
	return 0;
}

int pvrdma_pool_post(struct pvrdma_pool *pool, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&pool->lock, flags);
	for (; wr; wr = wr->next) {
		err = pvrdma_pool_add(pool, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	pvrdma_work_ring_publish(&pool->ring);
	spin_unlock_irqrestore(&pool->lock, flags);
	return err;
}

static bool pvrdma_pool_is_busy(const struct pvrdma_pool *pool, u32 number)
{
	return number < pool->ring.size.nslots && test_bit_acquire(number, pool->busy);
}

struct ib_sge pvrdma_pool_first_sge(const struct pvrdma_pool *pool, u32 number)
{
	if (!pvrdma_pool_is_busy(pool, number) || !pool->records[number].num_sge)
		return (struct ib_sge){};
	return *pvrdma_pool_sges(pool, number);
}

bool pvrdma_pool_retire(struct pvrdma_pool *pool, u32 number, u64 *wr_id)
{
	if (!pvrdma_pool_is_busy(pool, number))
		return false;

	*wr_id = pool->records[number].wr_id;
	return test_and_clear_bit(number, pool->busy);
}

void pvrdma_pool_mark_purged(struct pvrdma_pool *pool, u32 number)
{
	if (pvrdma_pool_is_busy(pool, number))
		set_bit(number, pool->purged);
}

void pvrdma_pool_repost_purged(struct pvrdma_pool *pool)
{
	u32 number;

	spin_lock_irq(&pool->lock);
	for_each_set_bit(number, pool->purged, pool->ring.size.nslots) {
		clear_bit(number, pool->purged);
		pvrdma_pool_stage(pool, number);
	}
	pvrdma_work_ring_publish(&pool->ring);
	spin_unlock_irq(&pool->lock);
}
