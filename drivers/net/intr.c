// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Function 0's interrupts: their type, their masks and the events behind them. */

#include <linux/bitfield.h>
#include <linux/netdevice.h>

#include "compat/net.h"
#include "net/nic.h"

/**
 * pvrdma_nic_alloc_vectors() - enable the best interrupt type that the host allows
 * @nic: a device that has been reset
 * @nqueues: how many queues the caller could use
 *
 * The caller frees them, with pci_free_irq_vectors().
 *
 * Return: how many queues the device and the vectors can serve, or an errno.
 */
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
	 * A handler or a poll that is about to unmask does so before we mask. A poll that is past
	 * napi_complete_done() also rings its held doorbells, before the channels can be freed.
	 */
	synchronize_net();
	pvrdma_nic_set_intrs_disabled(nic, true);
}

/* Returns false for another device's interrupt. Ours stays masked until it has been served. */
bool pvrdma_nic_claim_intr(struct pvrdma_nic *nic, u32 intr)
{
	/* This read comes first: writing the mask can drop the line, and ICR with it. */
	if (!nic->msi) {
		u32 cause = readl(nic->vd_regs + VMXNET3_REG_ICR);

		if (!cause || PCI_POSSIBLE_ERROR(cause))
			return false;
	}

	if (!nic->auto_mask)
		pvrdma_nic_write_pt(nic, VMXNET3_REG_IMR, intr, 1);
	return true;
}

/* Whatever happened while it was masked interrupts now, so callers need not look again. */
void pvrdma_nic_unmask_intr(struct pvrdma_nic *nic, u32 intr)
{
	if (READ_ONCE(nic->intrs_enabled))
		pvrdma_nic_write_pt(nic, VMXNET3_REG_IMR, intr, 0);
}

/* Acknowledges the pending events, and returns them as VMXNET3_ECR_* bits. */
u32 pvrdma_nic_take_events(struct pvrdma_nic *nic)
{
	u32 events = le32_to_cpu(READ_ONCE(nic->shared->area.ecr));

	if (events)
		writel(events, nic->vd_regs + VMXNET3_REG_ECR);
	return events;
}
