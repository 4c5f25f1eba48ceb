/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest kernel's interfaces on older kernels. */
#ifndef PVRDMA_COMPAT_H
#define PVRDMA_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/probed.h"

#ifndef PCI_IRQ_INTX
#define PCI_IRQ_INTX PCI_IRQ_LEGACY
#endif

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifndef HAVE_ZAP_SPECIAL_VMA_RANGE
#define zap_special_vma_range zap_vma_ptes
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* The flags of a per-CPU workqueue whose items run at once, even under memory pressure. */
#ifdef HAVE_WQ_BH
#define COMPAT_WQ_BH (__WQ_BH_ALLOWS & ~WQ_HIGHPRI) /* with WQ_PERCPU, where that is allowed */
#else
#define COMPAT_WQ_BH (WQ_HIGHPRI | WQ_MEM_RECLAIM)
#endif

#include "compat/net.h"

#endif
