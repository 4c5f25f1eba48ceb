// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A work queue of a kernel QP or SRQ: the ring, and our own record of what is in flight. */

#include "rdma/verbs.h"

static u32 pvrdma_wq_record(const struct pvrdma_wq *wq, u32 number)
{
	return number & (wq->size.nslots - 1);
}

/* With an SRQ a QP's receive queue has no slots, and messages can come at any time. */
static bool pvrdma_wq_is_fed_by_srq(const struct pvrdma_wq *wq)
{
	return !wq->size.nslots;
}

int pvrdma_wq_alloc(struct pvrdma_wq *wq, enum pvrdma_wq_flags flags)
{
	u32 nslots = wq->size.nslots;

	spin_lock_init(&wq->lock);
	INIT_LIST_HEAD(&wq->flush_node);

	wq->requests = kvcalloc(nslots ?: 1, sizeof(*wq->requests), GFP_KERNEL);
	if (!wq->requests)
		return -ENOMEM;
	if (pvrdma_wq_is_fed_by_srq(wq))
		atomic_inc(&wq->cq->outstanding);

	if (flags & PVRDMA_WQ_REPLAYED) {
		wq->saved_sges = kvcalloc(nslots, wq->size.max_sge * sizeof(struct ib_sge),
					  GFP_KERNEL);
		if (!wq->saved_sges)
			return -ENOMEM;
	}

	if (flags & PVRDMA_WQ_SHARED) {
		wq->busy = bitmap_zalloc(nslots, GFP_KERNEL);
		wq->purged = bitmap_zalloc(nslots, GFP_KERNEL);
		if (!wq->busy || !wq->purged)
			return -ENOMEM;
	}
	return 0;
}

void pvrdma_wq_close(struct pvrdma_wq *wq)
{
	if (!wq->requests)
		return;

	/* A request can complete, and lead here, before its poster has let go of the queue. */
	spin_lock_irq(&wq->lock);
	spin_lock(&wq->cq->lock);
	wq->closed = true;
	list_del_init(&wq->flush_node);
	spin_unlock(&wq->cq->lock);
	spin_unlock_irq(&wq->lock);
}

/* Also for a queue that was allocated in part, or not at all. */
void pvrdma_wq_free(struct pvrdma_wq *wq)
{
	if (wq->requests && wq->cq)
		atomic_sub(pvrdma_wq_in_flight(wq) + pvrdma_wq_is_fed_by_srq(wq),
			   &wq->cq->outstanding);
	bitmap_free(wq->purged);
	bitmap_free(wq->busy);
	kvfree(wq->saved_sges);
	kvfree(wq->requests);
}

void pvrdma_wq_rewind(struct pvrdma_wq *wq, struct pvrdma_ring *shared)
{
	spin_lock_irq(&wq->lock);
	pvrdma_producer_init(&wq->ring, shared, wq->size.nslots);
	spin_unlock_irq(&wq->lock);
}

void pvrdma_wq_discard(struct pvrdma_wq *wq)
{
	spin_lock_irq(&wq->lock);
	spin_lock(&wq->cq->lock);
	atomic_sub(pvrdma_wq_in_flight(wq), &wq->cq->outstanding);
	WRITE_ONCE(wq->completed, wq->posted);
	spin_unlock(&wq->cq->lock);
	spin_unlock_irq(&wq->lock);
}

static int pvrdma_wq_next_slot(struct pvrdma_wq *wq, void **slot)
{
	int index = pvrdma_producer_peek(&wq->ring);

	if (index < 0)
		return index == PVRDMA_RING_CORRUPT ? -EIO : -ENOMEM;

	*slot = pvrdma_buf_entry(wq->buf, wq->offset + index * wq->stride);
	return 0;
}

/* A free slot does not mean that the device can take another request (U9): count them too. */
static int pvrdma_wq_next_number(struct pvrdma_wq *wq, u32 *number)
{
	if (wq->busy) {
		*number = find_first_zero_bit(wq->busy, wq->size.nslots);
		return *number < wq->size.nslots ? 0 : -ENOMEM;
	}

	*number = wq->posted;
	/* Pairs with pvrdma_wq_retire(), which has finished with the record that we reuse. */
	return *number - smp_load_acquire(&wq->completed) < wq->size.nslots ? 0 : -ENOMEM;
}

/* @slot becomes NULL if the device does not serve the queue; the request is only recorded. */
int pvrdma_wq_reserve(struct pvrdma_wq *wq, u32 *number, void **slot)
{
	int err;

	lockdep_assert_held(&wq->lock);

	*slot = NULL;
	err = pvrdma_wq_next_number(wq, number);
	if (err || !wq->attached)
		return err;

	return pvrdma_wq_next_slot(wq, slot);
}

void pvrdma_wq_commit(struct pvrdma_wq *wq, u32 number, struct pvrdma_request request)
{
	wq->requests[pvrdma_wq_record(wq, number)] = request;
	if (wq->attached)
		pvrdma_producer_stage(&wq->ring);

	if (wq->busy) {
		/* The record is written before a poller can find it busy. */
		smp_mb__before_atomic();
		set_bit(number, wq->busy);
	} else {
		atomic_inc(&wq->cq->outstanding);
		/* Pairs with pvrdma_wq_retire(), which then reads the record. */
		smp_store_release(&wq->posted, number + 1);
	}
}

static void pvrdma_wq_flush_posted(struct pvrdma_wq *wq)
{
	/* Pairs with pvrdma_wq_flushing(), after which the records are read. */
	smp_store_release(&wq->flush_end, wq->posted);
	if (pvrdma_wq_in_flight(wq))
		pvrdma_cq_notify_later(wq->cq);
}

void pvrdma_wq_finish(struct pvrdma_wq *wq)
{
	if (likely(wq->attached)) {
		if (pvrdma_producer_publish(&wq->ring))
			pvrdma_ring_doorbell(wq->adapter, wq->doorbell_offset, wq->doorbell);
		if (wq->qp)
			pvrdma_qp_watch_flush(to_qp(wq->qp));
	} else if (!wq->saved_sges) {
		pvrdma_wq_flush_posted(wq);
	}
}

/* Returns the number of bytes that they cover. */
u64 pvrdma_wq_write_sges(const struct pvrdma_wq *wq, struct pvrdma_sge *to,
			 const struct ib_sge *from, u32 num_sge)
{
	u32 dma_lkey = READ_ONCE(wq->pd->dma_lkey);
	u64 length = 0;

	for (u32 i = 0; i < num_sge; i++) {
		to[i].addr = cpu_to_le64(from[i].addr);
		to[i].length = cpu_to_le32(from[i].length);
		to[i].lkey = cpu_to_le32(from[i].lkey == PVRDMA_DMA_LKEY ? dma_lkey : from[i].lkey);
		length += from[i].length;
	}
	return length;
}

static void pvrdma_wq_write_recv(const struct pvrdma_wq *wq, struct pvrdma_rq_wqe_hdr *hdr,
				 u32 number, const struct ib_sge *sges, u32 num_sge)
{
	*hdr = (struct pvrdma_rq_wqe_hdr){
		.wr_id = cpu_to_le64(PVRDMA_COOKIE_RECV | number),
		.num_sge = cpu_to_le32(num_sge),
	};
	pvrdma_wq_write_sges(wq, (struct pvrdma_sge *)(hdr + 1), sges, num_sge);
}

static struct ib_sge *pvrdma_wq_saved_sges(const struct pvrdma_wq *wq, u32 number)
{
	return &wq->saved_sges[pvrdma_wq_record(wq, number) * wq->size.max_sge];
}

static int pvrdma_wq_stage_recv(struct pvrdma_wq *wq, const struct ib_recv_wr *wr)
{
	struct pvrdma_request request = {
		.wr_id = wr->wr_id,
		.wc_opcode = IB_WC_RECV,
		.num_sge = wr->num_sge,
		.signalled = true,
	};
	void *slot;
	u32 number;
	int err;

	if ((u32)wr->num_sge > wq->size.max_sge)
		return -EINVAL;

	err = pvrdma_wq_reserve(wq, &number, &slot);
	if (err)
		return err;

	if (slot)
		pvrdma_wq_write_recv(wq, slot, number, wr->sg_list, wr->num_sge);
	if (wq->saved_sges)
		memcpy(pvrdma_wq_saved_sges(wq, number), wr->sg_list,
		       wr->num_sge * sizeof(*wr->sg_list));
	pvrdma_wq_commit(wq, number, request);
	return 0;
}

int pvrdma_wq_post_recv(struct pvrdma_wq *wq, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&wq->lock, flags);
	for (; wr; wr = wr->next) {
		err = pvrdma_wq_stage_recv(wq, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	pvrdma_wq_finish(wq);
	spin_unlock_irqrestore(&wq->lock, flags);
	return err;
}

static void pvrdma_wq_replay_one(struct pvrdma_wq *wq, u32 number)
{
	void *slot;

	/* The ring has a slot for every record, unless the device has scribbled on it. */
	if (pvrdma_wq_next_slot(wq, &slot))
		return;

	pvrdma_wq_write_recv(wq, slot, number, pvrdma_wq_saved_sges(wq, number),
			     wq->requests[pvrdma_wq_record(wq, number)].num_sge);
	pvrdma_producer_stage(&wq->ring);
}

/* The owners of the GSI QP and of an SRQ never expect to lose their receives. */
static void pvrdma_wq_replay(struct pvrdma_wq *wq)
{
	u32 number;

	if (wq->busy) {
		for_each_set_bit(number, wq->busy, wq->size.nslots)
			pvrdma_wq_replay_one(wq, number);
	} else {
		for (number = READ_ONCE(wq->completed); number != wq->posted; number++)
			pvrdma_wq_replay_one(wq, number);
	}
}

void pvrdma_wq_attach(struct pvrdma_wq *wq, u32 doorbell_offset, u32 doorbell)
{
	spin_lock_irq(&wq->lock);
	wq->doorbell_offset = doorbell_offset;
	wq->doorbell = doorbell;
	/* Pairs with pvrdma_wq_flush_one(). */
	smp_store_release(&wq->attached, true);
	if (wq->saved_sges)
		pvrdma_wq_replay(wq);
	pvrdma_wq_finish(wq);
	spin_unlock_irq(&wq->lock);
}

void pvrdma_wq_detach(struct pvrdma_wq *wq)
{
	spin_lock_irq(&wq->lock);
	WRITE_ONCE(wq->attached, false);
	if (!wq->saved_sges && !wq->closed) {
		spin_lock(&wq->cq->lock);
		WRITE_ONCE(wq->flush_end, wq->completed);
		list_move_tail(&wq->flush_node, &wq->cq->flushing);
		spin_unlock(&wq->cq->lock);
		pvrdma_wq_flush_posted(wq);
	}
	spin_unlock_irq(&wq->lock);
}

static bool pvrdma_srq_has_request(const struct pvrdma_wq *wq, u32 number)
{
	return number < wq->size.nslots && test_bit_acquire(number, wq->busy);
}

static enum pvrdma_retired pvrdma_srq_retire(struct pvrdma_wq *wq, u32 number,
					     struct pvrdma_request *request)
{
	if (!pvrdma_srq_has_request(wq, number))
		return PVRDMA_RETIRED_NONE;

	*request = wq->requests[number];
	return test_and_clear_bit(number, wq->busy) ? PVRDMA_RETIRED_IT : PVRDMA_RETIRED_NONE;
}

enum pvrdma_retired pvrdma_wq_retire(struct pvrdma_wq *wq, u32 number,
				     struct pvrdma_request *request)
{
	u32 next = wq->completed;

	if (wq->busy)
		return pvrdma_srq_retire(wq, number, request);

	lockdep_assert_held(&wq->cq->lock);

	/* Pairs with pvrdma_wq_commit(). */
	if (number - next >= smp_load_acquire(&wq->posted) - next)
		return PVRDMA_RETIRED_NONE;

	while (next != number && !wq->requests[pvrdma_wq_record(wq, next)].signalled)
		next++;

	*request = wq->requests[pvrdma_wq_record(wq, next)];
	atomic_sub(next + 1 - wq->completed, &wq->cq->outstanding);
	/* Pairs with pvrdma_wq_next_number(). */
	smp_store_release(&wq->completed, next + 1);
	return next == number ? PVRDMA_RETIRED_IT : PVRDMA_RETIRED_EARLIER;
}

void pvrdma_wq_mark_purged(struct pvrdma_wq *wq, u32 number)
{
	if (pvrdma_srq_has_request(wq, number))
		set_bit(number, wq->purged);
}

void pvrdma_wq_repost_purged(struct pvrdma_wq *wq)
{
	u32 number;

	spin_lock_irq(&wq->lock);
	for_each_set_bit(number, wq->purged, wq->size.nslots) {
		clear_bit(number, wq->purged);
		if (wq->attached)
			pvrdma_wq_replay_one(wq, number);
	}
	pvrdma_wq_finish(wq);
	spin_unlock_irq(&wq->lock);
}

/* An unsignalled request may have succeeded long ago, so its owner cannot expect a completion. */
bool pvrdma_wq_flush_one(struct pvrdma_wq *wq, struct pvrdma_request *request)
{
	/* Pairs with pvrdma_wq_attach(): once attached, flush_end moves no more. */
	bool attached = smp_load_acquire(&wq->attached);

	while (pvrdma_wq_flushing(wq) && pvrdma_wq_retire(wq, wq->completed, request)) {
		if (request->signalled)
			return true;
	}

	/* A restored queue goes on, and its numbers will one day come round to flush_end. */
	if (attached)
		list_del_init(&wq->flush_node);
	return false;
}
