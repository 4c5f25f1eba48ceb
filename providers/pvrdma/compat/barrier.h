/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Ordering of this CPU's accesses as a device sees them. */
#ifndef PVRDMA_COMPAT_BARRIER_H
#define PVRDMA_COMPAT_BARRIER_H

#include <endian.h>
#include <linux/types.h>
#include <stdatomic.h>
#include <stdint.h>

/*
 * x86 reorders neither two loads nor two stores, so only the compiler needs telling. On arm64,
 * C's fences cover only the inner shareable domain, and a device is in the outer one.
 */

/* Earlier stores to memory come before a later store to a register. */
static inline void pvrdma_write_barrier(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("" : : : "memory");
#elif defined(__aarch64__)
	__asm__ volatile("dmb oshst" : : : "memory");
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* Earlier loads from memory that the device writes come before later loads. */
static inline void pvrdma_read_barrier(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("" : : : "memory");
#elif defined(__aarch64__)
	__asm__ volatile("dmb oshld" : : : "memory");
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* Earlier stores, also to a register, come before later loads. It needs an atomic just before. */
static inline void pvrdma_barrier_after_atomic(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("" : : : "memory");
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* For each turn of a spin. It also lets a hypervisor see that this CPU is only waiting. */
static inline void pvrdma_cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("pause");
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

/* One store of 32 bits, which the compiler may not split, merge or drop. */
static inline void pvrdma_write_register(void *address, uint32_t value)
{
	*(volatile __le32 *)address = htole32(value);
}

#endif
