// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The counters of "rdma statistic": the kernel's own, summed with each context's pages. */

#include "rdma/stats.h"

/*
 * The counters that only the driver keeps, which follow those of PVRDMA_COUNTERS(): each one's ID
 * and its name. pvrdma_get_hw_stats() reads each from the struct that it belongs to.
 */
/* clang-format off */
#define PVRDMA_STATS(X) \
	X(COMMANDS, "commands") \
	X(COMMAND_ERRORS, "command_errors") \
	X(ASYNC_EVENTS, "async_events") \
	X(CQ_NOTIFICATIONS, "cq_notifications") \
	X(RING_OVERRUNS, "event_ring_overruns") \
	X(RESETS, "resets") \
	X(BACKSTOP_STARTS, "backstop_starts") \
	X(BACKSTOP_TICKS, "backstop_ticks") \
	X(BACKSTOP_MISSES, "backstop_misses") \
	X(QUEUE_REPAIRS, "queue_repairs") \
	X(QUARANTINED, "quarantined")

#define PVRDMA_STAT_ID(id, text) PVRDMA_STAT_##id,
#define PVRDMA_STAT_DESC(id, text) \
	[PVRDMA_STAT_##id].name = (text),
#define PVRDMA_COUNTER_DESC(id, index, text) \
	[PVRDMA_COUNTER_##id].name = (text),

enum pvrdma_stat {
	PVRDMA_LAST_COUNTER = PVRDMA_NUM_COUNTERS - 1,
	PVRDMA_STATS(PVRDMA_STAT_ID)
	PVRDMA_NUM_STATS
};

static const struct rdma_stat_desc pvrdma_stat_descs[PVRDMA_NUM_STATS] = {
	PVRDMA_COUNTERS(PVRDMA_COUNTER_DESC)
	PVRDMA_STATS(PVRDMA_STAT_DESC)
};

/* clang-format on */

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
