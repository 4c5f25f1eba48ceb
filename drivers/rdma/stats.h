/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The counters of "rdma statistic": the kernel's own, summed with each context's pages. */
#ifndef PVRDMA_RDMA_STATS_H
#define PVRDMA_RDMA_STATS_H

#include "rdma/pvrdma.h"

extern const struct ib_device_ops pvrdma_stats_ops;
void pvrdma_counter_pages_init(struct pvrdma_adapter *adapter,
			       struct pvrdma_counter_pages *counters);
void pvrdma_counter_pages_free(struct pvrdma_adapter *adapter,
			       struct pvrdma_counter_pages *counters);
struct page *pvrdma_counter_pages_get(struct pvrdma_counter_pages *counters, unsigned long number);
/* Stores the adapter's PVRDMA_NUM_COUNTERS totals in @sums. Needs the device's lock. */
void pvrdma_counters_sum(struct pvrdma_adapter *adapter, u64 *sums);

#endif
