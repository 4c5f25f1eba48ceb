// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A work queue: the send queue or receive queue of a kernel QP.
 *
 * The queue numbers its WRs in the order in which they are posted, and keeps a record of each. The
 * device gets only the number, and returns it in the CQE. A poll checks that the number is that of
 * an outstanding WR, and takes the wr_id from the record.
 *
 * When the device loses the QP, the queue goes offline and joins its CQ's list of flushing queues.
 * Polls of the CQ then complete the outstanding WRs from their records, with WR_FLUSH_ERR. So the
 * kernel ULP sees what it would see for any other QP that has failed.
 */

#include "rdma/notify.h"

static u32 pvrdma_wq_nrecords(const struct pvrdma_wq *wq)
{
	return 2 * wq->ring.size.nslots;
}

static struct pvrdma_wr_record *pvrdma_wq_find_record(const struct pvrdma_wq *wq, u32 number)
{
	return &wq->records[number & (pvrdma_wq_nrecords(wq) - 1)];
}

int pvrdma_wq_alloc(struct pvrdma_wq *wq, const struct pvrdma_work_ring *ring, struct ib_qp *qp,
		    struct pvrdma_cq *cq)
{
	wq->qp = qp;
	wq->cq = cq;
	wq->ring = *ring;
	spin_lock_init(&wq->lock);
	INIT_LIST_HEAD(&wq->flush_node);
	wq->records = kvcalloc(pvrdma_wq_nrecords(wq), sizeof(*wq->records), GFP_KERNEL);
	return wq->records ? 0 : -ENOMEM;
}

void pvrdma_wq_free(struct pvrdma_wq *wq)
{
	pvrdma_wq_close(wq);
	pvrdma_wq_discard(wq);
	kvfree(wq->records);
}

void pvrdma_wq_rewind(struct pvrdma_wq *wq, struct pvrdma_ring *shared)
{
	spin_lock_irq(&wq->lock);
	pvrdma_producer_init(&wq->ring.producer, shared, wq->ring.size.nslots);
	spin_unlock_irq(&wq->lock);
}

void pvrdma_wq_discard(struct pvrdma_wq *wq)
{
	struct pvrdma_ulp_cq *cq = &wq->cq->ulp;

	spin_lock_irq(&wq->lock);
	spin_lock(&cq->lock);
	atomic_sub(pvrdma_wq_in_flight(wq), &cq->outstanding);
	WRITE_ONCE(wq->oldest, wq->posted);
	WRITE_ONCE(wq->nretired, wq->posted);
	spin_unlock(&cq->lock);
	spin_unlock_irq(&wq->lock);
}

void pvrdma_wq_attach(struct pvrdma_wq *wq, u32 doorbell)
{
	spin_lock_irq(&wq->lock);
	wq->ring.doorbell = doorbell;
	if (wq->state == PVRDMA_QUEUE_OFFLINE)
		/* Pairs with pvrdma_wq_flush_one(). */
		smp_store_release(&wq->state, PVRDMA_QUEUE_ONLINE);
	spin_unlock_irq(&wq->lock);
}

void pvrdma_wq_pause(struct pvrdma_wq *wq)
{
	spin_lock_irq(&wq->lock);
	if (wq->state == PVRDMA_QUEUE_ONLINE)
		WRITE_ONCE(wq->state, PVRDMA_QUEUE_PAUSED);
	spin_unlock_irq(&wq->lock);
}

void pvrdma_wq_detach(struct pvrdma_wq *wq)
{
	struct pvrdma_ulp_cq *cq = &wq->cq->ulp;

	spin_lock_irq(&wq->lock);
	if (wq->state != PVRDMA_QUEUE_CLOSED) {
		WRITE_ONCE(wq->state, PVRDMA_QUEUE_OFFLINE);
		spin_lock(&cq->lock);
		WRITE_ONCE(wq->flush_end, wq->oldest);
		list_move_tail(&wq->flush_node, &cq->flushing);
		spin_unlock(&cq->lock);
		pvrdma_wq_commit(wq);
	}
	spin_unlock_irq(&wq->lock);
}

void pvrdma_wq_close(struct pvrdma_wq *wq)
{
	struct pvrdma_ulp_cq *cq = &wq->cq->ulp;

	/*
	 * A WR can complete, and its handler destroy the QP, while the post is still running on
	 * another CPU. Taking the queue's lock waits for that post to finish.
	 */
	spin_lock_irq(&wq->lock);
	spin_lock(&cq->lock);
	WRITE_ONCE(wq->state, PVRDMA_QUEUE_CLOSED);
	list_del_init(&wq->flush_node);
	spin_unlock(&cq->lock);
	spin_unlock_irq(&wq->lock);
}

/*
 * The device may free a slot as soon as it has read the WQE, so a free slot does not prove that it
 * can take another WR (U9). The outstanding WRs are therefore limited to the number of slots.
 */
bool pvrdma_wq_has_room(const struct pvrdma_wq *wq)
{
	lockdep_assert_held(&wq->lock);

	/* Pairs with pvrdma_wq_retire(), which has finished with the record that we reuse. */
	return wq->posted - smp_load_acquire(&wq->oldest) < pvrdma_wq_nrecords(wq) &&
	       pvrdma_wq_in_flight(wq) < wq->ring.size.nslots;
}

void pvrdma_wq_add_record(struct pvrdma_wq *wq, u64 wr_id, enum ib_wc_opcode opcode, bool signalled)
{
	*pvrdma_wq_find_record(wq, wq->posted) = (struct pvrdma_wr_record){
		.wr_id = wr_id,
		.wc_opcode = opcode,
		.signalled = signalled,
	};
	atomic_inc(&wq->cq->ulp.outstanding);
	/* Pairs with pvrdma_wq_retire(), which then reads the record. */
	smp_store_release(&wq->posted, wq->posted + 1);
}

void pvrdma_wq_commit(struct pvrdma_wq *wq)
{
	if (likely(wq->state == PVRDMA_QUEUE_ONLINE)) {
		pvrdma_work_ring_publish(&wq->ring);
	} else if (wq->state == PVRDMA_QUEUE_OFFLINE) {
		/* Pairs with pvrdma_wq_has_flushed(), after which the records are read. */
		smp_store_release(&wq->flush_end, wq->posted);
		if (pvrdma_wq_in_flight(wq))
			pvrdma_cq_notify_later(wq->cq);
	}
}

enum pvrdma_retired pvrdma_wq_retire(struct pvrdma_wq *wq, u32 number, bool is_flush,
				     struct pvrdma_wr_record *retired)
{
	/* Pairs with pvrdma_wq_add_record(). */
	u32 posted = smp_load_acquire(&wq->posted);
	u32 oldest = wq->oldest, next, nretired = 0;
	struct pvrdma_wr_record *record;

	lockdep_assert_held(&wq->cq->ulp.lock);

	if (number - oldest >= posted - oldest || pvrdma_wq_find_record(wq, number)->is_retired)
		return PVRDMA_RETIRED_NONE;

	for (next = oldest;; next++) {
		record = pvrdma_wq_find_record(wq, next);
		if (record->is_retired || (record->signalled && next != number && !is_flush))
			continue;

		record->is_retired = true;
		nretired++;
		if (record->signalled || next == number)
			break;
	}
	*retired = *record;

	while (oldest != posted && pvrdma_wq_find_record(wq, oldest)->is_retired)
		oldest++;

	atomic_sub(nretired, &wq->cq->ulp.outstanding);
	WRITE_ONCE(wq->nretired, wq->nretired + nretired);
	/* Pairs with pvrdma_wq_has_room(). */
	smp_store_release(&wq->oldest, oldest);
	return next == number ? PVRDMA_RETIRED_NAMED : PVRDMA_RETIRED_EARLIER;
}

bool pvrdma_wq_has_flushed(const struct pvrdma_wq *wq)
{
	/* Pairs with pvrdma_wq_commit(). */
	return (s32)(smp_load_acquire(&wq->flush_end) - wq->oldest) > 0;
}

bool pvrdma_wq_flush_one(struct pvrdma_wq *wq, struct pvrdma_wr_record *retired)
{
	/* Pairs with pvrdma_wq_attach(). Once the queue is online, flush_end no longer changes. */
	bool is_online = smp_load_acquire(&wq->state) == PVRDMA_QUEUE_ONLINE;

	while (pvrdma_wq_has_flushed(wq) && pvrdma_wq_retire(wq, wq->oldest, true, retired)) {
		if (retired->signalled)
			return true;
	}

	/*
	 * A restored queue must leave the list once its old WRs are flushed. Otherwise its numbers
	 * would eventually wrap, and new WRs would seem to lie below flush_end.
	 */
	if (is_online)
		list_del_init(&wq->flush_node);
	return false;
}
