/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Allocates whole cache lines, so that threads that use separate queues write no common line. */
#ifndef PVRDMA_CACHELINE_H
#define PVRDMA_CACHELINE_H

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define PVRDMA_CACHELINE_SIZE 64
#define __cacheline_aligned __attribute__((aligned(PVRDMA_CACHELINE_SIZE)))

/* Returns zeroed memory, which the caller releases with free(). */
static inline void *pvrdma_alloc_cachelines(size_t size)
{
	size_t whole = roundup(size, PVRDMA_CACHELINE_SIZE);
	void *memory = aligned_alloc(PVRDMA_CACHELINE_SIZE, whole);

	return memory ? memset(memory, 0, whole) : NULL;
}

#endif
