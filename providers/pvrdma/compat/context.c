// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Registers the provider, and builds its contexts to the layout that has been learnt. */

#include <stdlib.h>

#include "context.h"

const char *pvrdma_provider_refusal;

void pvrdma_verbs_register(const struct verbs_device_ops *ops)
{
	pvrdma_provider_refusal = pvrdma_library_find() ?: pvrdma_layout_learn();
	if (!pvrdma_provider_refusal)
		libibverbs.verbs_register_driver(ops);
}

struct ibv_context *pvrdma_verbs_alloc_context(struct ibv_device *device, int cmd_fd, size_t size)
{
	size_t front = pvrdma_layout.context_front;
	void *memory = libibverbs._verbs_init_and_alloc_context(device, cmd_fd, front + size, NULL,
								RDMA_DRIVER_VMW_PVRDMA);

	return memory ? memory + front : NULL;
}

void pvrdma_verbs_free_context(struct ibv_context *context)
{
	struct verbs_context *memory = pvrdma_verbs_context(context);

	libibverbs.verbs_uninit_context(memory);
	free(memory);
}

int pvrdma_verbs_get_context(struct ibv_context *context, struct ibv_get_context *cmd,
			     size_t cmd_size, struct ib_uverbs_get_context_resp *resp,
			     size_t resp_size)
{
	pvrdma_old_get_context *old_form = libibverbs.ibv_cmd_get_context;
	pvrdma_new_get_context *new_form = libibverbs.ibv_cmd_get_context;

	if (libibverbs.abi < PVRDMA_ABI_WITH_FD_ARRAY)
		return old_form(pvrdma_verbs_context(context), cmd, cmd_size, resp, resp_size);
	return new_form(pvrdma_verbs_context(context), cmd, cmd_size, NULL, resp, resp_size);
}

void pvrdma_verbs_set_ops(struct ibv_context *context, const struct pvrdma_ops *ops)
{
	void *ours[PVRDMA_NUM_OPS], *table[PVRDMA_MAX_SLOTS] = {};

	memcpy(ours, ops, sizeof(ours));
	for (size_t op = 0; op < PVRDMA_NUM_OPS; op++) {
		if (pvrdma_layout.slots[op] != PVRDMA_NO_SLOT)
			table[pvrdma_layout.slots[op]] = ours[op];
	}
	libibverbs.verbs_set_ops(pvrdma_verbs_context(context), (const void *)table);
}
