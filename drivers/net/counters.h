/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The driver's own counters. They are kept in struct pvrdma_eth and not in the queues, so they keep
 * their values when the queues are freed and allocated again.
 */
#ifndef PVRDMA_NET_COUNTERS_H
#define PVRDMA_NET_COUNTERS_H

#include <linux/cache.h>
#include <linux/u64_stats_sync.h>

enum pvrdma_eth_counter {
#define PVRDMA_ETH_COUNTER(id, ...) id,
#include "net/counter_list.h"
#undef PVRDMA_ETH_COUNTER
	PVRDMA_ETH_COUNTERS,
};

/**
 * struct pvrdma_eth_counters - a set of counters that has a single writer
 * @sync: lets a 32-bit CPU read a 64-bit value consistently
 * @values: the counts, indexed by &enum pvrdma_eth_counter
 *
 * Each channel has two sets, one for its transmit path and one for its NAPI poll, so that counting
 * needs no lock of its own.
 */
struct pvrdma_eth_counters {
	struct u64_stats_sync sync;
	u64_stats_t values[PVRDMA_ETH_COUNTERS];
} ____cacheline_aligned_in_smp;

static inline void pvrdma_eth_count(struct pvrdma_eth_counters *counters,
				    enum pvrdma_eth_counter counter, u32 amount)
{
	u64_stats_update_begin(&counters->sync);
	u64_stats_add(&counters->values[counter], amount);
	u64_stats_update_end(&counters->sync);
}

static inline u64 pvrdma_eth_counter_read(const struct pvrdma_eth_counters *counters,
					  enum pvrdma_eth_counter counter)
{
	unsigned int start;
	u64 value;

	do {
		start = u64_stats_fetch_begin(&counters->sync);
		value = u64_stats_read(&counters->values[counter]);
	} while (u64_stats_fetch_retry(&counters->sync, start));
	return value;
}

#endif
