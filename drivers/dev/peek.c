// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Reads what the device has written to a buffer that we know only by its DMA address.
 *
 * The DMA API cannot turn a DMA address back into a kernel address. So this file resolves the
 * address as the device does: through the IOMMU if one is translating, and otherwise directly. The
 * result may be a bounce buffer and not the owner's buffer, but the device has written the same
 * bytes there.
 */

#include <linux/dma-direct.h>
#include <linux/io.h>
#include <linux/iommu.h>

#include "dev/dev.h"
#include "dev/peek.h"

static phys_addr_t pvrdma_peek_translate(struct device *device, dma_addr_t addr)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(device);

	if (domain && domain->type != IOMMU_DOMAIN_IDENTITY)
		return iommu_iova_to_phys(domain, addr);
	return dma_to_phys(device, addr);
}

bool pvrdma_peek(struct pvrdma_dev *dev, void *to, dma_addr_t from, size_t size)
{
	struct device *device = &dev->pdev->dev;
	phys_addr_t phys = pvrdma_peek_translate(device, from);
	const void *bytes = phys_to_virt(phys);

	if (!phys || !virt_addr_valid(bytes) || !virt_addr_valid(bytes + size - 1))
		return false;

	dma_sync_single_for_cpu(device, from, size, DMA_FROM_DEVICE);
	memcpy(to, bytes, size);
	return true;
}
