/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One vmxnet3 function: its state, and its reports of what the driver does wrong. */
#ifndef MODEL_ETHERNET_NIC_H
#define MODEL_ETHERNET_NIC_H

#include "command.h"
#include "common/function.h"
#include "common/orders.h"
#include "filter.h"
#include "intr.h"
#include "queue.h"
#include "rss.h"
#include "settings.h"

struct nic_exits {
	uint64_t total;
	uint64_t mask;
	uint64_t tx_doorbell;
	uint64_t rx_doorbell;
	uint64_t command;
};

/* docs/model-ethernet.md says what each counts. */
struct nic_counters {
	uint64_t activations;
	uint64_t refusals;
	uint64_t interrupts;
	uint64_t wakeups;
	uint64_t stranded;
	uint64_t tx_packets;
	uint64_t tx_checksum;
	uint64_t tx_tso;
	uint64_t tx_tunnel_checksum;
	uint64_t tx_tunnel_tso;
	uint64_t tx_tagged;
	uint64_t tx_from_slot;
	uint64_t tx_polled;
	uint64_t tx_too_long;
	uint64_t rx_packets;
	uint64_t rx_data_ring;
	uint64_t rx_merged;
	uint64_t rx_type4;
	uint64_t rx_inner;
	uint64_t rx_verified;
	uint64_t rx_hashed;
	uint64_t rx_untagged;
	uint64_t rx_filtered;
	uint64_t rx_no_buffer;
	uint64_t rx_skipped;
	uint64_t rx_empty;
};

/* What the driver was last told, which binds it even if the settings have changed since. */
struct nic_offer {
	uint32_t revisions;
	uint32_t queues_conf; /* the answer to GET_MAX_QUEUES_CONF, whether or not it was asked */
	uint32_t max_tx_queues;
	uint32_t max_rx_queues;
	uint32_t tx_slot_size;
	uint32_t mask_mode;
};

/* Two registers that are written low half first. */
struct register_pair {
	uint32_t low;
	bool has_low;
};

struct nic {
	struct function function;
	uint8_t permanent_mac[MAC_SIZE];
	struct nic_settings settings;
	struct orders orders;
	struct nic_exits exits;
	struct nic_counters counters;
	uint64_t commands[NIC_COMMANDS];

	struct nic_offer offer;
	uint32_t revision; /* 0 until one is selected */
	bool has_upt_version;
	struct register_pair area_halves;
	struct register_pair mac_halves;
	uint64_t area; /* the shared one */
	uint32_t result; /* of the last command */
	/* From its ACTIVATE_DEV until the next driver selects a revision, or the bus resets. */
	bool ours;

	/* Activation sets the rest, and status can still show it afterwards. */
	bool active;
	struct Vmxnet3_MiscConf misc;
	struct intr intr;
	struct filter filter;
	struct rss rss;
	struct Vmxnet3_CoalesceScheme coalescing;
	struct Vmxnet3_PMConf wake;
	bool watches_for_wake;
	struct tx_queue tx[MAX_QUEUES];
	struct rx_queue rx[MAX_QUEUES];
};

static inline struct nic *nic_of(struct function *function)
{
	return container_of(function, struct nic, function);
}

struct nic *nic_create(const uint8_t *mac);
/* The other end of its cable, or NULL. Functions 0 and 1 are joined, 2 and 3, and so on. */
struct nic *nic_peer(const struct nic *nic);
void nic_apply_settings(struct nic *nic, const struct nic_settings *settings);

void nic_quiesce(struct nic *nic);
void nic_reset(struct nic *nic);
/* Whether it is active, and may touch the guest's memory. */
bool nic_is_running(const struct nic *nic);
bool nic_has_feature(const struct nic *nic, enum vmxnet3_feature feature);

/* NULL, and a complaint about @what, unless the range is RAM and is aligned. */
void *nic_find(struct nic *nic, const char *what, uint64_t address, uint64_t size, uint32_t align);
/* For a part of what nic_find() has accepted. QEMU can unmap RAM, so no pointer is kept. */
void *nic_at(struct nic *nic, uint64_t address, uint32_t size);
struct Vmxnet3_DriverShared *nic_area(struct nic *nic);
/* The block behind a descriptor, which must be of version 1 and of this size. Otherwise NULL. */
void *nic_block(struct nic *nic, const char *what, struct Vmxnet3_VariableLenConfDesc descriptor,
		uint32_t size);

/* The driver broke a rule of the datasheet. Returns EINVAL. */
PRINTF_LIKE(2) int nic_complain(const struct nic *nic, const char *format, ...);
/* Likewise, but stock vmxnet3 does it too, so only our driver is held to the rule. */
PRINTF_LIKE(2) void nic_quibble(const struct nic *nic, const char *format, ...);

#endif
