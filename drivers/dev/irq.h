/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Function 1's interrupts. */
#ifndef PVRDMA_DEV_IRQ_H
#define PVRDMA_DEV_IRQ_H

#include "hw/pvrdma_hw.h"

struct pvrdma_dev;

struct pvrdma_irqs {
	int nvectors;
	char names[PVRDMA_MAX_INTERRUPTS][40];
};

int pvrdma_irqs_alloc(struct pvrdma_dev *dev);
void pvrdma_irqs_free(struct pvrdma_dev *dev);

#endif
