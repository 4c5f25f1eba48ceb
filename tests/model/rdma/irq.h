/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Interrupt causes, and their delivery by MSI-X, MSI or INTx. */
#ifndef MODEL_IRQ_H
#define MODEL_IRQ_H

#include "base.h"

#define ALL_CAUSES (PVRDMA_INTR_CAUSE_RESPONSE | PVRDMA_INTR_CAUSE_ASYNC | PVRDMA_INTR_CAUSE_CQ)

/* The function offers one kind of interrupt, so that a driver has no choice. */
struct irq_wiring {
	const char *name;
	uint32_t vfio_index;
	uint32_t nvectors;
};

struct irq {
	const struct irq_wiring *wiring;
	uint32_t icr;
	uint32_t imr;
	uint32_t unsent; /* causes */
};

const struct irq_wiring *irq_wiring_named(const char *name);
void irq_init(struct device *dev, const struct irq_wiring *wiring);
void irq_reset(struct irq *irq);

void irq_raise(struct device *dev, uint32_t causes);
void irq_send_pending(struct device *dev);
uint32_t irq_read_icr(struct device *dev);
void irq_write_imr(struct device *dev, uint32_t value);

#endif
