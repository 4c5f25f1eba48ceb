/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What kind of host the Ethernet function plays. */
#ifndef MODEL_ETHERNET_SETTINGS_H
#define MODEL_ETHERNET_SETTINGS_H

#include "base.h"
#include "common/fields.h"

enum lro_mode {
	LRO_TYPE4,
	LRO_NO_MSS,
	LRO_PLAIN,
	LRO_OFF,
};

enum polling_mode {
	POLLING_OFF,
	POLLING_STEADY,
	POLLING_RACING,
};

/* docs/model-ethernet.md says what each does. */
struct nic_settings {
	uint8_t revision;
	uint8_t lowest_revision;
	uint8_t max_tx_queues;
	uint8_t max_rx_queues;
	uint16_t tx_slot_size;
	uint8_t interrupt_type;
	uint8_t mask_mode;
	uint8_t update_rx_prod;
	uint8_t activation_clears_stats;
	uint8_t link_up;
	uint16_t link_speed;
	uint8_t strict_port;
	uint8_t rss_fields_allowed;
	uint8_t lro;
	uint8_t rx_data_ring;
	uint8_t empty_completions;
	uint8_t sparse_completions;
	uint8_t polling;
	uint32_t skip_descriptors;
	uint32_t completion_delay_ms;
	uint32_t completion_batch;
	uint32_t tx_threshold;
	uint32_t stock_version;
};

extern const struct nic_settings nic_default_settings;
extern const char *const interrupt_type_names[];

/* Changes those that @object names. Returns a failure(), or NULL. */
const char *nic_settings_parse(struct nic_settings *settings, json_object *object);

#endif
