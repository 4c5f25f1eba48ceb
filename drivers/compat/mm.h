/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest kernel's memory management interfaces on older kernels. */
#ifndef PVRDMA_COMPAT_MM_H
#define PVRDMA_COMPAT_MM_H

#include <linux/highmem.h>
#include <linux/mm.h>

#include "compat/probed.h"

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifndef HAVE_ZAP_SPECIAL_VMA_RANGE
#define zap_special_vma_range zap_vma_ptes
#endif

#ifndef HAVE_VMA_LOOKUP
static inline struct vm_area_struct *vma_lookup(struct mm_struct *mm, unsigned long addr)
{
	return find_vma_intersection(mm, addr, addr + 1);
}
#endif

/* Unlike kmap_local_page(), kmap_atomic() disables preemption: do not sleep while it is in use. */
#ifndef HAVE_KMAP_LOCAL_PAGE
#define kmap_local_page kmap_atomic
#define kunmap_local kunmap_atomic
#endif

/*
 * The allocation flags for a page that a process will map. An older kernel marks a page that is
 * charged to a cgroup in the field that also counts its mappings, and vm_insert_page() then refuses
 * the page. On such a kernel the page is therefore not charged.
 */
#ifdef PG_kmemcg
#define COMPAT_GFP_USER_MAPPED GFP_KERNEL
#else
#define COMPAT_GFP_USER_MAPPED GFP_KERNEL_ACCOUNT
#endif

#endif
