/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The RDMA function's interrupts: command responses, async events and CQ notifications. */
#ifndef PVRDMA_DEV_IRQ_H
#define PVRDMA_DEV_IRQ_H

#include "hw/pvrdma_hw.h"

struct pvrdma_dev;

/**
 * struct pvrdma_irqs - the device's interrupt vectors
 * @nvectors: how many were allocated. With %PVRDMA_MAX_INTERRUPTS, each cause has its own vector.
 *	With fewer, every vector serves all the causes.
 * @names: the name of each vector in /proc/interrupts
 */
struct pvrdma_irqs {
	int nvectors;
	char names[PVRDMA_MAX_INTERRUPTS][40];
};

int pvrdma_irqs_alloc(struct pvrdma_dev *dev);
void pvrdma_irqs_free(struct pvrdma_dev *dev);

#endif
