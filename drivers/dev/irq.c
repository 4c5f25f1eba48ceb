// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The RDMA function's interrupts: command responses, async events and CQ notifications. */

#include <linux/interrupt.h>

#include "compat/compat.h"
#include "dev/dev.h"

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

/*
 * With fewer than three vectors, it is not known which cause arrives on which vector (U20), so this
 * handler serves all three. Without MSI-X it also reads ICR, to clear the causes. Only an INTx line
 * can be shared, so only there does an empty ICR mean another device's interrupt.
 */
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
	bool dedicated = dev->irqs.nvectors == PVRDMA_MAX_INTERRUPTS;
	const struct pvrdma_vector *vector = dedicated ? &pvrdma_vectors[index] :
							 &pvrdma_shared_vector;
	char *name = dev->irqs.names[index];

	snprintf(name, sizeof(dev->irqs.names[index]), "pvrdma-%s@pci:%s", vector->name,
		 pci_name(dev->pdev));
	return request_irq(pci_irq_vector(dev->pdev, index), vector->handler,
			   pci_dev_msi_enabled(dev->pdev) ? 0 : IRQF_SHARED, name, dev);
}

static void pvrdma_irqs_release(struct pvrdma_dev *dev, int nrequested)
{
	while (nrequested--)
		free_irq(pci_irq_vector(dev->pdev, nrequested), dev);
	pci_free_irq_vectors(dev->pdev);
}

int pvrdma_irqs_alloc(struct pvrdma_dev *dev)
{
	int nvectors, err;

	nvectors = pci_alloc_irq_vectors(dev->pdev, 1, PVRDMA_MAX_INTERRUPTS, PCI_IRQ_MSIX);
	if (nvectors < 0)
		nvectors = pci_alloc_irq_vectors(dev->pdev, 1, 1, PCI_IRQ_MSI | PCI_IRQ_INTX);
	if (nvectors < 0)
		return nvectors;

	dev->irqs.nvectors = nvectors;
	for (int i = 0; i < nvectors; i++) {
		err = pvrdma_irq_request(dev, i);
		if (err) {
			pvrdma_irqs_release(dev, i);
			return err;
		}
	}
	return 0;
}

void pvrdma_irqs_free(struct pvrdma_dev *dev)
{
	pvrdma_irqs_release(dev, dev->irqs.nvectors);
}
