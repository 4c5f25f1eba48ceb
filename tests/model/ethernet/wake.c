// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "nic.h"
#include "wake.h"

#define MAGIC_REPEATS 16

static int check(struct nic *nic, const struct Vmxnet3_PMConf *conf)
{
	if (conf->wakeUpEvents & ~(VMXNET3_PM_WAKEUP_MAGIC | VMXNET3_PM_WAKEUP_FILTER))
		return nic_complain(nic, "wakeUpEvents is %#x", conf->wakeUpEvents);
	if (conf->numFilters > VMXNET3_PM_MAX_FILTERS) {
		/* Stock counts from its number of queues, not from 0. */
		nic_quibble(nic, "%u wake-up filters", conf->numFilters);
		return EINVAL;
	}
	for (int i = 0; i < conf->numFilters; i++) {
		const struct Vmxnet3_PM_PktFilter *filter = &conf->filters[i];

		if (filter->patternSize > VMXNET3_PM_MAX_PATTERN_SIZE ||
		    filter->maskSize != howmany(filter->patternSize, CHAR_BIT))
			return nic_complain(nic, "a wake-up pattern of %u bytes with a mask of %u",
					    filter->patternSize, filter->maskSize);
	}
	return 0;
}

uint32_t wake_load(struct nic *nic)
{
	const struct Vmxnet3_PMConf *conf = nic_block(nic, "the wake-up block",
						      nic_area(nic)->devRead.pmConfDesc,
						      sizeof(*conf));

	if (!conf || check(nic, conf))
		return EINVAL;
	nic->wake = *conf;
	nic->watches_for_wake = true;
	return 0;
}

static bool is_magic(const struct nic *nic, const uint8_t *frame, uint32_t length)
{
	uint8_t magic[1 + MAGIC_REPEATS][MAC_SIZE];

	memset(magic[0], UINT8_MAX, MAC_SIZE);
	for (int i = 1; i <= MAGIC_REPEATS; i++)
		memcpy(magic[i], nic->filter.mac, MAC_SIZE);
	return memmem(frame, length, magic, sizeof(magic));
}

static bool matches(const struct Vmxnet3_PM_PktFilter *filter, const uint8_t *frame,
		    uint32_t length)
{
	if (!filter->patternSize || length < filter->patternSize)
		return false;
	for (int i = 0; i < filter->patternSize; i++)
		if (isset(filter->mask, i) && frame[i] != filter->pattern[i])
			return false;
	return true;
}

static bool wakes(const struct nic *nic, const uint8_t *frame, uint32_t length)
{
	const struct Vmxnet3_PMConf *conf = &nic->wake;

	if (conf->wakeUpEvents & VMXNET3_PM_WAKEUP_FILTER)
		for (int i = 0; i < conf->numFilters; i++)
			if (matches(&conf->filters[i], frame, length))
				return true;
	return (conf->wakeUpEvents & VMXNET3_PM_WAKEUP_MAGIC) && is_magic(nic, frame, length);
}

void wake_watch(struct nic *nic, const uint8_t *frame, uint32_t length)
{
	nic->counters.wakeups += nic->watches_for_wake && wakes(nic, frame, length);
}

void wake_describe(json_object *object, struct nic *nic)
{
	json_object *list;

	put_number(object, "events", nic->wake.wakeUpEvents);
	list = put_array(object, "filters");
	for (int i = 0; i < nic->wake.numFilters; i++) {
		const struct Vmxnet3_PM_PktFilter *filter = &nic->wake.filters[i];
		json_object *entry = append_object(list);

		put_bytes(entry, "mask", filter->mask, filter->maskSize);
		put_bytes(entry, "pattern", filter->pattern, filter->patternSize);
	}
}
