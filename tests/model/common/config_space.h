/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A function's PCI configuration space. */
#ifndef MODEL_CONFIG_SPACE_H
#define MODEL_CONFIG_SPACE_H

#include <linux/pci_regs.h>

#include "base.h"

#define VENDOR_VMWARE 0x15ad

struct config_space {
	uint8_t bytes[PCI_CFG_SPACE_EXP_SIZE];
	uint8_t writable[PCI_CFG_SPACE_EXP_SIZE];
	uint8_t last_capability;
};

/* A PCI Express endpoint of VMware's that has a function-level reset. */
void config_init(struct config_space *config, uint16_t device_id, uint16_t class);
void config_define(struct config_space *config, int offset, size_t size, uint64_t value,
		   uint64_t writable);
void config_add_capability(struct config_space *config, int offset, uint8_t id);

/* QEMU emulates the rest of these two, and the MSI-X table. @table and @pba include their BAR. */
void config_add_msi(struct config_space *config, int offset);
void config_add_msix(struct config_space *config, int offset, uint32_t nvectors, uint32_t table,
		     uint32_t pba);

uint64_t config_value(const struct config_space *config, int offset, size_t size);
bool config_is_bus_master(const struct config_space *config);
/* Returns whether the write asks for a function-level reset. */
bool config_write(struct config_space *config, uint32_t offset, const uint8_t *data, uint32_t size);

#endif
