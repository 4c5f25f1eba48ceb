// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "common/log.h"
#include "nic.h"
#include "pci.h"

struct nic *nic_create(const uint8_t *mac)
{
	struct nic *nic = zalloc(1, sizeof(*nic));

	function_add(&nic->function, &nic_kind);
	memcpy(nic->permanent_mac, mac, MAC_SIZE);
	nic->settings = nic_default_settings;
	orders_init(&nic->orders);
	queues_init(nic);
	nic_pci_init(nic);
	nic_reset(nic);
	return nic;
}

struct nic *nic_peer(const struct nic *nic)
{
	struct function *peer = function_find(&nic_kind, nic->function.number ^ 1);

	return peer ? nic_of(peer) : NULL;
}

void nic_apply_settings(struct nic *nic, const struct nic_settings *settings)
{
	bool link_changes = settings->link_up != nic->settings.link_up ||
			    settings->link_speed != nic->settings.link_speed;
	bool delay_changes = settings->completion_delay_ms != nic->settings.completion_delay_ms;

	nic->settings = *settings;
	for (int queue = 0; delay_changes && queue < MAX_QUEUES; queue++) {
		completions_hasten(&nic->tx[queue].completions);
		completions_hasten(&nic->rx[queue].completions);
	}
	if (link_changes)
		intr_post_events(nic, VMXNET3_ECR_LINK);
}

void nic_quiesce(struct nic *nic)
{
	if (nic->active)
		log_note(&nic->function, "stopped");
	nic->active = false;
	nic->watches_for_wake = false;
	queues_close(nic);
	intr_stop(nic);
}

/* The revision stays selected: Linux selects it only at probe. */
void nic_reset(struct nic *nic)
{
	nic_quiesce(nic);
	memcpy(nic->filter.mac, nic->permanent_mac, MAC_SIZE);
	nic->area = 0;
	nic->intr.line_asserted = false;
}

bool nic_is_running(const struct nic *nic)
{
	return nic->active && config_is_bus_master(&nic->function.config);
}

bool nic_has_feature(const struct nic *nic, enum vmxnet3_feature feature)
{
	return nic->misc.uptFeatures & feature;
}

void *nic_find(struct nic *nic, const char *what, uint64_t address, uint64_t size, uint32_t align)
{
	void *host = address ? ram_find(&nic->function.ram, address, size) : NULL;

	if (!host)
		nic_complain(nic, "%s at %#" PRIx64 " is not in RAM", what, address);
	else if (address % align)
		nic_complain(nic, "%s at %#" PRIx64 " is not aligned to %u", what, address, align);
	return address % align ? NULL : host;
}

void *nic_at(struct nic *nic, uint64_t address, uint32_t size)
{
	/* Nothing that is asked for here is larger than a data slot. */
	static uint64_t scrap[VMXNET3_TXDATA_DESC_MAX_SIZE / sizeof(uint64_t)];

	return nic_find(nic, "memory in use", address, size, 1) ?: memset(scrap, 0, sizeof(scrap));
}

struct Vmxnet3_DriverShared *nic_area(struct nic *nic)
{
	return nic_at(nic, nic->area, sizeof(struct Vmxnet3_DriverShared));
}

void *nic_block(struct nic *nic, const char *what, struct Vmxnet3_VariableLenConfDesc descriptor,
		uint32_t size)
{
	if (descriptor.confVer == 1 && descriptor.confLen == size)
		return nic_find(nic, what, descriptor.confPA, size, 1);
	nic_complain(nic, "%s has version %u and length %u", what, descriptor.confVer,
		     descriptor.confLen);
	return NULL;
}

int nic_complain(const struct nic *nic, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_vcomplaint(&nic->function, CULPRIT_DRIVER, format, arguments);
	va_end(arguments);
	return EINVAL;
}

void nic_quibble(const struct nic *nic, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (nic->ours)
		log_vcomplaint(&nic->function, CULPRIT_DRIVER, format, arguments);
	va_end(arguments);
}
