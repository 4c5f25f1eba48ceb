// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Function 1 as a device: its resources, and the way up and down. */

#include <linux/dma-mapping.h>

#include "dev/dev.h"
#include "dev/trace.h"

#define PVRDMA_GOS_VERSION 1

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

	return 0;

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
	WARN_ON(dev->running);

	pvrdma_events_free(dev);
	pvrdma_mbox_free(dev);
	pvrdma_page_free(dev, &dev->shared_region);
	pvrdma_uar_unmap(dev);
	pvrdma_regs_unmap(dev);
	pvrdma_dev_disable(dev->pdev);
	destroy_workqueue(dev->wq);
	mutex_destroy(&dev->lock);
}

static struct pvrdma_ring_page_info pvrdma_ring_page_info(const struct pvrdma_eq *eq)
{
	return (struct pvrdma_ring_page_info){
		.num_pages = cpu_to_le32(eq->buf.pdir.npages),
		.pdir_dma = cpu_to_le64(eq->buf.pdir.directory.dma),
	};
}

static void pvrdma_dev_share_region(struct pvrdma_dev *dev)
{
	u32 gos_bits = IS_ENABLED(CONFIG_64BIT) ? PVRDMA_GOS_BITS_64 : PVRDMA_GOS_BITS_32;
	struct pvrdma_device_shared_region *region = dev->shared_region.cpu;

	*region = (struct pvrdma_device_shared_region){
		.driver_version = cpu_to_le32(PVRDMA_VERSION),
		.gos_info.gos_bits = cpu_to_le32(gos_bits << GOS_BITS_SHIFT |
						 PVRDMA_GOS_TYPE_LINUX << GOS_TYPE_SHIFT |
						 PVRDMA_GOS_VERSION << GOS_VER_SHIFT),
		.cmd_slot_dma = cpu_to_le64(dev->mbox.request.dma),
		.resp_slot_dma = cpu_to_le64(dev->mbox.response.dma),
		.async_ring_pages = pvrdma_ring_page_info(&dev->events.async),
		.cq_ring_pages = pvrdma_ring_page_info(&dev->events.notify),
		.uar_pfn64 = cpu_to_le64(pvrdma_uar_pfn(dev, PVRDMA_UAR_KERNEL_INDEX)),
	};
	pvrdma_regs_set_shared_region(dev, dev->shared_region.dma);
}

/* The limits were told to the core and to programs, so after a restart the first ones stand. */
static const char *pvrdma_dev_read_caps(struct pvrdma_dev *dev, u32 version)
{
	const struct pvrdma_device_shared_region *region = dev->shared_region.cpu;
	struct pvrdma_device_caps raw = region->caps;
	struct pvrdma_caps caps;
	const char *problem;

	/* The device can write the region at any time: parse only the copy. */
	barrier_data(&raw);
	problem = pvrdma_caps_parse(&caps, &raw, version, pvrdma_uar_npages(dev));
	if (problem)
		return problem;

	if (caps.version < PVRDMA_PPN64_VERSION &&
	    upper_32_bits(pvrdma_uar_pfn(dev, caps.max_uar - 1)))
		return "its doorbell pages lie too high for its version";

	if (!dev->caps.version)
		dev->caps = caps;
	else if (caps.version != dev->caps.version || caps.gid_type != dev->caps.gid_type)
		return "its version or RoCE version has changed";
	return NULL;
}

static const char *pvrdma_dev_activate(struct pvrdma_dev *dev, u32 version)
{
	const char *problem;

	pci_set_master(dev->pdev);
	pvrdma_events_start(dev);
	pvrdma_dev_share_region(dev);
	problem = pvrdma_dev_read_caps(dev, version);
	if (problem)
		return problem;

	pvrdma_regs_enable_interrupts(dev, true);
	return pvrdma_regs_control(dev, PVRDMA_DEVICE_CTL_ACTIVATE) ? "it refused ACTIVATE" : NULL;
}

static void pvrdma_dev_reset(struct pvrdma_dev *dev)
{
	pvrdma_events_stop(dev);
	pvrdma_regs_enable_interrupts(dev, false);
	pvrdma_regs_reset(dev);
	/* For a device too broken to obey. */
	pci_clear_master(dev->pdev);
}

int pvrdma_dev_start(struct pvrdma_dev *dev)
{
	u32 version = pvrdma_regs_version(dev);
	const char *problem = "it does not answer";

	lockdep_assert_held(&dev->lock);

	if (!PCI_POSSIBLE_ERROR(version)) {
		problem = pvrdma_dev_activate(dev, version);
		if (problem)
			pvrdma_dev_reset(dev);
	}
	trace_pvrdma_state(dev->pdev, problem ?: "started");
	if (problem) {
		dev_err(&dev->pdev->dev, "cannot start the device: %s\n", problem);
		return -ENODEV;
	}

	WRITE_ONCE(dev->running, true);
	return 0;
}

void pvrdma_dev_halt(struct pvrdma_dev *dev)
{
	lockdep_assert_held(&dev->lock);

	if (!dev->running)
		return;

	WRITE_ONCE(dev->running, false);
	pvrdma_dev_reset(dev);
	trace_pvrdma_state(dev->pdev, "halted");
	dev->ops->halted(dev);
}

void pvrdma_dev_fail(struct pvrdma_dev *dev, const char *reason, ...)
{
	va_list args;
	struct va_format format = { .fmt = reason, .va = &args };

	if (!dev->running)
		return;

	va_start(args, reason);
	dev_err(&dev->pdev->dev, "resetting the device: %pV\n", &format);
	va_end(args);

	dev->nfailures++;
	pvrdma_dev_halt(dev);
}

void pvrdma_dev_unquiesce(struct pvrdma_dev *dev)
{
	/* QEMU 7.2 leaves the last command's ERR in place, so this proves too little for a reset.
	 */
	if (dev->running && pvrdma_regs_control(dev, PVRDMA_DEVICE_CTL_UNQUIESCE))
		dev_notice_ratelimited(&dev->pdev->dev, "the device refused UNQUIESCE\n");
}
