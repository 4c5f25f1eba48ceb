// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "actions.h"
#include "nic.h"
#include "pci.h"
#include "registers.h"

#define DEVICE_VMXNET3 0x07b0
#define CLASS_ETHERNET 0x0200

#define POWER_CAP 0x80
#define MSI_CAP 0x90
#define MSIX_CAP 0xb0
#define MSIX_BAR 2
#define MSIX_PBA_OFFSET 0x1000

static uint64_t bar_size(uint32_t bar)
{
	switch (bar) {
	case VMXNET3_BAR_PT:
		return VMXNET3_PT_REG_SIZE;
	case VMXNET3_BAR_VD:
		return VMXNET3_VD_REG_SIZE;
	case MSIX_BAR:
		return 2 * MSIX_PBA_OFFSET;
	default:
		return 0;
	}
}

/* Linux lets a function wake the machine only if it can signal PME. */
static void define_power(struct config_space *config)
{
	const int version = 3;

	config_add_capability(config, POWER_CAP, PCI_CAP_ID_PM);
	config_define(config, POWER_CAP + PCI_PM_PMC, 2,
		      version | PCI_PM_CAP_PME_D0 | PCI_PM_CAP_PME_D3hot | PCI_PM_CAP_PME_D3cold,
		      0);
	config_define(config, POWER_CAP + PCI_PM_CTRL, 2, PCI_PM_CTRL_NO_SOFT_RESET,
		      PCI_PM_CTRL_STATE_MASK | PCI_PM_CTRL_PME_ENABLE);
}

void nic_pci_init(struct nic *nic)
{
	struct config_space *config = &nic->function.config;
	uint32_t *offered = nic->function.vectors.offered;

	config_init(config, DEVICE_VMXNET3, CLASS_ETHERNET);
	config_define(config, PCI_SUBSYSTEM_ID, 2, DEVICE_VMXNET3, 0);
	config_define(config, PCI_INTERRUPT_PIN, 1, 1, 0);
	define_power(config);
	config_add_msi(config, MSI_CAP);
	config_add_msix(config, MSIX_CAP, VMXNET3_EXT_MAX_INTRS, MSIX_BAR,
			MSIX_PBA_OFFSET | MSIX_BAR);
	offered[VFIO_PCI_INTX_IRQ_INDEX] = 1;
	offered[VFIO_PCI_MSI_IRQ_INDEX] = 1;
	offered[VFIO_PCI_MSIX_IRQ_INDEX] = VMXNET3_EXT_MAX_INTRS;
}

enum vmxnet3_intr_type nic_pci_interrupt_type(const struct nic *nic)
{
	const struct config_space *config = &nic->function.config;

	if (config_value(config, MSIX_CAP + PCI_MSIX_FLAGS, 2) & PCI_MSIX_FLAGS_ENABLE)
		return VMXNET3_IT_MSIX;
	if (config_value(config, MSI_CAP + PCI_MSI_FLAGS, 2) & PCI_MSI_FLAGS_ENABLE)
		return VMXNET3_IT_MSI;
	return VMXNET3_IT_INTX;
}

/* Counts an access to a register, and tells whether it can be decoded. */
static bool accept_exit(struct nic *nic, uint32_t bar, uint32_t offset, uint32_t size)
{
	if (bar == MSIX_BAR)
		return false;
	nic->exits.total++;
	if (size == sizeof(uint32_t) && offset % VMXNET3_REG_ALIGN == 0)
		return true;
	nic_complain(nic, "an access of %u bytes at %#x in BAR %u", size, offset, bar);
	return false;
}

static void read_bar(struct function *function, uint32_t bar, uint32_t offset, void *data,
		     uint32_t size)
{
	uint32_t value;

	if (!accept_exit(nic_of(function), bar, offset, size))
		return;
	value = nic_register_read(nic_of(function), bar, offset);
	memcpy(data, &value, size);
}

static void write_bar(struct function *function, uint32_t bar, uint32_t offset, const void *data,
		      uint32_t size)
{
	uint32_t value;

	if (!accept_exit(nic_of(function), bar, offset, size))
		return;
	memcpy(&value, data, size);
	nic_register_write(nic_of(function), bar, offset, value);
}

/* The driver cannot know of this, and may go on as if the device were active. */
static void reset(struct function *function)
{
	nic_reset(nic_of(function));
	nic_of(function)->ours = false;
}

static void intx_unmasked(struct function *function)
{
	intr_repeat_line(nic_of(function));
}

const struct function_kind nic_kind = {
	.name = "nic",
	.bar_size = bar_size,
	.read_bar = read_bar,
	.write_bar = write_bar,
	.reset = reset,
	.intx_unmasked = intx_unmasked,
	.actions = nic_actions,
};
