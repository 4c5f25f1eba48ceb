/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The doorbell pages of BAR 2: page 0 is the kernel's, and each user context has another. */
#ifndef PVRDMA_DEV_UAR_H
#define PVRDMA_DEV_UAR_H

#include <linux/idr.h>

#define PVRDMA_UAR_KERNEL_INDEX 0

struct pvrdma_dev;

struct pvrdma_uar {
	void __iomem *pages;
	struct ida user_pages;
};

int pvrdma_uar_map(struct pvrdma_dev *dev);
void pvrdma_uar_unmap(struct pvrdma_dev *dev);
u64 pvrdma_uar_npages(const struct pvrdma_dev *dev);
unsigned long pvrdma_uar_pfn(const struct pvrdma_dev *dev, u32 index);

/* Returns the index of a page for a user context, or an error. */
int pvrdma_uar_alloc(struct pvrdma_dev *dev);
void pvrdma_uar_free(struct pvrdma_dev *dev, u32 index);

/* Rings page @index, from any context. It follows earlier stores; later loads follow a CQ's. */
void pvrdma_uar_ring(struct pvrdma_dev *dev, u32 index, u32 offset, u32 doorbell);

#endif
