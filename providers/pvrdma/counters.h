/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The page that a context counts its traffic in, for "rdma statistic". */
#ifndef PVRDMA_COUNTERS_H
#define PVRDMA_COUNTERS_H

#include <stdint.h>

#include <pvrdma/abi.h>

struct pvrdma_counters {
	uint64_t *values; /* NULL if the driver has no page */
	uint32_t nstripes; /* that the driver sums, from this one on */
};

int pvrdma_counters_map(struct pvrdma_counters *counters, int cmd_fd, uint64_t features);
void pvrdma_counters_unmap(struct pvrdma_counters *counters);
struct pvrdma_counters pvrdma_counters_stripe(const struct pvrdma_counters *counters, uint32_t key);

static inline void pvrdma_count(const struct pvrdma_counters *counters, enum pvrdma_counter counter,
				uint64_t amount)
{
	if (counters->values)
		__atomic_fetch_add(&counters->values[counter], amount, __ATOMIC_RELAXED);
}

#endif
