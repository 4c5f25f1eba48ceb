// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Acquires and releases the resources of the RDMA function: BARs, DMA memory and interrupts. */

#include <linux/dma-mapping.h>

#include "dev/dev.h"

static int pvrdma_dev_enable(struct pci_dev *pdev)
{
	int err;

	err = pci_enable_device(pdev);
	if (err)
		return err;

	err = pci_request_regions(pdev, KBUILD_MODNAME);
	if (err) {
		pci_disable_device(pdev);
		return err;
	}

	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	return 0;
}

static void pvrdma_dev_disable(struct pci_dev *pdev)
{
	pci_release_regions(pdev);
	pci_disable_device(pdev);
}

int pvrdma_dev_open(struct pvrdma_dev *dev, struct pci_dev *pdev, const struct pvrdma_dev_ops *ops)
{
	int err;

	dev->pdev = pdev;
	dev->ops = ops;
	mutex_init(&dev->lock);
	pvrdma_limit_log_init(&dev->limit_log);
	dev->wq = alloc_workqueue("pvrdma", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!dev->wq)
		return -ENOMEM;

	err = pvrdma_dev_enable(pdev);
	if (err)
		goto destroy_wq;

	err = pvrdma_regs_map(dev);
	if (err)
		goto disable;

	err = pvrdma_uar_map(dev);
	if (err)
		goto unmap_regs;

	err = pvrdma_page_alloc(dev, &dev->shared_region);
	if (err)
		goto unmap_uar;

	err = pvrdma_mbox_alloc(dev);
	if (err)
		goto free_shared_region;

	err = pvrdma_events_alloc(dev);
	if (err)
		goto free_mbox;

	err = pvrdma_irqs_alloc(dev);
	if (err)
		goto free_events;

	return 0;

free_events:
	pvrdma_events_free(dev);
free_mbox:
	pvrdma_mbox_free(dev);
free_shared_region:
	pvrdma_page_free(dev, &dev->shared_region);
unmap_uar:
	pvrdma_uar_unmap(dev);
unmap_regs:
	pvrdma_regs_unmap(dev);
disable:
	pvrdma_dev_disable(pdev);
destroy_wq:
	destroy_workqueue(dev->wq);
	return err;
}

void pvrdma_dev_close(struct pvrdma_dev *dev)
{
	WARN_ON(dev->state != PVRDMA_DEV_STOPPED);

	pvrdma_irqs_free(dev);
	pvrdma_events_free(dev);
	pvrdma_mbox_free(dev);
	pvrdma_page_free(dev, &dev->shared_region);
	pvrdma_uar_unmap(dev);
	pvrdma_regs_unmap(dev);
	pvrdma_dev_disable(dev->pdev);
	destroy_workqueue(dev->wq);
	mutex_destroy(&dev->lock);
}
