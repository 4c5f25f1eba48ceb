// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Function 0's interrupts: choosing their type, masking them, and reading the device's events. */

#include <linux/bitfield.h>
#include <linux/netdevice.h>

#include "compat/net.h"
#include "net/nic.h"

int pvrdma_nic_alloc_vectors(struct pvrdma_nic *nic, u32 nqueues)
{
	u32 conf = pvrdma_nic_query(nic, VMXNET3_CMD_GET_CONF_INTR);
	u32 type = FIELD_GET(VMXNET3_CONF_INTR_TYPE, conf);
	unsigned int fallback = type == VMXNET3_IT_INTX ? PCI_IRQ_INTX : PCI_IRQ_MSI | PCI_IRQ_INTX;
	int nvectors = -ENOSPC;

	pvrdma_nic_read_queue_limits(nic);
	nqueues = max(pvrdma_nic_txqs_of(nic, nqueues), pvrdma_nic_rxqs_of(nic, nqueues));
	nqueues = pvrdma_nic_usable_queues(nic, nqueues);
	if (type == VMXNET3_IT_AUTO || type == VMXNET3_IT_MSIX)
		nvectors = pci_alloc_irq_vectors(nic->pdev, 1, nqueues + 1, PCI_IRQ_MSIX);
	if (nvectors < 0)
		nvectors = pci_alloc_irq_vectors(nic->pdev, 1, 1, fallback);
	if (nvectors < 0)
		return nvectors;

	nic->nvectors = nvectors;
	nic->msi = pci_dev_msi_enabled(nic->pdev);
	nic->auto_mask = FIELD_GET(VMXNET3_CONF_INTR_MASK_MODE, conf) == VMXNET3_IMM_AUTO;
	return nvectors > 1 ? pvrdma_nic_usable_queues(nic, nvectors - 1) : 1;
}

const char *pvrdma_nic_intr_mode(const struct pvrdma_nic *nic)
{
	if (nic->pdev->msix_enabled)
		return "MSI-X";
	return nic->msi ? "MSI" : "INTx";
}

static void pvrdma_nic_set_intrs_disabled(struct pvrdma_nic *nic, bool disabled)
{
	pvrdma_nic_write_disable_all(nic, disabled);
	for (u32 intr = 0; intr < pvrdma_nic_nintrs(nic); intr++)
		pvrdma_nic_write_pt(nic, VMXNET3_REG_IMR, intr, disabled);
}

void pvrdma_nic_enable_intrs(struct pvrdma_nic *nic)
{
	WRITE_ONCE(nic->intrs_enabled, true);
	pvrdma_nic_set_intrs_disabled(nic, false);
}

void pvrdma_nic_disable_intrs(struct pvrdma_nic *nic)
{
	WRITE_ONCE(nic->intrs_enabled, false);
	/*
	 * Wait for running handlers and polls, for two reasons. One that saw intrs_enabled set must
	 * unmask before the interrupts are masked below. And napi_disable() does not wait for a
	 * poll that is past napi_complete_done(), which must still ring its waiting doorbells
	 * before the channels can be freed.
	 */
	synchronize_net();
	pvrdma_nic_set_intrs_disabled(nic, true);
}

bool pvrdma_nic_claim_intr(struct pvrdma_nic *nic, u32 intr)
{
	/* Read ICR before masking: masking can deassert the line, and ICR would then read 0. */
	if (!nic->msi) {
		u32 cause = readl(nic->vd_regs + VMXNET3_REG_ICR);

		if (!cause || PCI_POSSIBLE_ERROR(cause))
			return false;
	}

	if (!nic->auto_mask)
		pvrdma_nic_write_pt(nic, VMXNET3_REG_IMR, intr, 1);
	return true;
}

void pvrdma_nic_unmask_intr(struct pvrdma_nic *nic, u32 intr)
{
	if (READ_ONCE(nic->intrs_enabled))
		pvrdma_nic_write_pt(nic, VMXNET3_REG_IMR, intr, 0);
}

u32 pvrdma_nic_take_events(struct pvrdma_nic *nic)
{
	u32 events = le32_to_cpu(READ_ONCE(nic->shared->area.ecr));

	if (events)
		writel(events, nic->vd_regs + VMXNET3_REG_ECR);
	return events;
}
