/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Memory barriers and register writes, for the order in which the device sees this CPU's accesses.
 *
 * x86 reorders neither two loads nor two stores, so there the read and write barriers only have to
 * stop the compiler. On arm64, C's fences cover only the inner shareable domain, and a device is in
 * the outer one, so those barriers use the instructions for that domain.
 */
#ifndef PVRDMA_COMPAT_BARRIER_H
#define PVRDMA_COMPAT_BARRIER_H

#include <endian.h>
#include <linux/types.h>
#include <stdatomic.h>
#include <stdint.h>

/* Orders earlier stores to memory before a later store to a register. */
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

/* Orders earlier loads from memory that the device writes before later loads. */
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

/*
 * Orders earlier stores, including those to a register, before later loads. It must directly follow
 * an atomic read-modify-write, which on x86 is the full barrier that this function relies on.
 */
static inline void pvrdma_barrier_after_atomic(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("" : : : "memory");
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
}

/*
 * Call this in each turn of a spin loop. It allows a hypervisor to detect that this CPU is only
 * waiting.
 */
static inline void pvrdma_cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("pause");
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

/* Makes exactly one 32-bit store, which the compiler may not split, merge or drop. */
static inline void pvrdma_write_register(void *address, uint32_t value)
{
	*(volatile __le32 *)address = htole32(value);
}

#endif
