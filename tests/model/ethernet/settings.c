// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "rss.h"
#include "settings.h"

const struct nic_settings nic_default_settings = {
	.revision = 6,
	.lowest_revision = 1,
	.max_tx_queues = MAX_QUEUES,
	.max_rx_queues = MAX_QUEUES,
	.tx_slot_size = VMXNET3_HDR_COPY_SIZE,
	.link_up = true,
	.link_speed = 10000,
	.rss_fields_allowed = RSS_ALL_FIELDS,
	.rx_data_ring = true,
	.tx_threshold = 8,
	.stock_version = 0x01090000, /* that of Linux 6.12 */
};

const char *const interrupt_type_names[] = {
	[VMXNET3_IT_AUTO] = "auto",
	[VMXNET3_IT_INTX] = "intx",
	[VMXNET3_IT_MSI] = "msi",
	[VMXNET3_IT_MSIX] = "msix",
	NULL,
};

static const char *const mask_modes[] = {
	[VMXNET3_IMM_AUTO] = "auto",
	[VMXNET3_IMM_ACTIVE] = "active",
	[VMXNET3_IMM_LAZY] = "lazy",
	NULL,
};

static const char *const lro_modes[] = {
	[LRO_TYPE4] = "type4",
	[LRO_NO_MSS] = "no_mss",
	[LRO_PLAIN] = "plain",
	[LRO_OFF] = "off",
	NULL,
};

static const char *const polling_modes[] = {
	[POLLING_OFF] = "off",
	[POLLING_STEADY] = "steady",
	[POLLING_RACING] = "racing",
	NULL,
};

#define SETTING(member) FIELD(struct nic_settings, member)

static const struct field fields[] = {
	NAMED_FIELD(struct nic_settings, interrupt_type, interrupt_type_names),
	NAMED_FIELD(struct nic_settings, mask_mode, mask_modes),
	NAMED_FIELD(struct nic_settings, lro, lro_modes),
	NAMED_FIELD(struct nic_settings, polling, polling_modes),
	SETTING(revision),
	SETTING(lowest_revision),
	SETTING(max_tx_queues),
	SETTING(max_rx_queues),
	SETTING(tx_slot_size),
	SETTING(update_rx_prod),
	SETTING(activation_clears_stats),
	SETTING(link_up),
	SETTING(link_speed),
	SETTING(strict_port),
	SETTING(rss_fields_allowed),
	SETTING(rx_data_ring),
	SETTING(empty_completions),
	SETTING(sparse_completions),
	SETTING(skip_descriptors),
	SETTING(completion_delay_ms),
	SETTING(completion_batch),
	SETTING(tx_threshold),
	SETTING(stock_version),
	{},
};

const char *nic_settings_parse(struct nic_settings *settings, json_object *object)
{
	json_object_object_foreach(object, name, value) {
		const struct field *field = field_find(fields, name);

		if (!field)
			return failure("there is no setting \"%s\"", name);
		if (!field_parse(field, settings, value))
			return failure("%s cannot be %s", name, json_object_to_json_string(value));
	}
	if (!settings->lowest_revision || settings->lowest_revision > settings->revision ||
	    settings->revision > MAX_REVISION)
		return failure("revisions go from 1 to %u", MAX_REVISION);
	return NULL;
}
