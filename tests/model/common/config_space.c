// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "config_space.h"

#define EXPRESS_CAP 0x40

void config_define(struct config_space *config, int offset, size_t size, uint64_t value,
		   uint64_t writable)
{
	memcpy(&config->bytes[offset], &value, size);
	memcpy(&config->writable[offset], &writable, size);
}

void config_add_capability(struct config_space *config, int offset, uint8_t id)
{
	int last = config->last_capability;

	config_define(config, last ? last + PCI_CAP_LIST_NEXT : PCI_CAPABILITY_LIST, 1, offset, 0);
	config_define(config, offset, 1, id, 0);
	config->last_capability = offset;
}

void config_init(struct config_space *config, uint16_t device_id, uint16_t class)
{
	config_define(config, PCI_VENDOR_ID, 2, VENDOR_VMWARE, 0);
	config_define(config, PCI_DEVICE_ID, 2, device_id, 0);
	config_define(config, PCI_COMMAND, 2, 0,
		      PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
	config_define(config, PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	config_define(config, PCI_REVISION_ID, 1, 1, 0);
	config_define(config, PCI_CLASS_DEVICE, 2, class, 0);
	config_define(config, PCI_SUBSYSTEM_VENDOR_ID, 2, VENDOR_VMWARE, 0);
	config_define(config, PCI_INTERRUPT_LINE, 1, 0, UINT8_MAX);

	config_add_capability(config, EXPRESS_CAP, PCI_CAP_ID_EXP);
	config_define(config, EXPRESS_CAP + PCI_EXP_FLAGS, 2, 2 | PCI_EXP_TYPE_ENDPOINT << 4, 0);
	config_define(config, EXPRESS_CAP + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_FLR, 0);
	config_define(config, EXPRESS_CAP + PCI_EXP_DEVCTL, 2, 0, UINT16_MAX);
}

void config_add_msi(struct config_space *config, int offset)
{
	config_add_capability(config, offset, PCI_CAP_ID_MSI);
	config_define(config, offset + PCI_MSI_FLAGS, 2, PCI_MSI_FLAGS_64BIT, PCI_MSI_FLAGS_ENABLE);
}

void config_add_msix(struct config_space *config, int offset, uint32_t nvectors, uint32_t table,
		     uint32_t pba)
{
	config_add_capability(config, offset, PCI_CAP_ID_MSIX);
	config_define(config, offset + PCI_MSIX_FLAGS, 2, nvectors - 1, PCI_MSIX_FLAGS_ENABLE);
	config_define(config, offset + PCI_MSIX_TABLE, 4, table, 0);
	config_define(config, offset + PCI_MSIX_PBA, 4, pba, 0);
}

uint64_t config_value(const struct config_space *config, int offset, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, &config->bytes[offset], size);
	return value;
}

bool config_is_bus_master(const struct config_space *config)
{
	return config->bytes[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

bool config_write(struct config_space *config, uint32_t offset, const uint8_t *data, uint32_t size)
{
	uint8_t *control_high = &config->bytes[EXPRESS_CAP + PCI_EXP_DEVCTL + 1];
	const uint8_t start_reset = PCI_EXP_DEVCTL_BCR_FLR >> 8;

	for (uint32_t i = 0; i < size; i++) {
		uint8_t *byte = &config->bytes[offset + i], mask = config->writable[offset + i];

		*byte = (*byte & ~mask) | (data[i] & mask);
	}
	if (!(*control_high & start_reset))
		return false;
	*control_high &= ~start_reset;
	return true;
}
