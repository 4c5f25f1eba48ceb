// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The faults that change, delay or lose the reply to a command that has run. */

#include "device.h"

static enum object_kind kind_created_by(uint32_t code)
{
	switch (code) {
	case PVRDMA_CMD_CREATE_UC:
		return OBJECT_UC;
	case PVRDMA_CMD_CREATE_PD:
		return OBJECT_PD;
	case PVRDMA_CMD_CREATE_MR:
		return OBJECT_MR;
	case PVRDMA_CMD_CREATE_CQ:
		return OBJECT_CQ;
	case PVRDMA_CMD_CREATE_SRQ:
		return OBJECT_SRQ;
	case PVRDMA_CMD_CREATE_QP:
		return OBJECT_QP;
	default:
		return OBJECT_KINDS;
	}
}

/* All but one of these responses start with the handle. */
static uint32_t *handle_in(const struct device *dev, enum object_kind kind,
			   union pvrdma_cmd_resp *resp)
{
	if (kind == OBJECT_QP && device_version(dev) >= PVRDMA_QPHANDLE_VERSION)
		return &resp->create_qp_resp_v2.qp_handle;
	return &resp->create_pd_resp.pd_handle;
}

/* The highest handle in use but for @handle, which is the likeliest to be a user's. */
static uint32_t other_handle(const struct table *table, uint32_t handle)
{
	uint32_t other = table->size - 1;

	while (other == handle || !table->slots[other])
		other--;
	return other;
}

static void alter_handle(struct device *dev, uint32_t code, union pvrdma_cmd_resp *resp)
{
	enum object_kind kind = kind_created_by(code);
	uint32_t *handle = handle_in(dev, kind, resp);
	struct order order;

	if (kind == OBJECT_KINDS || resp->hdr.err)
		return;
	if (fault_strikes(dev, FAULT_BAD_HANDLE, code, &order)) {
		dev->faults.aliases[kind] = (struct alias){ true, order.value, *handle };
		*handle = order.value;
	} else if (dev->tables[kind].count > 1 &&
		   fault_strikes(dev, FAULT_DUPLICATE_HANDLE, code, NULL)) {
		*handle = other_handle(&dev->tables[kind], *handle);
	}
}

bool fault_alter_reply(struct device *dev, uint32_t code, union pvrdma_cmd_resp *resp,
		       uint32_t *delay_ms)
{
	uint64_t strikes_before = dev->faults.orders.strikes;
	struct order order;
	bool lost;

	alter_handle(dev, code, resp);
	if (fault_strikes(dev, FAULT_PATCH_REPLY, code, &order))
		memcpy((char *)resp + order.offset, &order.value, sizeof(order.value));
	if (fault_strikes(dev, FAULT_DELAY_REPLY, code, &order))
		*delay_ms = order.delay_ms;
	lost = fault_strikes(dev, FAULT_LOSE_REPLY, code, NULL);

	if (dev->faults.orders.strikes != strikes_before)
		dev->faults.excused = true;
	return !lost;
}

bool fault_told_handle(const struct device *dev, enum object_kind kind, uint32_t handle)
{
	const struct alias *alias = &dev->faults.aliases[kind];

	return alias->valid && alias->told == handle;
}

uint32_t fault_real_handle(struct device *dev, enum object_kind kind, uint32_t handle)
{
	struct alias *alias = &dev->faults.aliases[kind];

	if (!fault_told_handle(dev, kind, handle) || object_find(dev, kind, handle))
		return handle;
	alias->valid = false;
	return alias->real;
}
