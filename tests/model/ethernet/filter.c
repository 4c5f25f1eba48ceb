// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "nic.h"
#include "packet.h"

#define KNOWN_MODES (2 * VMXNET3_RXM_PROMISC - 1)

uint64_t mac_number(const uint8_t *mac)
{
	uint64_t number = 0;

	memcpy(&number, mac, MAC_SIZE);
	return number;
}

static const struct Vmxnet3_RxFilterConf *wanted(struct nic *nic)
{
	return &nic_area(nic)->devRead.rxFilterConf;
}

int filter_load(struct nic *nic)
{
	if (wanted(nic)->rxMode)
		return nic_complain(nic, "rxMode is %#x at activation", wanted(nic)->rxMode);
	return filter_load_mode(nic) ?: filter_load_multicast(nic) ?: filter_load_vlans(nic);
}

uint32_t filter_load_mode(struct nic *nic)
{
	uint32_t mode = wanted(nic)->rxMode;

	if (mode & ~KNOWN_MODES)
		return nic_complain(nic, "rxMode is %#x", mode);
	nic->filter.mode = mode;
	return 0;
}

uint32_t filter_load_multicast(struct nic *nic)
{
	uint64_t address = wanted(nic)->mfTablePA;
	uint32_t length = wanted(nic)->mfTableLen;
	const void *table;

	nic->filter.nmulticast = 0;
	if (!length && !address)
		return 0;
	if (!length || length % MAC_SIZE)
		return nic_complain(nic, "a multicast table of %u bytes", length);
	table = nic_find(nic, "the multicast table", address, length, 1);
	if (!table)
		return EINVAL;
	memcpy(nic->filter.multicast, table, length);
	nic->filter.nmulticast = length / MAC_SIZE;
	return 0;
}

uint32_t filter_load_vlans(struct nic *nic)
{
	struct filter *filter = &nic->filter;

	memcpy(filter->vlans, wanted(nic)->vfTable, sizeof(filter->vlans));
	filter->filters_vlans = !is_zero(filter->vlans, sizeof(filter->vlans));
	if (filter->filters_vlans && !isset(filter->vlans, 0))
		nic_quibble(nic, "the VLAN table shuts out untagged frames");
	return 0;
}

static bool is_listed(const struct filter *filter, const uint8_t *destination)
{
	for (uint32_t i = 0; i < filter->nmulticast; i++)
		if (!memcmp(filter->multicast[i], destination, MAC_SIZE))
			return true;
	return false;
}

static bool admits_address(const struct filter *filter, const uint8_t *destination)
{
	switch (cast_of(destination)) {
	case CAST_BROADCAST:
		return filter->mode & VMXNET3_RXM_BCAST;
	case CAST_MULTICAST:
		return (filter->mode & VMXNET3_RXM_ALL_MULTI) ||
		       ((filter->mode & VMXNET3_RXM_MCAST) && is_listed(filter, destination));
	default:
		return (filter->mode & VMXNET3_RXM_UCAST) &&
		       !memcmp(filter->mac, destination, MAC_SIZE);
	}
}

bool filter_admits(const struct nic *nic, const uint8_t *destination, uint32_t vlan)
{
	const struct filter *filter = &nic->filter;
	bool strict = nic->settings.strict_port;

	if (strict && memcmp(filter->mac, nic->permanent_mac, MAC_SIZE))
		return false;
	if (filter->filters_vlans && !isset(filter->vlans, vlan))
		return false;
	return ((filter->mode & VMXNET3_RXM_PROMISC) && !strict) ||
	       admits_address(filter, destination);
}

static json_object *mac_text(const uint8_t *mac)
{
	char text[3 * MAC_SIZE];

	sprintf(text, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2], mac[3], mac[4],
		mac[5]);
	return json_object_new_string(text);
}

void filter_describe_mode(json_object *object, struct nic *nic)
{
	put_number(object, "rxMode", nic->filter.mode);
}

void filter_describe_multicast(json_object *object, struct nic *nic)
{
	json_object *list = put_array(object, "multicast");

	for (uint32_t i = 0; i < nic->filter.nmulticast; i++)
		json_object_array_add(list, mac_text(nic->filter.multicast[i]));
}

void filter_describe_vlans(json_object *object, struct nic *nic)
{
	json_object *list = put_array(object, "vlans");

	for (uint32_t vlan = 0; vlan <= VLAN_ID; vlan++)
		if (isset(nic->filter.vlans, vlan))
			append_number(list, vlan);
}

void filter_describe(json_object *object, struct nic *nic)
{
	json_object_object_add(object, "mac", mac_text(nic->filter.mac));
	filter_describe_mode(object, nic);
	filter_describe_multicast(object, nic);
	filter_describe_vlans(object, nic);
}
