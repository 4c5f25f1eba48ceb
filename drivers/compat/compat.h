/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest kernel's interfaces on older kernels. */
#ifndef PVRDMA_COMPAT_H
#define PVRDMA_COMPAT_H

#include <linux/bitops.h>
#include <linux/hrtimer.h>
#include <linux/pci.h>
#include <linux/pm.h>
#include <linux/sched/isolation.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/mm.h"
#include "compat/probed.h"

#ifndef PCI_IRQ_INTX
#define PCI_IRQ_INTX PCI_IRQ_LEGACY
#endif

#ifndef PCI_POSSIBLE_ERROR
#define PCI_POSSIBLE_ERROR(value) ((value) == (typeof(value))~0ULL)
#endif

#ifndef lower_16_bits
#define lower_16_bits(n) ((u16)(n))
#define upper_16_bits(n) ((u16)((n) >> 16))
#endif

#ifndef HAVE_TEST_BIT_ACQUIRE
static inline bool test_bit_acquire(unsigned long bit, const unsigned long *bits)
{
	/* Pairs with the release that changed the bit. */
	return smp_load_acquire(&bits[BIT_WORD(bit)]) & BIT_MASK(bit);
}
#endif

#ifndef HAVE_HOUSEKEEPING_TYPES
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_MANAGED_IRQ HK_FLAG_MANAGED_IRQ
#define HK_TYPE_TICK HK_FLAG_TICK
#endif

/* Some kernels have a DEFINE_SIMPLE_DEV_PM_OPS() that includes "static", so it is replaced. */
#ifndef HAVE_SIMPLE_DEV_PM_OPS
#undef DEFINE_SIMPLE_DEV_PM_OPS
#define DEFINE_SIMPLE_DEV_PM_OPS(name, down, up) \
	const struct dev_pm_ops name = {         \
		.suspend = (down),               \
		.resume = (up),                  \
		.freeze = (down),                \
		.thaw = (up),                    \
		.poweroff = (down),              \
		.restore = (up),                 \
	}
#endif

#ifndef pm_sleep_ptr
#define pm_sleep_ptr(ops) (IS_ENABLED(CONFIG_PM_SLEEP) ? (ops) : NULL)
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

/* An older kernel's workqueues are per-CPU unless they say otherwise. */
#ifndef HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

/*
 * The flags for a per-CPU workqueue whose items run promptly, even under memory pressure: a BH
 * workqueue if the kernel has those, and otherwise a high-priority one with a rescuer.
 */
#ifdef HAVE_WQ_BH
/* This is WQ_BH, together with WQ_PERCPU on kernels that allow the two to be combined. */
#define COMPAT_WQ_BH (__WQ_BH_ALLOWS & ~WQ_HIGHPRI)
#else
#define COMPAT_WQ_BH (WQ_HIGHPRI | WQ_MEM_RECLAIM)
#endif

#endif
