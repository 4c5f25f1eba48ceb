// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The two event rings, on which the device reports async events and CQ notifications. */

#include "dev/dev.h"
#include "dev/trace.h"

/* The type that pvrdma_events_discard() writes into an async event that is not to be reported. */
#define PVRDMA_EVENT_DISCARDED U32_MAX

/**
 * struct pvrdma_eq_type - what differs between the two event rings
 * @nslots: the number of slots that the device uses
 * @stride: the size of an entry in bytes
 * @report: passes one entry to the layer above; called under the ring's lock
 * @overrun: deals with the possible loss of entries; called under the ring's lock
 */
struct pvrdma_eq_type {
	u32 nslots;
	u32 stride;
	void (*report)(struct pvrdma_dev *dev, const void *entry);
	void (*overrun)(struct pvrdma_dev *dev);
};

static void pvrdma_async_report(struct pvrdma_dev *dev, const void *entry)
{
	const struct pvrdma_eqe *eqe = entry;
	u32 type = le32_to_cpu(READ_ONCE(eqe->type));
	u32 info = le32_to_cpu(READ_ONCE(eqe->info));

	if (type == PVRDMA_EVENT_DISCARDED)
		return;

	trace_pvrdma_event(dev->pdev, type, info);
	dev->ops->async_event(dev, type, info);
}

static void pvrdma_async_overrun(struct pvrdma_dev *dev)
{
	dev_warn_ratelimited(&dev->pdev->dev, "async events may have been lost\n");
}

static const struct pvrdma_eq_type pvrdma_async_type = {
	.nslots = PVRDMA_ASYNC_RING_SLOTS,
	.stride = sizeof(struct pvrdma_eqe),
	.report = pvrdma_async_report,
	.overrun = pvrdma_async_overrun,
};

static void pvrdma_notify_report(struct pvrdma_dev *dev, const void *entry)
{
	const struct pvrdma_cqne *cqne = entry;
	u32 handle = le32_to_cpu(READ_ONCE(cqne->info));

	trace_pvrdma_cq_notification(dev->pdev, handle);
	dev->ops->cq_notified(dev, handle);
}

static void pvrdma_notify_overrun(struct pvrdma_dev *dev)
{
	dev->ops->cq_notifications_lost(dev);
}

static const struct pvrdma_eq_type pvrdma_notify_type = {
	.nslots = PVRDMA_NOTIFY_RING_SLOTS,
	.stride = sizeof(struct pvrdma_cqne),
	.report = pvrdma_notify_report,
	.overrun = pvrdma_notify_overrun,
};

/* Reports the entries that are there now, and returns whether there were any. */
static bool pvrdma_eq_report_entries(struct pvrdma_eq *eq)
{
	struct pvrdma_consumer *ring = &eq->ring;
	int count = pvrdma_consumer_refresh(ring);

	lockdep_assert_held(&eq->lock);

	/* With a corrupt tail no entry can be trusted, so skip them all. */
	if (count == PVRDMA_RING_CORRUPT)
		ring->head = pvrdma_index_wrap(pvrdma_index_load(&ring->shared->prod_tail),
					       ring->nslots);

	for (int i = 0; i < count; i++) {
		size_t offset = pvrdma_consumer_peek(ring) * eq->type->stride;

		eq->type->report(eq->dev, pvrdma_buf_entry(&eq->buf, offset));
		pvrdma_consumer_advance(ring);
		WRITE_ONCE(eq->nentries, eq->nentries + 1);
	}
	pvrdma_consumer_publish(ring);

	/* When the ring is full, the device may overwrite entries or drop new ones (U18). */
	if (count == PVRDMA_RING_CORRUPT || count == ring->nslots) {
		WRITE_ONCE(eq->noverruns, eq->noverruns + 1);
		eq->type->overrun(eq->dev);
	}
	return count > 0;
}

void pvrdma_eq_drain(struct pvrdma_eq *eq)
{
	unsigned long flags;

	spin_lock_irqsave(&eq->lock, flags);
	if (eq->running && pvrdma_eq_report_entries(eq)) {
		/*
		 * The device may have added an entry while it still saw the old head, and raised no
		 * interrupt because the ring was not empty. So read the tail once more, after the
		 * store of the new head.
		 */
		virt_mb();
		if (pvrdma_consumer_refresh(&eq->ring))
			queue_work(eq->dev->wq, &eq->work);
	}
	spin_unlock_irqrestore(&eq->lock, flags);
}

static void pvrdma_eq_work(struct work_struct *work)
{
	pvrdma_eq_drain(container_of(work, struct pvrdma_eq, work));
}

static int pvrdma_eq_alloc(struct pvrdma_dev *dev, struct pvrdma_eq *eq,
			   const struct pvrdma_eq_type *type)
{
	eq->dev = dev;
	eq->type = type;
	spin_lock_init(&eq->lock);
	INIT_WORK(&eq->work, pvrdma_eq_work);
	return pvrdma_buf_alloc(dev, &eq->buf, PVRDMA_NUM_RING_PAGES);
}

static void pvrdma_eq_free(struct pvrdma_eq *eq)
{
	cancel_work_sync(&eq->work);
	pvrdma_buf_free(eq->dev, &eq->buf);
}

static void pvrdma_eq_start(struct pvrdma_eq *eq)
{
	struct pvrdma_ring_state *header = pvrdma_buf_header(&eq->buf);

	spin_lock_irq(&eq->lock);
	memset(header, 0, sizeof(*header));
	pvrdma_consumer_init(&eq->ring, &header->rx, eq->type->nslots);
	eq->running = true;
	spin_unlock_irq(&eq->lock);
}

static void pvrdma_eq_stop(struct pvrdma_eq *eq)
{
	spin_lock_irq(&eq->lock);
	eq->running = false;
	spin_unlock_irq(&eq->lock);
}

int pvrdma_events_alloc(struct pvrdma_dev *dev)
{
	struct pvrdma_events *events = &dev->events;
	int err;

	err = pvrdma_eq_alloc(dev, &events->async, &pvrdma_async_type);
	if (err)
		return err;

	err = pvrdma_eq_alloc(dev, &events->notify, &pvrdma_notify_type);
	if (err)
		pvrdma_eq_free(&events->async);
	return err;
}

void pvrdma_events_free(struct pvrdma_dev *dev)
{
	pvrdma_eq_free(&dev->events.notify);
	pvrdma_eq_free(&dev->events.async);
}

void pvrdma_events_start(struct pvrdma_dev *dev)
{
	pvrdma_eq_start(&dev->events.async);
	pvrdma_eq_start(&dev->events.notify);
}

void pvrdma_events_stop(struct pvrdma_dev *dev)
{
	pvrdma_eq_stop(&dev->events.notify);
	pvrdma_eq_stop(&dev->events.async);
}

static void pvrdma_eq_sync(struct pvrdma_eq *eq)
{
	spin_lock_irq(&eq->lock);
	spin_unlock_irq(&eq->lock);
}

void pvrdma_events_sync(struct pvrdma_dev *dev)
{
	pvrdma_eq_sync(&dev->events.async);
	pvrdma_eq_sync(&dev->events.notify);
}

void pvrdma_events_discard(struct pvrdma_dev *dev, u32 types, u32 handle)
{
	struct pvrdma_eq *eq = &dev->events.async;

	spin_lock_irq(&eq->lock);
	for (int i = pvrdma_consumer_refresh(&eq->ring) - 1; i >= 0; i--) {
		u32 slot = (eq->ring.head + i) % eq->ring.nslots;
		struct pvrdma_eqe *eqe = pvrdma_buf_entry(&eq->buf, slot * sizeof(*eqe));
		u32 type = le32_to_cpu(READ_ONCE(eqe->type));

		if (type < BITS_PER_TYPE(types) && types & BIT(type) &&
		    eqe->info == cpu_to_le32(handle))
			eqe->type = cpu_to_le32(PVRDMA_EVENT_DISCARDED);
	}
	spin_unlock_irq(&eq->lock);
}
