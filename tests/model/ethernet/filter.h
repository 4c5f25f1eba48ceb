/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which frames a function takes: docs/abi/vmxnet3-device.md, 15. */
#ifndef MODEL_ETHERNET_FILTER_H
#define MODEL_ETHERNET_FILTER_H

#include "base.h"
#include "common/fields.h"

struct filter {
	uint8_t mac[MAC_SIZE];
	uint32_t mode;
	uint32_t nmulticast;
	uint8_t multicast[UINT16_MAX / MAC_SIZE][MAC_SIZE];
	uint8_t vlans[VMXNET3_VFT_SIZE * sizeof(uint32_t)];
	bool filters_vlans; /* a table of zeros does not */
};

/* As MACL and MACH hold it together. */
uint64_t mac_number(const uint8_t *mac);

int filter_load(struct nic *nic);
uint32_t filter_load_mode(struct nic *nic);
uint32_t filter_load_multicast(struct nic *nic);
uint32_t filter_load_vlans(struct nic *nic);

/* @vlan is 0 for a frame with no tag. */
bool filter_admits(const struct nic *nic, const uint8_t *destination, uint32_t vlan);

void filter_describe_mode(json_object *object, struct nic *nic);
void filter_describe_multicast(json_object *object, struct nic *nic);
void filter_describe_vlans(json_object *object, struct nic *nic);
void filter_describe(json_object *object, struct nic *nic);

#endif
