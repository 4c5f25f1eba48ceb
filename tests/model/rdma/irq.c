// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"

static const struct irq_wiring wirings[] = {
	{ "msix3", VFIO_PCI_MSIX_IRQ_INDEX, 3 }, { "msix2", VFIO_PCI_MSIX_IRQ_INDEX, 2 },
	{ "msix1", VFIO_PCI_MSIX_IRQ_INDEX, 1 }, { "msi", VFIO_PCI_MSI_IRQ_INDEX, 1 },
	{ "intx", VFIO_PCI_INTX_IRQ_INDEX, 1 },
};

const struct irq_wiring *irq_wiring_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(wirings); i++)
		if (!strcmp(wirings[i].name, name))
			return &wirings[i];
	return NULL;
}

void irq_init(struct device *dev, const struct irq_wiring *wiring)
{
	dev->irq.wiring = wiring;
	dev->function.vectors.offered[wiring->vfio_index] = wiring->nvectors;
}

void irq_reset(struct irq *irq)
{
	irq->icr = 0;
	irq->unsent = 0;
	irq->imr = UINT32_MAX;
}

/* A cause that has no vector of its own shares the first. */
static void signal_vector(struct device *dev, int vector)
{
	struct vectors *vectors = &dev->function.vectors;
	uint32_t type = dev->irq.wiring->vfio_index;

	vector_signal(vectors, type, vector_is_connected(vectors, type, vector) ? vector : 0);
}

void irq_send_pending(struct device *dev)
{
	uint32_t held = dev->faults.held_causes;
	struct irq *irq = &dev->irq;

	if (irq->imr)
		return;

	if (irq->wiring->vfio_index != VFIO_PCI_INTX_IRQ_INDEX) {
		for (int vector = 0; vector < PVRDMA_MAX_INTERRUPTS; vector++)
			if (irq->unsent & ~held & (1 << vector))
				signal_vector(dev, vector);
	} else if (irq->icr & ~held) {
		signal_vector(dev, 0);
	}
	irq->unsent &= held;
}

void irq_raise(struct device *dev, uint32_t causes)
{
	for (int vector = 0; vector < PVRDMA_MAX_INTERRUPTS; vector++) {
		if ((causes & (1 << vector)) &&
		    fault_strikes(dev, FAULT_DROP_INTERRUPT, vector, NULL)) {
			causes &= ~(1 << vector);
			dev->faults.excused |= vector == PVRDMA_INTR_VECTOR_RESPONSE;
		}
	}
	dev->faults.held_an_interrupt |= causes & dev->faults.held_causes;
	dev->irq.icr |= causes;
	dev->irq.unsent |= causes;
	irq_send_pending(dev);
}

uint32_t irq_read_icr(struct device *dev)
{
	uint32_t causes = dev->irq.icr & ~dev->faults.held_causes;

	dev->irq.icr &= ~causes;
	return causes;
}

void irq_write_imr(struct device *dev, uint32_t value)
{
	if (value && value != UINT32_MAX)
		complain(dev, "IMR written with %#x, neither 0 nor all ones (U20)", value);
	dev->irq.imr = value;
	irq_send_pending(dev);
}
