// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* User contexts, and the three pages that each can map. */

#include <linux/fs.h>

#include "rdma/context.h"
#include "rdma/stats.h"

#define UVERBS_MODULE_NAME pvrdma
#include <rdma/uverbs_named_ioctl.h>

static int pvrdma_context_create(struct pvrdma_object *object, u32 *handle)
{
	return pvrdma_cmd_create_uc(&object->adapter->dev, object->memory.uar_index, handle);
}

/*
 * For when every program is about to lose its objects: their handles will mean nothing,
 * or be someone else's. The core answers a program's next fault with a harmless page.
 */
void pvrdma_contexts_revoke_doorbells(struct pvrdma_adapter *adapter)
{
	struct pvrdma_object *object;
	unsigned long handle;

	lockdep_assert_held(&adapter->dev.lock);

	xa_for_each(&adapter->tables[PVRDMA_KIND_CONTEXT].by_handle, handle, object) {
		struct pvrdma_context *context = container_of(object, typeof(*context), object);
		struct inode *inode = READ_ONCE(context->mapped_inode);

		pvrdma_backstop_close(context);
		if (inode)
			unmap_mapping_range(inode->i_mapping, PVRDMA_MMAP_DOORBELLS * PAGE_SIZE,
					    PAGE_SIZE, true);
	}
}

static const struct pvrdma_object_type pvrdma_context_type = {
	.kind = PVRDMA_KIND_CONTEXT,
	.create = pvrdma_context_create,
};

int pvrdma_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata)
{
	struct pvrdma_adapter *adapter = to_adapter(ibcontext->device);
	struct pvrdma_context *context = to_context(ibcontext);
	struct pvrdma_alloc_ucontext_resp resp = {
		.qp_tab_size = PVRDMA_QP_TABLE_SIZE,
		.features = PVRDMA_FEATURE_MR_IOVA | PVRDMA_FEATURE_COUNTERS |
			    PVRDMA_FEATURE_COUNTER_STRIPES | PVRDMA_FEATURE_BACKSTOP,
	};
	int index, err;

	err = ib_is_udata_in_empty(udata) ?: ib_respond_udata(udata, resp);
	if (err)
		return err;

	index = pvrdma_uar_alloc(&adapter->dev);
	if (index < 0)
		return index;
	context->object.memory.uar_index = index;

	err = pvrdma_counter_page_alloc(adapter, &context->counters);
	if (err)
		goto free_uar;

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
	pvrdma_counter_page_free(adapter, &context->counters);
free_uar:
	pvrdma_memory_free(&adapter->dev, &context->object.memory);
	return err;
}

void pvrdma_dealloc_ucontext(struct ib_ucontext *ibcontext)
{
	struct pvrdma_adapter *adapter = to_adapter(ibcontext->device);
	struct pvrdma_context *context = to_context(ibcontext);

	pvrdma_backstop_close(context);
	pvrdma_object_destroy(&context->object);
	iput(context->mapped_inode);
	free_page((unsigned long)context->notes.page);
	pvrdma_counter_page_free(adapter, &context->counters);
	pvrdma_memory_free(&adapter->dev, &context->object.memory);
}

/* The core does the work. Having this op tells it not to wait for programs at removal. */
void pvrdma_disassociate_ucontext(struct ib_ucontext *ibcontext)
{
}

static int pvrdma_mmap_doorbells(struct pvrdma_context *context, struct vm_area_struct *vma)
{
	unsigned long pfn = pvrdma_uar_pfn(&context->object.adapter->dev,
					   context->object.memory.uar_index);
	struct inode *inode = file_inode(vma->vm_file);

	if (!pvrdma_object_is_live(&context->object))
		return -EIO;

	if (!cmpxchg(&context->mapped_inode, NULL, inode))
		ihold(inode);

	return rdma_user_mmap_io(&context->ibcontext, vma, pfn, PAGE_SIZE,
				 pgprot_noncached(vma->vm_page_prot), NULL);
}

int pvrdma_mmap(struct ib_ucontext *ibcontext, struct vm_area_struct *vma)
{
	struct pvrdma_context *context = to_context(ibcontext);

	if (vma_pages(vma) != 1 || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;

	switch (vma->vm_pgoff) {
	case PVRDMA_MMAP_DOORBELLS:
		vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND);
		return pvrdma_mmap_doorbells(context, vma);
	case PVRDMA_MMAP_COUNTERS:
		/* The mapping holds its own reference, so it may outlive the device. */
		vm_flags_set(vma, VM_DONTEXPAND);
		return vm_insert_page(vma, vma->vm_start, context->counters.page);
	case PVRDMA_MMAP_BACKSTOP:
		/* Likewise. A child of fork() has no doorbells, so it must not clear a note. */
		vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND);
		return vm_insert_page(vma, vma->vm_start, virt_to_page(context->notes.page));
	default:
		return -EINVAL;
	}
}

static int UVERBS_HANDLER(PVRDMA_METHOD_START_BACKSTOP)(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *ibcontext = ib_uverbs_get_ucontext(attrs);

	return IS_ERR(ibcontext) ? PTR_ERR(ibcontext) :
				   pvrdma_backstop_start(to_context(ibcontext));
}

DECLARE_UVERBS_NAMED_METHOD(PVRDMA_METHOD_START_BACKSTOP);

ADD_UVERBS_METHODS(pvrdma_device_methods, UVERBS_OBJECT_DEVICE,
		   &UVERBS_METHOD(PVRDMA_METHOD_START_BACKSTOP));

const struct uapi_definition pvrdma_uapi_defs[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_DEVICE, &pvrdma_device_methods),
	{},
};
