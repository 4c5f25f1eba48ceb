// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "actions.h"
#include "context.h"
#include "device.h"
#include "doorbell.h"
#include "registers.h"
#include "trace.h"

#define CLASS_INFINIBAND 0x0207

#define INTERRUPT_CAP 0x80
#define MSIX_PBA_OFFSET 0x2000
#define UAR_BAR PCI_BASE_ADDRESS_2

static uint64_t region_size(uint32_t region)
{
	switch (region) {
	case PVRDMA_PCI_RESOURCE_MSIX:
		return 2 * MSIX_PBA_OFFSET;
	case PVRDMA_PCI_RESOURCE_REG:
		return PVRDMA_PAGE_SIZE;
	case PVRDMA_PCI_RESOURCE_UAR:
		return UAR_PAGES * PVRDMA_PAGE_SIZE;
	default:
		return 0;
	}
}

static void define_interrupts(struct config_space *config, const struct irq_wiring *wiring)
{
	if (wiring->vfio_index == VFIO_PCI_INTX_IRQ_INDEX)
		config_define(config, PCI_INTERRUPT_PIN, 1, 2, 0);
	else if (wiring->vfio_index == VFIO_PCI_MSI_IRQ_INDEX)
		config_add_msi(config, INTERRUPT_CAP);
	else
		config_add_msix(config, INTERRUPT_CAP, wiring->nvectors, 0, MSIX_PBA_OFFSET);
}

void pci_init(struct device *dev)
{
	struct config_space *config = &dev->function.config;

	config_init(config, PCI_DEVICE_ID_VMWARE_PVRDMA, CLASS_INFINIBAND);
	config_define(config, UAR_BAR, 8, PCI_BASE_ADDRESS_MEM_TYPE_64,
		      -region_size(PVRDMA_PCI_RESOURCE_UAR));
	config_define(config, PCI_SUBSYSTEM_ID, 2, 1, 0);
	define_interrupts(config, dev->irq.wiring);
}

uint64_t pci_first_uar_pfn(const struct device *dev)
{
	return config_value(&dev->function.config, UAR_BAR, sizeof(uint64_t)) >> PVRDMA_PAGE_SHIFT;
}

static uint32_t accessor(const struct device *dev, uint32_t region, uint32_t offset)
{
	return region == PVRDMA_PCI_RESOURCE_UAR ? doorbell_page_owner(dev, offset) :
						   KERNEL_CONTEXT;
}

/* Counts an access to the registers or the doorbells, and tells whether it can be decoded. */
static bool accept_exit(struct device *dev, uint32_t region, uint32_t offset, uint32_t size)
{
	dev->counters.exits[EXIT_TOTAL]++;
	if (region == PVRDMA_PCI_RESOURCE_REG)
		dev->counters.exits[EXIT_REGISTER]++;
	if (fault_has_vanished(dev))
		return false;
	if (size == sizeof(uint32_t) && offset % sizeof(uint32_t) == 0)
		return true;
	complain_of(dev, accessor(dev, region, offset), "an access of %u bytes at %#x in BAR %u",
		    size, offset, region);
	return false;
}

static void read_bar(struct function *function, uint32_t region, uint32_t offset, void *data,
		     uint32_t size)
{
	struct device *dev = device_of(function);
	uint32_t value;

	if (region == PVRDMA_PCI_RESOURCE_MSIX || !accept_exit(dev, region, offset, size))
		return;
	if (region == PVRDMA_PCI_RESOURCE_UAR) {
		complain_of(dev, accessor(dev, region, offset), "a read of doorbell page %u",
			    offset / PVRDMA_PAGE_SIZE);
		return;
	}
	value = register_read(dev, offset);
	trace_register(dev, "read", offset, value);
	memcpy(data, &value, size);
}

static void write_bar(struct function *function, uint32_t region, uint32_t offset, const void *data,
		      uint32_t size)
{
	struct device *dev = device_of(function);
	uint32_t value;

	if (region == PVRDMA_PCI_RESOURCE_MSIX || !accept_exit(dev, region, offset, size))
		return;
	memcpy(&value, data, size);
	if (region == PVRDMA_PCI_RESOURCE_UAR) {
		doorbell_write(dev, offset, value);
		return;
	}
	trace_register(dev, "write", offset, value);
	register_write(dev, offset, value);
}

static void reset(struct function *function)
{
	device_reset(device_of(function));
}

static void intx_unmasked(struct function *function)
{
	irq_send_pending(device_of(function));
}

const struct function_kind rdma_kind = {
	.name = "device",
	.bar_size = region_size,
	.read_bar = read_bar,
	.write_bar = write_bar,
	.reset = reset,
	.intx_unmasked = intx_unmasked,
	.actions = device_actions,
};
