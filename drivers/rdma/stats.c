// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The counters of "rdma statistic": the kernel's own, summed with each context's pages. */

#include "rdma/stats.h"

enum pvrdma_stat {
	PVRDMA_LAST_COUNTER = PVRDMA_NUM_COUNTERS - 1,
#define PVRDMA_STAT(id, ...) id,
#include "rdma/stat_list.h"
#undef PVRDMA_STAT
	PVRDMA_NUM_STATS
};

static const struct rdma_stat_desc pvrdma_stat_descs[PVRDMA_NUM_STATS] = {
#define PVRDMA_COUNTER(id, text) { .name = (text) },
#define PVRDMA_STAT(id, text) { .name = (text) },
#include <pvrdma/counter_list.h>
#include "rdma/stat_list.h"
#undef PVRDMA_COUNTER
#undef PVRDMA_STAT
};

void pvrdma_counter_pages_init(struct pvrdma_adapter *adapter,
			       struct pvrdma_counter_pages *counters)
{
	xa_init(&counters->pages);
	mutex_lock(&adapter->dev.lock);
	list_add(&counters->node, &adapter->counter_pages);
	mutex_unlock(&adapter->dev.lock);
}

/* Finds or allocates a page that lasts as long as its context. Returns NULL if memory is short. */
struct page *pvrdma_counter_pages_get(struct pvrdma_counter_pages *counters, unsigned long number)
{
	struct page *page = alloc_page(COMPAT_GFP_USER_MAPPED | __GFP_ZERO);

	if (page && xa_insert(&counters->pages, number, page, GFP_KERNEL))
		put_page(page);
	return xa_load(&counters->pages, number);
}

/* An application can write anything to these pages, so the values are only ever added up. */
static void pvrdma_counter_pages_add(struct pvrdma_counter_pages *counters, u64 *sums)
{
	unsigned long number;
	struct page *page;

	xa_for_each(&counters->pages, number, page) {
		const u64 *stripe = page_address(page);

		for (int n = 0; n < PVRDMA_COUNTER_STRIPES; n++) {
			for (int i = 0; i < PVRDMA_NUM_COUNTERS; i++)
				sums[i] += READ_ONCE(stripe[i]);
			stripe += PVRDMA_COUNTER_STRIPE_LENGTH;
		}
	}
}

/* The context's counts move to the adapter's own counters, so that the totals do not drop. */
void pvrdma_counter_pages_free(struct pvrdma_adapter *adapter,
			       struct pvrdma_counter_pages *counters)
{
	u64 sums[PVRDMA_NUM_COUNTERS] = {};
	unsigned long number;
	struct page *page;

	mutex_lock(&adapter->dev.lock);
	pvrdma_counter_pages_add(counters, sums);
	for (int i = 0; i < PVRDMA_NUM_COUNTERS; i++)
		pvrdma_count(adapter, i, sums[i]);
	list_del(&counters->node);
	mutex_unlock(&adapter->dev.lock);

	xa_for_each(&counters->pages, number, page)
		put_page(page);
	xa_destroy(&counters->pages);
}

void pvrdma_counters_sum(struct pvrdma_adapter *adapter, u64 *sums)
{
	struct pvrdma_counter_pages *counters;
	int cpu;

	lockdep_assert_held(&adapter->dev.lock);

	for (int i = 0; i < PVRDMA_NUM_COUNTERS; i++) {
		sums[i] = 0;
		for_each_possible_cpu(cpu)
			sums[i] += READ_ONCE(per_cpu_ptr(adapter->counters, cpu)->values[i]);
	}
	list_for_each_entry(counters, &adapter->counter_pages, node) {
		pvrdma_counter_pages_add(counters, sums);
		cond_resched();
	}
}

static struct rdma_hw_stats *pvrdma_alloc_hw_port_stats(struct ib_device *ibdev, u32 port_num)
{
	return rdma_alloc_hw_stats_struct(pvrdma_stat_descs, PVRDMA_NUM_STATS,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int pvrdma_get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port_num,
			       int index)
{
	struct pvrdma_adapter *adapter = to_adapter(ibdev);
	struct pvrdma_dev *dev = &adapter->dev;
	const struct pvrdma_events *events = &dev->events;

	mutex_lock(&dev->lock);
	pvrdma_counters_sum(adapter, stats->value);
	stats->value[PVRDMA_STAT_COMMANDS] = dev->mbox.ncommands;
	stats->value[PVRDMA_STAT_COMMAND_ERRORS] = dev->mbox.nfailures;
	stats->value[PVRDMA_STAT_RESETS] = dev->nfailures;
	stats->value[PVRDMA_STAT_QUEUE_REPAIRS] = adapter->nrepairs;
	stats->value[PVRDMA_STAT_QUARANTINED] = adapter->quarantine.nadmitted;
	mutex_unlock(&dev->lock);

	stats->value[PVRDMA_STAT_ASYNC_EVENTS] = READ_ONCE(events->async.nentries);
	stats->value[PVRDMA_STAT_CQ_NOTIFICATIONS] = READ_ONCE(events->notify.nentries);
	stats->value[PVRDMA_STAT_RING_OVERRUNS] = READ_ONCE(events->async.noverruns) +
						  READ_ONCE(events->notify.noverruns);
	stats->value[PVRDMA_STAT_BACKSTOP_STARTS] = READ_ONCE(adapter->backstop.nstarts);
	stats->value[PVRDMA_STAT_BACKSTOP_TICKS] = READ_ONCE(adapter->backstop.nticks);
	stats->value[PVRDMA_STAT_BACKSTOP_MISSES] = READ_ONCE(adapter->backstop.nmisses);
	return PVRDMA_NUM_STATS;
}

COMPAT_ALLOC_HW_PORT_STATS_OP(pvrdma_alloc_hw_port_stats)
COMPAT_GET_HW_STATS_OP(pvrdma_get_hw_stats)

const struct ib_device_ops pvrdma_stats_ops = {
	.alloc_hw_port_stats = pvrdma_alloc_hw_port_stats_op,
	.get_hw_stats = pvrdma_get_hw_stats_op,
};
