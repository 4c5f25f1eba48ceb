/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Small helpers, under the names that the kernel and rdma-core give them. */
#ifndef PVRDMA_COMPAT_HELPERS_H
#define PVRDMA_COMPAT_HELPERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Under sparse, rdma-core's version of <endian.h> brings in these three macros. */
#ifdef __CHECKER__
#include <endian.h>
#else
#define __force
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/*
 * __cold and noinline keep a function out of line, so that it costs its callers no registers or
 * code.
 */
#define __cold __attribute__((__cold__, __noinline__))
#define noinline __attribute__((__noinline__))
/* Inlines all that a data-path function calls, except for __cold and noinline functions. */
#define __flatten __attribute__((flatten))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The conditional makes the compiler check the pointer's type. */
#define container_of(pointer, type, member) \
	((type *)((char *)(1 ? (pointer) : &((type *)NULL)->member) - offsetof(type, member)))

#define min(a, b)                                  \
	({                                         \
		typeof(a) min_a_ = (a);            \
		typeof(b) min_b_ = (b);            \
		min_a_ < min_b_ ? min_a_ : min_b_; \
	})

#define max(a, b)                                  \
	({                                         \
		typeof(a) max_a_ = (a);            \
		typeof(b) max_b_ = (b);            \
		max_a_ > max_b_ ? max_a_ : max_b_; \
	})

#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, value, low, high) min_t(type, max_t(type, value, low), high)

/* Whether @mask has only bits of @supported. */
static inline bool check_comp_mask(uint64_t mask, uint64_t supported)
{
	return !(mask & ~supported);
}

#endif
