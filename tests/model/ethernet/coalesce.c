// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "coalesce.h"
#include "nic.h"

#define DEFAULT_RATE 4000

void coalesce_reset(struct nic *nic)
{
	memset(&nic->coalescing, 0, sizeof(nic->coalescing));
	nic->coalescing.coalMode = VMXNET3_COALESCE_RBC;
	nic->coalescing.coalPara.coalRbc.rbc_rate = DEFAULT_RATE;
	nic->intr.interval_ns = 0;
}

static struct Vmxnet3_CoalesceScheme *argument(struct nic *nic)
{
	return nic_block(nic, "the coalescing block", nic_area(nic)->cu.varConf,
			 sizeof(nic->coalescing));
}

static bool is_depth(uint32_t depth)
{
	return depth && depth <= VMXNET3_COAL_STATIC_MAX_DEPTH;
}

static bool is_valid(const struct Vmxnet3_CoalesceScheme *scheme)
{
	const struct Vmxnet3_CoalesceStatic *depths = &scheme->coalPara.coalStatic;
	uint32_t rate = scheme->coalPara.coalRbc.rbc_rate;

	switch (scheme->coalMode) {
	case VMXNET3_COALESCE_DISABLED:
	case VMXNET3_COALESCE_ADAPT:
		return true;
	case VMXNET3_COALESCE_STATIC:
		return is_depth(depths->tx_depth) && is_depth(depths->tx_comp_depth) &&
		       is_depth(depths->rx_depth);
	case VMXNET3_COALESCE_RBC:
		return rate >= VMXNET3_COAL_RBC_MIN_RATE && rate <= VMXNET3_COAL_RBC_MAX_RATE;
	default:
		return false;
	}
}

uint32_t coalesce_set(struct nic *nic)
{
	const struct Vmxnet3_CoalesceScheme *scheme = argument(nic);

	if (!scheme)
		return EINVAL;
	if (!is_valid(scheme))
		return nic_complain(nic,
				    "coalescing mode %u is unknown, or has values out of range",
				    scheme->coalMode);
	nic->coalescing = *scheme;
	nic->intr.interval_ns = 0;
	if (scheme->coalMode == VMXNET3_COALESCE_RBC)
		nic->intr.interval_ns = 1000 * NS_PER_MS / scheme->coalPara.coalRbc.rbc_rate;
	return 0;
}

uint32_t coalesce_get(struct nic *nic)
{
	struct Vmxnet3_CoalesceScheme *scheme = argument(nic);

	if (!scheme)
		return EINVAL;
	*scheme = nic->coalescing;
	return 0;
}

void coalesce_describe(json_object *object, struct nic *nic)
{
	json_object *list = put_array(object, "coalescing");
	uint32_t words[sizeof(nic->coalescing) / sizeof(uint32_t)];

	memcpy(words, &nic->coalescing, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		append_number(list, words[i]);
}
