// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The pages that a user context can map: its doorbells, its counters and the backstop's notes.
 *
 * A reset takes every doorbell page away from its process, so that the doorbells of dead queues do
 * not reach the restarted device. The mapping itself stays. When the process next creates a CQ or
 * SRQ, the driver puts the doorbell page back at the same address, so no provider has to map it
 * again.
 */

#include <linux/fs.h>

#include "rdma/mmap.h"
#include "rdma/stats.h"

#define PVRDMA_MMAP_LAST_COUNTERS (PVRDMA_MMAP_MORE_COUNTERS + PVRDMA_MAX_MORE_COUNTER_PAGES - 1)

static unsigned long pvrdma_doorbells_pfn(const struct pvrdma_context *context)
{
	return pvrdma_uar_pfn(&context->object.adapter->dev, context->object.memory.uar_index);
}

static int pvrdma_mmap_doorbells(struct pvrdma_context *context, struct vm_area_struct *vma)
{
	struct inode *inode = file_inode(vma->vm_file);

	if (!pvrdma_object_is_live(&context->object))
		return -EIO;

	if (!cmpxchg(&context->doorbells.inode, NULL, inode))
		ihold(inode);
	WRITE_ONCE(context->doorbells.addr, vma->vm_start);

	return rdma_user_mmap_io(&context->ibcontext, vma, pvrdma_doorbells_pfn(context), PAGE_SIZE,
				 pgprot_noncached(vma->vm_page_prot), NULL);
}

static int pvrdma_mmap_counters(struct pvrdma_context *context, struct vm_area_struct *vma)
{
	struct page *page = pvrdma_counter_pages_get(&context->counters, vma->vm_pgoff);

	return page ? vm_insert_page(vma, vma->vm_start, page) : -ENOMEM;
}

/* A mapping of counters or notes holds a reference to its page, and may outlive the device. */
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
	case PVRDMA_MMAP_MORE_COUNTERS ... PVRDMA_MMAP_LAST_COUNTERS:
		vm_flags_set(vma, VM_DONTEXPAND);
		return pvrdma_mmap_counters(context, vma);
	case PVRDMA_MMAP_BACKSTOP:
		/* A child of fork() has no doorbells, so it must not clear a note. */
		vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND);
		return vm_insert_page(vma, vma->vm_start, virt_to_page(context->notes.page));
	default:
		return -EINVAL;
	}
}

/* At a process's next write to the mapping, the RDMA core's fault handler maps a dummy page. */
void pvrdma_doorbells_revoke_all(struct pvrdma_adapter *adapter)
{
	struct pvrdma_object *object;
	unsigned long handle;

	lockdep_assert_held(&adapter->dev.lock);

	xa_for_each(&adapter->tables[PVRDMA_KIND_CONTEXT].by_handle, handle, object) {
		struct pvrdma_doorbell_map *map = &object->context->doorbells;
		struct inode *inode = READ_ONCE(map->inode);

		pvrdma_backstop_close(object->context);
		/* Pairs with smp_mb() in pvrdma_doorbells_insert(). */
		smp_store_mb(map->nrevoked, map->nrevoked + 1);
		if (inode)
			unmap_mapping_range(inode->i_mapping, PVRDMA_MMAP_DOORBELLS * PAGE_SIZE,
					    PAGE_SIZE, true);
	}
}

/* Finds the calling process's mapping of the doorbell page. A child of fork() has none: NULL. */
static struct vm_area_struct *pvrdma_doorbells_find(const struct pvrdma_context *context)
{
	struct vm_area_struct *vma = vma_lookup(current->mm, READ_ONCE(context->doorbells.addr));

	if (vma && vma->vm_flags & VM_PFNMAP && vma->vm_pgoff == PVRDMA_MMAP_DOORBELLS &&
	    vma->vm_file && vma->vm_file->private_data == context->ibcontext.ufile)
		return vma;
	return NULL;
}

static bool pvrdma_doorbells_are_allowed(const struct pvrdma_context *context)
{
	const struct pvrdma_adapter *adapter = context->object.adapter;

	return pvrdma_dev_is_running(&adapter->dev) && pvrdma_object_is_live(&context->object) &&
	       READ_ONCE(adapter->registration) != PVRDMA_LEAVING;
}

/*
 * The caller holds the mmap lock but not the device's lock, because a holder of the device's lock
 * must never have to wait for the mmap lock. So a reset can come at any point in this function.
 */
static int pvrdma_doorbells_insert(struct pvrdma_context *context, struct vm_area_struct *vma)
{
	struct pvrdma_doorbell_map *map = &context->doorbells;
	/*
	 * Pairs with pvrdma_doorbells_revoke_all(). If we see its count, we also see the halted or
	 * leaving state that its caller set beforehand.
	 */
	unsigned int nrevoked = smp_load_acquire(&map->nrevoked);

	if (nrevoked == map->nrestored)
		return 0;
	if (!pvrdma_doorbells_are_allowed(context))
		return -EIO;

	zap_special_vma_range(vma, vma->vm_start, PAGE_SIZE);
	if (vmf_insert_pfn(vma, vma->vm_start, pvrdma_doorbells_pfn(context)) != VM_FAULT_NOPAGE)
		return -ENOMEM;

	/* Either pvrdma_doorbells_revoke_all() finds the page mapped, or we see its new count. */
	smp_mb();
	if (READ_ONCE(map->nrevoked) != nrevoked) {
		zap_special_vma_range(vma, vma->vm_start, PAGE_SIZE);
		return -EIO;
	}

	WRITE_ONCE(map->nrestored, nrevoked);
	return 0;
}

int pvrdma_doorbells_restore(struct pvrdma_context *context)
{
	struct pvrdma_doorbell_map *map = &context->doorbells;
	struct vm_area_struct *vma;
	int err;

	if (READ_ONCE(map->nrestored) == READ_ONCE(map->nrevoked))
		return 0;

	/* Lock for writing, to keep out a page fault that would map the dummy page again. */
	if (mmap_write_lock_killable(current->mm))
		return -EINTR;

	vma = pvrdma_doorbells_find(context);
	err = vma ? pvrdma_doorbells_insert(context, vma) : 0;
	mmap_write_unlock(current->mm);
	return err;
}
