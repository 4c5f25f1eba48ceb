// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "common/record.h"
#include "nic.h"
#include "registers.h"
#include "rx_ring.h"
#include "tx.h"

#define UPT_VERSIONS VMXNET3_REV1

/* One register, or an array with one for each queue or interrupt index. */
struct registers {
	const char *name;
	uint32_t bar;
	uint32_t offset;
	uint32_t count;
	uint32_t revision; /* the first that has it */
	/* Without this one a read gives 0: "ethtool -d" reads even the doorbells. */
	uint32_t (*read)(struct nic *nic, uint32_t index);
	void (*write)(struct nic *nic, uint32_t index, uint32_t value);
};

static uint32_t read_imr(struct nic *nic, uint32_t index)
{
	return nic->intr.masked[index];
}

static void write_imr(struct nic *nic, uint32_t index, uint32_t value)
{
	nic->exits.mask++;
	intr_write_mask(nic, index, value);
}

static bool accept_doorbell(struct nic *nic, uint32_t queue, uint32_t nqueues)
{
	if (!nic->active)
		nic_quibble(nic, "a doorbell for an inactive device");
	else if (queue >= nqueues)
		nic_complain(nic, "a doorbell for queue %u of %u", queue, nqueues);
	return nic_is_running(nic) && queue < nqueues;
}

static void write_txprod(struct nic *nic, uint32_t queue, uint32_t value)
{
	nic->exits.tx_doorbell++;
	if (accept_doorbell(nic, queue, nic->misc.numTxQueues))
		tx_doorbell(&nic->tx[queue], value);
}

static void write_rx_doorbell(struct nic *nic, uint32_t queue, uint32_t ring, uint32_t value)
{
	nic->exits.rx_doorbell++;
	if (accept_doorbell(nic, queue, nic->misc.numRxQueues))
		rx_doorbell(&nic->rx[queue], ring, value);
}

static void write_rxprod(struct nic *nic, uint32_t queue, uint32_t value)
{
	write_rx_doorbell(nic, queue, 0, value);
}

static void write_rxprod2(struct nic *nic, uint32_t queue, uint32_t value)
{
	write_rx_doorbell(nic, queue, 1, value);
}

static uint32_t read_vrrs(struct nic *nic, uint32_t index UNUSED)
{
	uint32_t offered = (1 << nic->settings.revision) -
			   (1 << (nic->settings.lowest_revision - 1));

	/* A register dump does not take back the offer of the revision in use. */
	nic->offer.revisions = offered | (nic->revision ? 1 << (nic->revision - 1) : 0);
	return offered;
}

static void write_vrrs(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	if (!is_power_of_two(value) || !(value & nic->offer.revisions)) {
		nic_complain(nic, "VRRS written with %#x, not one of the revisions read", value);
		return;
	}
	nic->revision = __builtin_ctz(value) + 1;
	nic->ours = false;
	/* Stock asks again as it unbinds, and sizes the queue table that it frees by the answer. */
	nic->offer.queues_conf = BITS_PUT(VMXNET3_QUEUES_CONF_TX, nic->settings.max_tx_queues) |
				 BITS_PUT(VMXNET3_QUEUES_CONF_RX, nic->settings.max_rx_queues);
}

static uint32_t read_uvrs(struct nic *nic UNUSED, uint32_t index UNUSED)
{
	return UPT_VERSIONS;
}

static void write_uvrs(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	nic->has_upt_version = value == UPT_VERSIONS;
	if (!nic->has_upt_version)
		nic_complain(nic, "UVRS written with %#x", value);
}

static bool join_halves(struct nic *nic, struct register_pair *pair, const char *name,
			uint32_t high, uint64_t *whole)
{
	if (!pair->has_low) {
		nic_complain(nic, "%sH written before %sL", name, name);
		return false;
	}
	pair->has_low = false;
	*whole = (uint64_t)high << 32 | pair->low;
	return true;
}

static void write_dsal(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	nic->area_halves = (struct register_pair){ value, true };
}

static void write_dsah(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	if (nic->active) {
		nic_complain(nic, "a new shared area for an active device");
		nic_quiesce(nic);
	}
	join_halves(nic, &nic->area_halves, "DSA", value, &nic->area);
}

static uint32_t read_cmd(struct nic *nic, uint32_t index UNUSED)
{
	return nic->result;
}

static void write_cmd(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	nic->exits.command++;
	nic->result = nic_command_run(nic, value);
}

static uint32_t read_macl(struct nic *nic, uint32_t index UNUSED)
{
	return mac_number(nic->filter.mac);
}

static uint32_t read_mach(struct nic *nic, uint32_t index UNUSED)
{
	return mac_number(nic->filter.mac) >> 32;
}

static void write_macl(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	nic->mac_halves = (struct register_pair){ value, true };
}

static void write_mach(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	uint64_t mac;

	if (join_halves(nic, &nic->mac_halves, "MAC", value, &mac))
		memcpy(nic->filter.mac, &mac, MAC_SIZE);
}

static uint32_t read_icr(struct nic *nic, uint32_t index UNUSED)
{
	return intr_acknowledge_line(nic);
}

static uint32_t read_ecr(struct nic *nic, uint32_t index UNUSED)
{
	nic_quibble(nic, "a read of ECR, whose events are in the shared area");
	return 0;
}

static void write_ecr(struct nic *nic, uint32_t index UNUSED, uint32_t value)
{
	intr_clear_events(nic, value);
}

/* GET_DCR0_REG grants nothing, whatever was asked for. */
static void write_dcr(struct nic *nic UNUSED, uint32_t index UNUSED, uint32_t value UNUSED)
{
}

static uint32_t read_ptcr(struct nic *nic UNUSED, uint32_t index UNUSED)
{
	return PTCR_NO_PASSTHROUGH;
}

static const struct registers map[] = {
	{ "imr", VMXNET3_BAR_PT, VMXNET3_REG_IMR, VMXNET3_EXT_MAX_INTRS, 0, read_imr, write_imr },
	{ "txprod", VMXNET3_BAR_PT, VMXNET3_REG_TXPROD, MAX_QUEUES, 0, NULL, write_txprod },
	{ "rxprod", VMXNET3_BAR_PT, VMXNET3_REG_RXPROD, MAX_QUEUES, 0, NULL, write_rxprod },
	{ "rxprod2", VMXNET3_BAR_PT, VMXNET3_REG_RXPROD2, MAX_QUEUES, 0, NULL, write_rxprod2 },
	{ "vrrs", VMXNET3_BAR_VD, VMXNET3_REG_VRRS, 1, 0, read_vrrs, write_vrrs },
	{ "uvrs", VMXNET3_BAR_VD, VMXNET3_REG_UVRS, 1, 0, read_uvrs, write_uvrs },
	{ "dsal", VMXNET3_BAR_VD, VMXNET3_REG_DSAL, 1, 0, NULL, write_dsal },
	{ "dsah", VMXNET3_BAR_VD, VMXNET3_REG_DSAH, 1, 0, NULL, write_dsah },
	{ "cmd", VMXNET3_BAR_VD, VMXNET3_REG_CMD, 1, 0, read_cmd, write_cmd },
	{ "macl", VMXNET3_BAR_VD, VMXNET3_REG_MACL, 1, 0, read_macl, write_macl },
	{ "mach", VMXNET3_BAR_VD, VMXNET3_REG_MACH, 1, 0, read_mach, write_mach },
	{ "icr", VMXNET3_BAR_VD, VMXNET3_REG_ICR, 1, 0, read_icr, NULL },
	{ "ecr", VMXNET3_BAR_VD, VMXNET3_REG_ECR, 1, 0, read_ecr, write_ecr },
	{ "dcr", VMXNET3_BAR_VD, REG_DCR, 1, 7, NULL, write_dcr },
	{ "ptcr", VMXNET3_BAR_VD, REG_PTCR, 1, 7, read_ptcr, NULL },
};

static const struct registers *decode(struct nic *nic, uint32_t bar, uint32_t offset,
				      uint32_t *index)
{
	for (const struct registers *found = map; found < map + ARRAY_SIZE(map); found++) {
		*index = (offset - found->offset) / VMXNET3_REG_ALIGN;
		if (found->bar == bar && *index < found->count && nic->revision >= found->revision)
			return found;
	}
	nic_complain(nic, "there is no register at %#x in BAR %u", offset, bar);
	return NULL;
}

uint32_t nic_register_read(struct nic *nic, uint32_t bar, uint32_t offset)
{
	uint32_t index, value;
	const struct registers *found = decode(nic, bar, offset, &index);

	if (!found)
		return 0;
	value = found->read ? found->read(nic, index) : 0;
	record_access(&nic->function, "read", found->name, value);
	return value;
}

void nic_register_write(struct nic *nic, uint32_t bar, uint32_t offset, uint32_t value)
{
	uint32_t index;
	const struct registers *found = decode(nic, bar, offset, &index);

	if (!found)
		return;
	record_access(&nic->function, "write", found->name, value);
	if (found->write)
		found->write(nic, index, value);
	else
		nic_complain(nic, "a write to %s", found->name);
}
