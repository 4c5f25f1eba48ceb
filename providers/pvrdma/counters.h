/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The pages in which a user context counts its traffic. The driver sums them for "rdma statistic".
 *
 * Each queue claims a stripe of its own, so that it can count with no atomic instruction.
 */
#ifndef PVRDMA_COUNTERS_H
#define PVRDMA_COUNTERS_H

#include <pthread.h>
#include <stdint.h>
#include <sys/queue.h>

#include <pvrdma/abi.h>

struct pvrdma_counter_page;

SLIST_HEAD(pvrdma_counter_pages, pvrdma_counter_page);

/**
 * struct pvrdma_counters - a user context's counter pages
 * @common: the first stripe, for counts made without a queue's lock and for queues that could get
 *   no stripe of their own
 * @features: the bits of &enum pvrdma_feature that the driver announced
 * @cmd_fd: the uverbs file, for mapping further pages
 * @mutex: guards @pages, @npages and each page's set of free stripes
 * @pages: the pages that are mapped
 * @npages: the length of @pages
 */
struct pvrdma_counters {
	uint64_t *common;
	uint64_t features;
	int cmd_fd;
	pthread_mutex_t mutex;
	struct pvrdma_counter_pages pages;
	uint32_t npages;
};

int pvrdma_counters_init(struct pvrdma_counters *counters, int cmd_fd, uint64_t features);
void pvrdma_counters_fini(struct pvrdma_counters *counters);
uint64_t *pvrdma_stripe_claim(struct pvrdma_counters *counters);
void pvrdma_stripe_release(struct pvrdma_counters *counters, uint64_t *stripe);

/* Adds to a counter in a queue's stripe. The caller holds the queue's lock. */
static inline void pvrdma_count(uint64_t *stripe, enum pvrdma_counter counter, uint64_t amount)
{
	stripe[counter] += amount;
}

/* Adds to a counter that no lock guards. */
static inline void pvrdma_count_atomic(uint64_t *stripe, enum pvrdma_counter counter,
				       uint64_t amount)
{
	__atomic_fetch_add(&stripe[counter], amount, __ATOMIC_RELAXED);
}

#endif
