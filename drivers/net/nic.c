// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Function 0's commands, and the order in which it is activated and stopped. */

#include <linux/bitfield.h>

#include "compat/net.h"
#include "net/nic.h"

static void pvrdma_nic_set_area(struct pvrdma_nic *nic, dma_addr_t dma)
{
	writel(lower_32_bits(dma), nic->vd_regs + VMXNET3_REG_DSAL);
	writel(upper_32_bits(dma), nic->vd_regs + VMXNET3_REG_DSAH);
}

static void pvrdma_nic_halt(struct pvrdma_nic *nic)
{
	pvrdma_nic_command(nic, VMXNET3_CMD_QUIESCE_DEV);
	/* Reading ICR deasserts INTx. After the reset there would be no way to do that. */
	if (!nic->msi)
		readl(nic->vd_regs + VMXNET3_REG_ICR);
	/* Withdraw the driver-shared area, to which even a quiesced device writes link events. */
	pvrdma_nic_set_area(nic, 0);
	pvrdma_nic_command(nic, VMXNET3_CMD_RESET_DEV);
	nic->active = false;
}

int pvrdma_nic_reset(struct pvrdma_nic *nic)
{
	int err = pvrdma_nic_select_revision(nic);
	unsigned long flags;

	if (err)
		return err;

	spin_lock_irqsave(&nic->lock, flags);
	pvrdma_nic_halt(nic);
	spin_unlock_irqrestore(&nic->lock, flags);
	return 0;
}

int pvrdma_nic_activate(struct pvrdma_nic *nic, const u8 *mac)
{
	int err = pvrdma_nic_select_revision(nic);
	unsigned long flags;
	u32 result;

	if (err)
		return err;

	pvrdma_nic_set_mac(nic, mac);
	pvrdma_nic_set_area(nic, nic->shared_dma + offsetof(struct pvrdma_nic_shared, area));
	result = pvrdma_nic_query(nic, VMXNET3_CMD_ACTIVATE_DEV);
	if (result) {
		dev_err(&nic->pdev->dev, "the device refused to activate (%#x)\n", result);
		pvrdma_nic_reset(nic);
		return -EIO;
	}

	/* Activation may have put the permanent address back. */
	pvrdma_nic_set_mac(nic, mac);

	spin_lock_irqsave(&nic->lock, flags);
	pvrdma_nic_start_stats(nic);
	nic->active = true;
	spin_unlock_irqrestore(&nic->lock, flags);
	return 0;
}

void pvrdma_nic_deactivate(struct pvrdma_nic *nic)
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	pvrdma_nic_update_stats(nic);
	pvrdma_nic_halt(nic);
	spin_unlock_irqrestore(&nic->lock, flags);
}

void pvrdma_nic_get_perm_mac(struct pvrdma_nic *nic, u8 *mac)
{
	put_unaligned_le32(pvrdma_nic_query(nic, VMXNET3_CMD_GET_PERM_MAC_LO), mac);
	put_unaligned_le16(pvrdma_nic_query(nic, VMXNET3_CMD_GET_PERM_MAC_HI), mac + 4);
}

void pvrdma_nic_set_mac(struct pvrdma_nic *nic, const u8 *mac)
{
	writel(get_unaligned_le32(mac), nic->vd_regs + VMXNET3_REG_MACL);
	writel(get_unaligned_le16(mac + 4), nic->vd_regs + VMXNET3_REG_MACH);
}

bool pvrdma_nic_get_link(struct pvrdma_nic *nic, u32 *speed_mbps)
{
	u32 link = pvrdma_nic_query(nic, VMXNET3_CMD_GET_LINK);

	*speed_mbps = FIELD_GET(VMXNET3_LINK_SPEED, link);
	return !PCI_POSSIBLE_ERROR(link) && (link & VMXNET3_LINK_STATE);
}

void pvrdma_nic_set_features(struct pvrdma_nic *nic, u64 features)
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	if (nic->active) {
		pvrdma_nic_write_features(nic, features);
		pvrdma_nic_command(nic, VMXNET3_CMD_UPDATE_FEATURE);
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}

void pvrdma_nic_set_filter(struct pvrdma_nic *nic, const struct pvrdma_nic_filter *filter)
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	if (nic->active) {
		pvrdma_nic_write_filter(nic, filter);
		pvrdma_nic_command(nic, VMXNET3_CMD_UPDATE_VLAN_FILTERS);
		pvrdma_nic_command(nic, VMXNET3_CMD_UPDATE_MAC_FILTERS);
		pvrdma_nic_command(nic, VMXNET3_CMD_UPDATE_RX_MODE);
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}

void pvrdma_nic_set_rss_table(struct pvrdma_nic *nic, const u8 *table)
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	if (nic->active && nic->nrxqs > 1) {
		memcpy(nic->shared->rss.indTable, table, sizeof(nic->shared->rss.indTable));
		pvrdma_nic_command(nic, VMXNET3_CMD_UPDATE_RSSIDT);
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}

void pvrdma_nic_arm_wake(struct pvrdma_nic *nic)
{
	struct pvrdma_nic_shared *shared = nic->shared;
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	pvrdma_nic_describe(nic, &shared->area.devRead.pmConfDesc, &shared->wake,
			    sizeof(shared->wake));
	pvrdma_nic_command(nic, VMXNET3_CMD_UPDATE_PMCFG);
	spin_unlock_irqrestore(&nic->lock, flags);
}
