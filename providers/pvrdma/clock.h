/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The clock that times bursts, batches, watches and refills. */
#ifndef PVRDMA_CLOCK_H
#define PVRDMA_CLOCK_H

#include <stdint.h>
#include <time.h>

#define PVRDMA_CLOCK CLOCK_MONOTONIC
#define PVRDMA_NS_PER_US 1000ULL
#define PVRDMA_NS_PER_S 1000000000ULL

static inline uint64_t pvrdma_now_ns(void)
{
	struct timespec now;

	clock_gettime(PVRDMA_CLOCK, &now);
	return now.tv_sec * PVRDMA_NS_PER_S + now.tv_nsec;
}

#endif
