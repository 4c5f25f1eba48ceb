/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The page that a context counts its traffic in, for "rdma statistic". */
#ifndef PVRDMA_COUNTERS_H
#define PVRDMA_COUNTERS_H

#include <stdint.h>

#include <pvrdma/abi.h>

struct pvrdma_counters {
	uint64_t *page; /* NULL if the driver has none */
};

int pvrdma_counters_map(struct pvrdma_counters *counters, int cmd_fd);
void pvrdma_counters_unmap(struct pvrdma_counters *counters);

/* All threads share the page, so add up what can be added up first. */
static inline void pvrdma_count(const struct pvrdma_counters *counters, enum pvrdma_counter counter,
				uint64_t amount)
{
	if (counters->page)
		__atomic_fetch_add(&counters->page[counter], amount, __ATOMIC_RELAXED);
}

#endif
