// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The registers of BAR 1. Each access is a VM exit, and has taken effect when it returns. */

#include <linux/io.h>

#include "compat/compat.h"
#include "dev/dev.h"

#define PVRDMA_REGS_SIZE (PVRDMA_REG_MACH + sizeof(u32))

int pvrdma_regs_map(struct pvrdma_dev *dev)
{
	if (pci_resource_len(dev->pdev, PVRDMA_PCI_RESOURCE_REG) < PVRDMA_REGS_SIZE)
		return -ENODEV;

	dev->regs = pci_ioremap_bar(dev->pdev, PVRDMA_PCI_RESOURCE_REG);
	return dev->regs ? 0 : -ENOMEM;
}

void pvrdma_regs_unmap(struct pvrdma_dev *dev)
{
	iounmap(dev->regs);
}

static void pvrdma_regs_write(struct pvrdma_dev *dev, enum pvrdma_reg reg, u32 value)
{
	writel(value, dev->regs + reg);
	/* The device acts during the write, and later accesses must see what it has done. */
	mb();
}

u32 pvrdma_regs_version(struct pvrdma_dev *dev)
{
	return readl(dev->regs + PVRDMA_REG_VERSION);
}

bool pvrdma_regs_present(struct pvrdma_dev *dev)
{
	return !PCI_POSSIBLE_ERROR(pvrdma_regs_version(dev));
}

void pvrdma_regs_set_shared_region(struct pvrdma_dev *dev, dma_addr_t region)
{
	pvrdma_regs_write(dev, PVRDMA_REG_DSRLOW, lower_32_bits(region));
	pvrdma_regs_write(dev, PVRDMA_REG_DSRHIGH, upper_32_bits(region));
}

void pvrdma_regs_reset(struct pvrdma_dev *dev)
{
	pvrdma_regs_write(dev, PVRDMA_REG_CTL, PVRDMA_DEVICE_CTL_RESET);
}

/* Writes to CTL and to REQUEST both report in ERR, so one lock must cover a write and its read. */
static u32 pvrdma_regs_submit(struct pvrdma_dev *dev, enum pvrdma_reg reg, u32 value)
{
	lockdep_assert_held(&dev->lock);

	pvrdma_regs_write(dev, reg, value);
	return readl(dev->regs + PVRDMA_REG_ERR);
}

u32 pvrdma_regs_control(struct pvrdma_dev *dev, enum pvrdma_device_ctl control)
{
	return pvrdma_regs_submit(dev, PVRDMA_REG_CTL, control);
}

u32 pvrdma_regs_request(struct pvrdma_dev *dev)
{
	return pvrdma_regs_submit(dev, PVRDMA_REG_REQUEST, 0);
}

void pvrdma_regs_enable_interrupts(struct pvrdma_dev *dev, bool enable)
{
	pvrdma_regs_write(dev, PVRDMA_REG_IMR, enable ? 0 : U32_MAX);
}

u32 pvrdma_regs_take_causes(struct pvrdma_dev *dev)
{
	u32 causes = readl(dev->regs + PVRDMA_REG_ICR);

	return PCI_POSSIBLE_ERROR(causes) ? 0 : causes;
}
