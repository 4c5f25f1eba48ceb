/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The counters of "rdma statistic": the kernel's own, summed with each context's page. */
#ifndef PVRDMA_RDMA_STATS_H
#define PVRDMA_RDMA_STATS_H

#include "rdma/pvrdma.h"

extern const struct ib_device_ops pvrdma_stats_ops;
int pvrdma_counter_page_alloc(struct pvrdma_adapter *adapter, struct pvrdma_counter_page *counters);
void pvrdma_counter_page_free(struct pvrdma_adapter *adapter, struct pvrdma_counter_page *counters);

#endif
