// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Function 0's commands, and the order in which it is activated and stopped. */

#include <linux/bitfield.h>

#include "compat/net.h"
#include "net/nic.h"

/* CMD holds one result, so the lock spans a command and the read that follows it. */
static void pvrdma_nic_command(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	lockdep_assert_held(&nic->lock);
	writel(cmd, nic->vd_regs + VMXNET3_REG_CMD);
}

/* For a command whose result is in the queue descriptors. */
static void pvrdma_nic_refresh_queues(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	pvrdma_nic_command(nic, cmd);
	/* A register write does not hold back later loads. */
	mb();
}

u32 pvrdma_nic_query(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	unsigned long flags;
	u32 result;

	spin_lock_irqsave(&nic->lock, flags);
	pvrdma_nic_command(nic, cmd);
	result = readl(nic->vd_regs + VMXNET3_REG_CMD);
	spin_unlock_irqrestore(&nic->lock, flags);
	return result;
}

static int pvrdma_nic_select(struct pvrdma_nic *nic, enum vmxnet3_vd_reg reg, const char *what)
{
	u32 offered = readl(nic->vd_regs + reg);

	if (PCI_POSSIBLE_ERROR(offered) || !(offered & VMXNET3_REV1)) {
		dev_err(&nic->pdev->dev, "%s 1 is not on offer (%#x)\n", what, offered);
		return -ENODEV;
	}

	writel(VMXNET3_REV1, nic->vd_regs + reg);
	return 0;
}

static int pvrdma_nic_select_revision(struct pvrdma_nic *nic)
{
	return pvrdma_nic_select(nic, VMXNET3_REG_VRRS, "vmxnet3 revision") ?:
		       pvrdma_nic_select(nic, VMXNET3_REG_UVRS, "UPT version");
}

static void pvrdma_nic_set_area(struct pvrdma_nic *nic, dma_addr_t dma)
{
	writel(lower_32_bits(dma), nic->vd_regs + VMXNET3_REG_DSAL);
	writel(upper_32_bits(dma), nic->vd_regs + VMXNET3_REG_DSAH);
}

static void pvrdma_nic_halt(struct pvrdma_nic *nic)
{
	pvrdma_nic_command(nic, VMXNET3_CMD_QUIESCE_DEV);
	/* After the reset, nothing could release an asserted line. */
	if (!nic->msi)
		readl(nic->vd_regs + VMXNET3_REG_ICR);
	/* Even a quiesced device writes link events to the area. */
	pvrdma_nic_set_area(nic, 0);
	pvrdma_nic_command(nic, VMXNET3_CMD_RESET_DEV);
	nic->active = false;
}

/* Stops whatever firmware or an earlier kernel left running. */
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

static void pvrdma_nic_add_stats(u64 *sums, const void *block, size_t size)
{
	const __le64 *values = block;

	for (size_t i = 0; i < size / sizeof(*values); i++)
		sums[i] += le64_to_cpu(values[i]);
}

static void pvrdma_nic_fetch_stats(struct pvrdma_nic *nic, u64 sums[PVRDMA_NIC_STATS])
{
	pvrdma_nic_refresh_queues(nic, VMXNET3_CMD_GET_STATS);

	memset(sums, 0, PVRDMA_NIC_STATS * sizeof(*sums));
	for (u32 queue = 0; queue < nic->nqueues; queue++) {
		pvrdma_nic_add_stats(sums, &pvrdma_nic_tx_desc(nic, queue)->stats,
				     sizeof(struct UPT1_TxStats));
		pvrdma_nic_add_stats(sums + PVRDMA_NIC_RX_STAT(LROPktsRxOK),
				     &pvrdma_nic_rx_desc(nic, queue)->stats,
				     sizeof(struct UPT1_RxStats));
	}
}

/* A reset may or may not clear the device's counters, so only their growth is used. */
static void pvrdma_nic_update_stats(struct pvrdma_nic *nic)
{
	u64 now[PVRDMA_NIC_STATS];

	pvrdma_nic_fetch_stats(nic, now);
	for (size_t i = 0; i < PVRDMA_NIC_STATS; i++) {
		if (now[i] > nic->stats_seen[i])
			nic->stats_total[i] += now[i] - nic->stats_seen[i];
		nic->stats_seen[i] = now[i];
	}
}

void pvrdma_nic_get_stats(struct pvrdma_nic *nic, u64 totals[PVRDMA_NIC_STATS])
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	if (nic->active)
		pvrdma_nic_update_stats(nic);
	memcpy(totals, nic->stats_total, sizeof(nic->stats_total));
	spin_unlock_irqrestore(&nic->lock, flags);
}

/* The shared block and the rings must be ready. Nothing is received until a filter is set. */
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
	pvrdma_nic_fetch_stats(nic, nic->stats_seen);
	nic->active = true;
	spin_unlock_irqrestore(&nic->lock, flags);
	return 0;
}

/* Once this returns, the device touches neither the rings nor the buffers. */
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
	if (nic->active && nic->nqueues > 1) {
		memcpy(nic->shared->rss.indTable, table, sizeof(nic->shared->rss.indTable));
		pvrdma_nic_command(nic, VMXNET3_CMD_UPDATE_RSSIDT);
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}

static const char *pvrdma_nic_queue_error_name(u32 error)
{
	switch (error) {
	case VMXNET3_ERR_NOEOP:
		return "packet without an end";
	case VMXNET3_ERR_TXD_REUSE:
		return "descriptor reused";
	case VMXNET3_ERR_BIG_PKT:
		return "too many descriptors";
	case VMXNET3_ERR_DESC_NOT_SPT:
		return "unknown descriptor type";
	case VMXNET3_ERR_SMALL_BUF:
		return "buffer too small";
	case VMXNET3_ERR_STRESS:
		return "host stress option";
	case VMXNET3_ERR_SWITCH:
		return "host mode switch failed";
	case VMXNET3_ERR_TXD_INVALID:
		return "malformed descriptor";
	default:
		return "unknown error";
	}
}

static void pvrdma_nic_log_queue(struct pvrdma_nic *nic, const char *direction, u32 queue,
				 const struct Vmxnet3_QueueStatus *status)
{
	u32 error = le32_to_cpu(READ_ONCE(status->error));

	if (READ_ONCE(status->stopped))
		dev_err_ratelimited(&nic->pdev->dev, "%s queue %u stopped: %s (%#x)\n", direction,
				    queue, pvrdma_nic_queue_error_name(error), error);
}

void pvrdma_nic_log_queue_errors(struct pvrdma_nic *nic)
{
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	if (nic->active) {
		pvrdma_nic_refresh_queues(nic, VMXNET3_CMD_GET_QUEUE_STATUS);
		for (u32 queue = 0; queue < nic->nqueues; queue++) {
			pvrdma_nic_log_queue(nic, "TX", queue,
					     &pvrdma_nic_tx_desc(nic, queue)->status);
			pvrdma_nic_log_queue(nic, "RX", queue,
					     &pvrdma_nic_rx_desc(nic, queue)->status);
		}
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}
