// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Agrees on a revision with the device, and finds the limits that go with it. */

#include <linux/bitfield.h>
#include <linux/log2.h>

#include "compat/net.h"
#include "net/nic.h"

/*
 * Reads the versions that @reg offers, a bit for each, and selects the highest that is also in
 * @wanted. Returns the version's number, where bit 0 is version 1, or a negative errno.
 */
static int pvrdma_nic_select(struct pvrdma_nic *nic, enum vmxnet3_vd_reg reg, u32 wanted,
			     const char *what)
{
	u32 offered = readl(nic->vd_regs + reg);
	int chosen = fls(offered & wanted);

	if (PCI_POSSIBLE_ERROR(offered) || !chosen) {
		dev_err(&nic->pdev->dev, "no usable %s is on offer (%#x)\n", what, offered);
		return -ENODEV;
	}

	writel(BIT(chosen - 1), nic->vd_regs + reg);
	return chosen;
}

int pvrdma_nic_select_revision(struct pvrdma_nic *nic)
{
	u32 wanted = nic->revision ? BIT(nic->revision - 1) : GENMASK(PVRDMA_REV_NEWEST - 1, 0);
	int revision = pvrdma_nic_select(nic, VMXNET3_REG_VRRS, wanted, "vmxnet3 revision");

	if (revision < 0)
		return revision;

	nic->revision = revision;
	return min(pvrdma_nic_select(nic, VMXNET3_REG_UVRS, VMXNET3_REV1, "UPT version"), 0);
}

void pvrdma_nic_read_queue_limits(struct pvrdma_nic *nic)
{
	u32 conf = 0, tx, rx;

	if (pvrdma_nic_has(nic, PVRDMA_REV_WIDE_LIMITS))
		conf = pvrdma_nic_query(nic, VMXNET3_CMD_GET_MAX_QUEUES_CONF);

	/*
	 * Without a limit from the host, both directions use the transmit limit of 8. Whether 16
	 * receive queues work before revision 6 is unknown.
	 */
	tx = FIELD_GET(VMXNET3_QUEUES_CONF_TX, conf) ?: VMXNET3_MAX_TX_QUEUES;
	rx = FIELD_GET(VMXNET3_QUEUES_CONF_RX, conf) ?: VMXNET3_MAX_TX_QUEUES;
	nic->max_txqs = min_t(u32, tx, PVRDMA_NIC_MAX_QUEUES);
	nic->max_rxqs = min_t(u32, rx, PVRDMA_NIC_MAX_QUEUES);
}

u32 pvrdma_nic_usable_queues(const struct pvrdma_nic *nic, u32 nqueues)
{
	return pvrdma_nic_has(nic, PVRDMA_REV_WIDE_LIMITS) ? nqueues :
							     rounddown_pow_of_two(nqueues);
}

u32 pvrdma_nic_max_mtu(const struct pvrdma_nic *nic)
{
	return pvrdma_nic_has(nic, PVRDMA_REV_WIDE_LIMITS) ? VMXNET3_V6_MAX_MTU : VMXNET3_MAX_MTU;
}

u32 pvrdma_nic_tx_slot_size(struct pvrdma_nic *nic)
{
	u32 size;

	if (!pvrdma_nic_has(nic, PVRDMA_REV_DATA_RINGS))
		return VMXNET3_TXDATA_DESC_MIN_SIZE;

	size = pvrdma_nic_query(nic, VMXNET3_CMD_GET_TXDATA_DESC_SIZE) & VMXNET3_TXDATA_DESC_SIZE;
	if (size < VMXNET3_TXDATA_DESC_MIN_SIZE || size > VMXNET3_TXDATA_DESC_MAX_SIZE ||
	    !IS_ALIGNED(size, VMXNET3_TXDATA_DESC_SIZE_ALIGN))
		return VMXNET3_TXDATA_DESC_MIN_SIZE;
	return size;
}
