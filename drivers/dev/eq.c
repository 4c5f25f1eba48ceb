// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Interrupts, and the two rings on which the device reports events and completions. */

#include <linux/interrupt.h>

#include "compat/compat.h"
#include "dev/dev.h"
#include "dev/trace.h"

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
static bool pvrdma_eq_pass(struct pvrdma_eq *eq)
{
	struct pvrdma_consumer *ring = &eq->ring;
	int count = pvrdma_consumer_refresh(ring);

	lockdep_assert_held(&eq->lock);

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

	/* On a full ring the device may overwrite entries or drop them (U18). */
	if (count == PVRDMA_RING_CORRUPT || count == ring->nslots) {
		WRITE_ONCE(eq->noverruns, eq->noverruns + 1);
		eq->type->overrun(eq->dev);
	}
	return count > 0;
}

static void pvrdma_eq_drain(struct pvrdma_eq *eq)
{
	unsigned long flags;

	spin_lock_irqsave(&eq->lock, flags);
	if (eq->running && pvrdma_eq_pass(eq)) {
		/* The device may skip the interrupt if it saw our old head: look once more. */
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

static irqreturn_t pvrdma_irq_response(int irq, void *data)
{
	pvrdma_mbox_interrupt(data);
	return IRQ_HANDLED;
}

static irqreturn_t pvrdma_irq_async(int irq, void *data)
{
	struct pvrdma_dev *dev = data;

	pvrdma_eq_drain(&dev->events.async);
	return IRQ_HANDLED;
}

static irqreturn_t pvrdma_irq_notify(int irq, void *data)
{
	struct pvrdma_dev *dev = data;

	pvrdma_eq_drain(&dev->events.notify);
	return IRQ_HANDLED;
}

/* Short of three vectors, nothing says which cause arrives where (U20). */
static irqreturn_t pvrdma_irq_any(int irq, void *data)
{
	struct pvrdma_dev *dev = data;

	if (!dev->pdev->msix_enabled && !pvrdma_regs_take_causes(dev) && !dev->pdev->msi_enabled)
		return IRQ_NONE;

	pvrdma_irq_response(irq, dev);
	pvrdma_irq_async(irq, dev);
	return pvrdma_irq_notify(irq, dev);
}

static const struct pvrdma_vector {
	const char *name;
	irq_handler_t handler;
} pvrdma_shared_vector = { "any", pvrdma_irq_any }, pvrdma_vectors[PVRDMA_MAX_INTERRUPTS] = {
	[PVRDMA_INTR_VECTOR_RESPONSE] = { "cmd", pvrdma_irq_response },
	[PVRDMA_INTR_VECTOR_ASYNC] = { "async", pvrdma_irq_async },
	[PVRDMA_INTR_VECTOR_CQ] = { "cq", pvrdma_irq_notify },
};

static int pvrdma_irq_request(struct pvrdma_dev *dev, int index)
{
	bool dedicated = dev->events.nvectors == PVRDMA_MAX_INTERRUPTS;
	const struct pvrdma_vector *vector = dedicated ? &pvrdma_vectors[index] :
							 &pvrdma_shared_vector;
	char *name = dev->events.irq_names[index];

	snprintf(name, sizeof(dev->events.irq_names[index]), "pvrdma-%s@pci:%s", vector->name,
		 pci_name(dev->pdev));
	return request_irq(pci_irq_vector(dev->pdev, index), vector->handler,
			   pci_dev_msi_enabled(dev->pdev) ? 0 : IRQF_SHARED, name, dev);
}

static void pvrdma_irqs_free(struct pvrdma_dev *dev, int nrequested)
{
	while (nrequested--)
		free_irq(pci_irq_vector(dev->pdev, nrequested), dev);
	pci_free_irq_vectors(dev->pdev);
}

static int pvrdma_irqs_alloc(struct pvrdma_dev *dev)
{
	int nvectors, err;

	nvectors = pci_alloc_irq_vectors(dev->pdev, 1, PVRDMA_MAX_INTERRUPTS, PCI_IRQ_MSIX);
	if (nvectors < 0)
		nvectors = pci_alloc_irq_vectors(dev->pdev, 1, 1, PCI_IRQ_MSI | PCI_IRQ_INTX);
	if (nvectors < 0)
		return nvectors;

	dev->events.nvectors = nvectors;
	for (int i = 0; i < nvectors; i++) {
		err = pvrdma_irq_request(dev, i);
		if (err) {
			pvrdma_irqs_free(dev, i);
			return err;
		}
	}
	return 0;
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
		goto free_async;

	err = pvrdma_irqs_alloc(dev);
	if (err)
		goto free_notify;

	return 0;

free_notify:
	pvrdma_eq_free(&events->notify);
free_async:
	pvrdma_eq_free(&events->async);
	return err;
}

void pvrdma_events_free(struct pvrdma_dev *dev)
{
	pvrdma_irqs_free(dev, dev->events.nvectors);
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

void pvrdma_events_flush(struct pvrdma_dev *dev)
{
	pvrdma_eq_drain(&dev->events.async);
}
