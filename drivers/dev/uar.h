/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The doorbell pages of BAR 2: page 0 is the kernel's, and each user context has another. */
#ifndef PVRDMA_DEV_UAR_H
#define PVRDMA_DEV_UAR_H

#include <linux/idr.h>

#define PVRDMA_UAR_KERNEL_INDEX 0

struct pvrdma_dev;

/**
 * struct pvrdma_uar - the doorbell pages, which the device calls user access regions
 * @pages: the kernel's mapping of all of BAR 2
 * @user_pages: the indices of the pages that user contexts have been given
 */
struct pvrdma_uar {
	void __iomem *pages;
	struct ida user_pages;
};

int pvrdma_uar_map(struct pvrdma_dev *dev);
void pvrdma_uar_unmap(struct pvrdma_dev *dev);
u64 pvrdma_uar_npages(const struct pvrdma_dev *dev);

/**
 * pvrdma_uar_pfn() - find a doorbell page in the guest's physical address space
 * @dev: the device
 * @index: the page's index in BAR 2
 *
 * Return: the page frame number, by which the page is mapped and is named to the device.
 */
unsigned long pvrdma_uar_pfn(const struct pvrdma_dev *dev, u32 index);

/**
 * pvrdma_uar_alloc() - reserve a doorbell page for a user context
 * @dev: the device
 *
 * Context: May sleep.
 * Return: the page's index, which is never %PVRDMA_UAR_KERNEL_INDEX, or -ENOMEM. If all the pages
 *	are in use, the limit has been logged.
 */
int pvrdma_uar_alloc(struct pvrdma_dev *dev);

/**
 * pvrdma_uar_free() - release a doorbell page
 * @dev: the device, which must no longer have a user context on the page
 * @index: an index from pvrdma_uar_alloc()
 *
 * Context: Any context.
 */
void pvrdma_uar_free(struct pvrdma_dev *dev, u32 index);

/**
 * pvrdma_uar_ring() - ring a doorbell, unless the device is halted
 * @dev: the device
 * @index: the doorbell page of the object's owner
 * @offset: the PVRDMA_UAR_*_OFFSET for the kind of object
 * @doorbell: the object's handle, together with one operation bit
 *
 * The device sees the caller's earlier stores, such as a new tail, before the doorbell. A CQ's
 * doorbell is also followed by a full barrier, so that the caller then sees any CQEs that the
 * device wrote in response.
 *
 * Context: Any context.
 */
void pvrdma_uar_ring(struct pvrdma_dev *dev, u32 index, u32 offset, u32 doorbell);

#endif
