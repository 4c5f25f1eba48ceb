// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Starts and halts the device. */

#include "compat/compat.h"
#include "dev/dev.h"
#include "dev/trace.h"

/* The shared region describes the guest operating system, which the device calls the GOS. */
#define PVRDMA_GOS_VERSION 1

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

/*
 * Returns NULL, or the reason why the device is unusable. The RDMA core and applications have been
 * told the limits from the first start, so a restart checks the new capabilities but keeps the old
 * ones.
 */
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
	/* This stops the DMA of a device that is too broken to obey the reset. */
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
	WRITE_ONCE(dev->state, problem ? PVRDMA_DEV_FAILED : PVRDMA_DEV_RUNNING);
	if (problem) {
		dev_err(&dev->pdev->dev, "cannot start the device: %s\n", problem);
		return -ENODEV;
	}
	return 0;
}

static void pvrdma_dev_halt(struct pvrdma_dev *dev, enum pvrdma_dev_state state)
{
	bool was_running = pvrdma_dev_is_running(dev);

	lockdep_assert_held(&dev->lock);

	WRITE_ONCE(dev->state, state);
	if (!was_running)
		return;

	pvrdma_dev_reset(dev);
	trace_pvrdma_state(dev->pdev, "halted");
	dev->ops->halted(dev);
}

void pvrdma_dev_stop(struct pvrdma_dev *dev)
{
	pvrdma_dev_halt(dev, PVRDMA_DEV_STOPPED);
}

void pvrdma_dev_fail(struct pvrdma_dev *dev, const char *format, ...)
{
	char cause[64];
	va_list args;

	if (!pvrdma_dev_is_running(dev))
		return;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);

	dev_err(&dev->pdev->dev, "resetting the device: %s\n", cause);
	trace_pvrdma_reset(dev->pdev, cause);
	dev->nfailures++;
	pvrdma_dev_halt(dev, PVRDMA_DEV_FAILED);
}

void pvrdma_dev_unquiesce(struct pvrdma_dev *dev)
{
	/*
	 * QEMU 7.2 ignores UNQUIESCE and leaves the last command's result in ERR. So what looks
	 * like a refusal is no reason to reset the device.
	 */
	if (pvrdma_dev_is_running(dev) && pvrdma_regs_control(dev, PVRDMA_DEVICE_CTL_UNQUIESCE))
		dev_notice_ratelimited(&dev->pdev->dev, "the device refused UNQUIESCE\n");
}
