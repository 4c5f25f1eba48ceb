/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The pages that a context counts its traffic in, for "rdma statistic".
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
 * struct pvrdma_counters - a context's counter pages
 * @common: the first stripe: for errors, and for queues that could get no stripe of their own
 * @features: the driver's
 * @cmd_fd: to map further pages
 * @mutex: guards the rest
 * @pages: those that are mapped
 * @npages: their number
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

/* For the stripe of a queue whose lock is held. */
static inline void pvrdma_count(uint64_t *stripe, enum pvrdma_counter counter, uint64_t amount)
{
	stripe[counter] += amount;
}

/* For a counter that no lock guards. */
static inline void pvrdma_count_atomic(uint64_t *stripe, enum pvrdma_counter counter,
				       uint64_t amount)
{
	__atomic_fetch_add(&stripe[counter], amount, __ATOMIC_RELAXED);
}

#endif
