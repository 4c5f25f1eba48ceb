// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The doorbell pages of BAR 2: page 0 is the kernel's, and each user context has another. */

#include <linux/io.h>

#include "dev/dev.h"

/* With larger pages, mapping one context's doorbell page would expose its neighbours' too. */
static_assert(PAGE_SIZE == PVRDMA_PAGE_SIZE, "vmw_pvrdma needs a kernel with 4 KiB pages");

u64 pvrdma_uar_npages(const struct pvrdma_dev *dev)
{
	return pci_resource_len(dev->pdev, PVRDMA_PCI_RESOURCE_UAR) >> PVRDMA_PAGE_SHIFT;
}

unsigned long pvrdma_uar_pfn(const struct pvrdma_dev *dev, u32 index)
{
	return PHYS_PFN(pci_resource_start(dev->pdev, PVRDMA_PCI_RESOURCE_UAR)) + index;
}

int pvrdma_uar_map(struct pvrdma_dev *dev)
{
	if (!(pci_resource_flags(dev->pdev, PVRDMA_PCI_RESOURCE_UAR) & IORESOURCE_MEM) ||
	    !pvrdma_uar_npages(dev))
		return -ENODEV;

	/* Map every page, since the backstop rings doorbells on behalf of user contexts. */
	dev->uar.pages = pci_iomap(dev->pdev, PVRDMA_PCI_RESOURCE_UAR, 0);
	if (!dev->uar.pages)
		return -ENOMEM;

	ida_init(&dev->uar.user_pages);
	return 0;
}

void pvrdma_uar_unmap(struct pvrdma_dev *dev)
{
	ida_destroy(&dev->uar.user_pages);
	pci_iounmap(dev->pdev, dev->uar.pages);
}

int pvrdma_uar_alloc(struct pvrdma_dev *dev)
{
	int index = ida_alloc_range(&dev->uar.user_pages, PVRDMA_UAR_KERNEL_INDEX + 1,
				    dev->caps.max_uar - 1, GFP_KERNEL);

	if (index != -ENOSPC)
		return index;

	pvrdma_limit_report(
		dev, PVRDMA_LIMIT_CONTEXT_COUNT,
		"the device's limit is %u, one for each doorbell page, and all are in use",
		dev->caps.max_uar - 1);
	return -ENOMEM;
}

void pvrdma_uar_free(struct pvrdma_dev *dev, u32 index)
{
	ida_free(&dev->uar.user_pages, index);
}

void pvrdma_uar_ring(struct pvrdma_dev *dev, u32 index, u32 offset, u32 doorbell)
{
	if (unlikely(!pvrdma_dev_is_running(dev)))
		return;

	writel(doorbell, dev->uar.pages + (size_t)index * PVRDMA_PAGE_SIZE + offset);
	if (offset == PVRDMA_UAR_CQ_OFFSET)
		mb(); /* ARM or POLL may have added CQEs, which the caller looks for next */
}
