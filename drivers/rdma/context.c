// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* User contexts. */

#include <linux/fs.h>

#include "rdma/context.h"
#include "rdma/stats.h"

static int pvrdma_context_create_on_device(struct pvrdma_object *object, u32 *handle)
{
	return pvrdma_cmd_create_uc(&object->adapter->dev, object->memory.uar_index, handle);
}

static int pvrdma_context_attach(struct pvrdma_object *object)
{
	pvrdma_backstop_open(object->context);
	return 0;
}

static const struct pvrdma_object_type pvrdma_context_type = {
	.kind = PVRDMA_KIND_CONTEXT,
	.restore = PVRDMA_RESTORE_ON_DEMAND,
	.create_on_device = pvrdma_context_create_on_device,
	.attach = pvrdma_context_attach,
};

int pvrdma_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata)
{
	struct pvrdma_adapter *adapter = to_adapter(ibcontext->device);
	struct pvrdma_context *context = to_context(ibcontext);
	struct pvrdma_alloc_ucontext_resp resp = {
		.qp_tab_size = PVRDMA_QP_TABLE_SIZE,
		.features = PVRDMA_FEATURE_MR_IOVA | PVRDMA_FEATURE_COUNTERS |
			    PVRDMA_FEATURE_COUNTER_STRIPES | PVRDMA_FEATURE_BACKSTOP |
			    PVRDMA_FEATURE_RECOVERY | PVRDMA_FEATURE_MORE_COUNTERS |
			    PVRDMA_FEATURE_CQ_METHODS,
	};
	int index, err;

	err = ib_is_udata_in_empty(udata) ?: ib_respond_udata(udata, resp);
	if (err)
		return err;

	index = pvrdma_uar_alloc(&adapter->dev);
	if (index < 0)
		return index;
	context->object.memory.uar_index = index;

	pvrdma_counter_pages_init(adapter, &context->counters);
	context->notes.page = (void *)get_zeroed_page(GFP_KERNEL);
	if (!context->notes.page) {
		err = -ENOMEM;
		goto free_counters;
	}

	context->object.context = context;
	err = pvrdma_object_create(adapter, &context->object, &pvrdma_context_type);
	if (err)
		goto free_notes;

	return 0;

free_notes:
	free_page((unsigned long)context->notes.page);
free_counters:
	pvrdma_counter_pages_free(adapter, &context->counters);
	pvrdma_memory_free(&adapter->dev, &context->object.memory);
	return err;
}

void pvrdma_dealloc_ucontext(struct ib_ucontext *ibcontext)
{
	struct pvrdma_adapter *adapter = to_adapter(ibcontext->device);
	struct pvrdma_context *context = to_context(ibcontext);

	pvrdma_backstop_close(context);
	pvrdma_object_destroy(&context->object);
	iput(context->doorbells.inode);
	free_page((unsigned long)context->notes.page);
	pvrdma_counter_pages_free(adapter, &context->counters);
	pvrdma_memory_free(&adapter->dev, &context->object.memory);
}

/*
 * This op has nothing to do, but it must exist: it tells the RDMA core to destroy applications'
 * objects itself when the device is removed, instead of waiting for the applications to close it.
 */
void pvrdma_disassociate_ucontext(struct ib_ucontext *ibcontext)
{
}
