// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "activate.h"
#include "coalesce.h"
#include "nic.h"
#include "status.h"
#include "trace.h"
#include "wake.h"

#define DEFAULT_MAX_QUEUES 8

struct command {
	uint32_t code;
	const char *name;
	uint32_t revision; /* the first that has it, or 0 if it needs none to be selected */
	bool needs_active;
	/* Without this one the result is 0. */
	uint32_t (*run)(struct nic *nic);
	/* Shows in the trace what the command has loaded. */
	nic_describer *describe;
};

static uint32_t quiesce(struct nic *nic)
{
	nic_quiesce(nic);
	return 0;
}

static uint32_t reset(struct nic *nic)
{
	if (nic->intr.line_asserted)
		nic_quibble(nic, "RESET_DEV while INTx is asserted");
	nic_reset(nic);
	return 0;
}

static uint32_t get_link(struct nic *nic)
{
	return BITS_PUT(VMXNET3_LINK_STATE, !!nic->settings.link_up) |
	       BITS_PUT(VMXNET3_LINK_SPEED, nic->settings.link_speed);
}

static uint32_t get_perm_mac_lo(struct nic *nic)
{
	return mac_number(nic->permanent_mac);
}

static uint32_t get_perm_mac_hi(struct nic *nic)
{
	return mac_number(nic->permanent_mac) >> 32;
}

static uint32_t get_did_lo(struct nic *nic)
{
	return config_value(&nic->function.config, PCI_DEVICE_ID, 2);
}

static uint32_t get_did_hi(struct nic *nic)
{
	return config_value(&nic->function.config, PCI_REVISION_ID, 1);
}

static uint32_t get_conf_intr(struct nic *nic)
{
	nic->offer.mask_mode = nic->settings.mask_mode;
	return BITS_PUT(VMXNET3_CONF_INTR_TYPE, nic->settings.interrupt_type) |
	       BITS_PUT(VMXNET3_CONF_INTR_MASK_MODE, nic->settings.mask_mode);
}

static uint32_t get_txdata_desc_size(struct nic *nic)
{
	nic->offer.tx_slot_size = nic->settings.tx_slot_size;
	return nic->settings.tx_slot_size;
}

static uint32_t get_max_queues_conf(struct nic *nic)
{
	uint32_t conf = nic->offer.queues_conf;

	nic->offer.max_tx_queues = BITS_GET(VMXNET3_QUEUES_CONF_TX, conf) ?: DEFAULT_MAX_QUEUES;
	nic->offer.max_rx_queues = BITS_GET(VMXNET3_QUEUES_CONF_RX, conf) ?: DEFAULT_MAX_QUEUES;
	return conf;
}

static const struct command commands[] = {
	{ VMXNET3_CMD_ACTIVATE_DEV, "activate_dev", 1, false, nic_activate,
	  nic_describe_activation },
	{ VMXNET3_CMD_QUIESCE_DEV, "quiesce_dev", 0, false, quiesce, NULL },
	{ VMXNET3_CMD_RESET_DEV, "reset_dev", 0, false, reset, NULL },
	{ VMXNET3_CMD_UPDATE_RX_MODE, "update_rx_mode", 1, true, filter_load_mode,
	  filter_describe_mode },
	{ VMXNET3_CMD_UPDATE_MAC_FILTERS, "update_mac_filters", 1, true, filter_load_multicast,
	  filter_describe_multicast },
	{ VMXNET3_CMD_UPDATE_VLAN_FILTERS, "update_vlan_filters", 1, true, filter_load_vlans,
	  filter_describe_vlans },
	{ VMXNET3_CMD_UPDATE_RSSIDT, "update_rssidt", 1, true, rss_load_table, rss_describe },
	{ VMXNET3_CMD_UPDATE_IML, "update_iml", 1, true, NULL, NULL },
	{ VMXNET3_CMD_UPDATE_PMCFG, "update_pmcfg", 1, true, wake_load, wake_describe },
	{ VMXNET3_CMD_UPDATE_FEATURE, "update_feature", 1, true, nic_load_features,
	  nic_describe_features },
	{ VMXNET3_CMD_SET_COALESCE, "set_coalesce", 3, true, coalesce_set, coalesce_describe },
	{ VMXNET3_CMD_SET_RSS_FIELDS, "set_rss_fields", 4, true, rss_set_fields,
	  rss_describe_fields },
	{ CMD_SET_RING_BUFFER_SIZE, "set_ring_buffer_size", 7, true, NULL, NULL },
	{ VMXNET3_CMD_GET_QUEUE_STATUS, "get_queue_status", 1, true, queues_write_status, NULL },
	{ VMXNET3_CMD_GET_STATS, "get_stats", 1, true, queues_write_stats, NULL },
	{ VMXNET3_CMD_GET_LINK, "get_link", 0, false, get_link, NULL },
	{ VMXNET3_CMD_GET_PERM_MAC_LO, "get_perm_mac_lo", 0, false, get_perm_mac_lo, NULL },
	{ VMXNET3_CMD_GET_PERM_MAC_HI, "get_perm_mac_hi", 0, false, get_perm_mac_hi, NULL },
	{ VMXNET3_CMD_GET_DID_LO, "get_did_lo", 0, false, get_did_lo, NULL },
	{ VMXNET3_CMD_GET_DID_HI, "get_did_hi", 0, false, get_did_hi, NULL },
	{ VMXNET3_CMD_GET_DEV_EXTRA_INFO, "get_dev_extra_info", 0, false, NULL, NULL },
	{ VMXNET3_CMD_GET_CONF_INTR, "get_conf_intr", 0, false, get_conf_intr, NULL },
	{ VMXNET3_CMD_GET_TXDATA_DESC_SIZE, "get_txdata_desc_size", 3, false, get_txdata_desc_size,
	  NULL },
	{ VMXNET3_CMD_GET_COALESCE, "get_coalesce", 3, true, coalesce_get, NULL },
	{ VMXNET3_CMD_GET_RSS_FIELDS, "get_rss_fields", 4, true, rss_get_fields, NULL },
	{ VMXNET3_CMD_GET_MAX_QUEUES_CONF, "get_max_queues_conf", 6, false, get_max_queues_conf,
	  NULL },
	{ CMD_GET_DCR0_REG, "get_dcr0_reg", 7, false, NULL, NULL },
};

_Static_assert(ARRAY_SIZE(commands) == NIC_COMMANDS, "each command has a counter");

const char *nic_command_name(uint32_t index)
{
	return commands[index].name;
}

static uint32_t run(struct nic *nic, const struct command *command)
{
	uint32_t result;

	if (nic->revision < command->revision)
		return nic_complain(nic, "%s at revision %u", command->name, nic->revision);
	if (command->needs_active && !nic->active) {
		nic_quibble(nic, "%s for an inactive device", command->name);
		nic_trace_command(nic, command->name, EINVAL, NULL);
		return EINVAL;
	}
	result = command->run ? command->run(nic) : 0;
	nic_trace_command(nic, command->name, result, result ? NULL : command->describe);
	return result;
}

uint32_t nic_command_run(struct nic *nic, uint32_t code)
{
	for (uint32_t index = 0; index < NIC_COMMANDS; index++) {
		if (commands[index].code == code) {
			nic->commands[index]++;
			return run(nic, &commands[index]);
		}
	}
	return nic_complain(nic, "there is no command %#x", code);
}
