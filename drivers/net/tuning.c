// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Interrupt coalescing and the fields of the RSS hash, which the VM's configuration on the host can
 * also set. Writing either one overrides the host's value, so the driver only reads each until the
 * user chooses a value with ethtool.
 */

#include "compat/net.h"
#include "net/nic.h"

void pvrdma_nic_sync_coalescing(struct pvrdma_nic *nic)
{
	struct pvrdma_nic_tuning *tuning = &nic->tuning;
	struct pvrdma_nic_shared *shared = nic->shared;
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	if (nic->active && pvrdma_nic_has(nic, PVRDMA_REV_COALESCING)) {
		pvrdma_nic_describe(nic, &shared->area.cu.varConf, &shared->coalescing,
				    sizeof(shared->coalescing));
		if (tuning->coalescing_chosen) {
			shared->coalescing = tuning->coalescing;
			pvrdma_nic_command(nic, VMXNET3_CMD_SET_COALESCE);
		} else {
			pvrdma_nic_query_shared(nic, VMXNET3_CMD_GET_COALESCE);
			tuning->coalescing = shared->coalescing;
		}
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}

void pvrdma_nic_sync_rss_fields(struct pvrdma_nic *nic)
{
	const u32 required = VMXNET3_RSS_FIELDS_TCPIP4 | VMXNET3_RSS_FIELDS_TCPIP6;
	struct pvrdma_nic_tuning *tuning = &nic->tuning;
	unsigned long flags;

	spin_lock_irqsave(&nic->lock, flags);
	/* With one queue RSS is off, and a host may fail these commands. */
	if (nic->active && pvrdma_nic_has(nic, PVRDMA_REV_RSS_FIELDS) && nic->nrxqs > 1) {
		if (tuning->rss_fields_chosen) {
			nic->shared->area.cu.setRssFields = cpu_to_le32(tuning->rss_fields |
									required);
			pvrdma_nic_command(nic, VMXNET3_CMD_SET_RSS_FIELDS);
		}
		/* The host may grant less than was asked. */
		pvrdma_nic_command(nic, VMXNET3_CMD_GET_RSS_FIELDS);
		tuning->rss_fields = readl(nic->vd_regs + VMXNET3_REG_CMD);
	}
	spin_unlock_irqrestore(&nic->lock, flags);
}
