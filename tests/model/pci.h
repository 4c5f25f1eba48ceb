/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The PCI function: its configuration space, and what lies behind each BAR. */
#ifndef MODEL_PCI_H
#define MODEL_PCI_H

#include <linux/pci_regs.h>

#include "base.h"

#define UAR_PAGES 2048

struct pci {
	uint8_t config[PCI_CFG_SPACE_EXP_SIZE];
	uint8_t writable[PCI_CFG_SPACE_EXP_SIZE];
};

void pci_init(struct device *dev);
bool pci_is_bus_master(const struct device *dev);
uint64_t pci_first_uar_pfn(const struct device *dev);

/* Regions have VFIO's numbers. An access must lie within its region. */
uint64_t pci_region_size(uint32_t region);
void pci_read(struct device *dev, uint32_t region, uint32_t offset, void *data, uint32_t size);
void pci_write(struct device *dev, uint32_t region, uint32_t offset, const void *data,
	       uint32_t size);

#endif
