// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Maps counter pages, and assigns their stripes to queues. */

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "counters.h"

#define PVRDMA_ALL_STRIPES ((1U << PVRDMA_COUNTER_STRIPES) - 1)

struct pvrdma_counter_page {
	SLIST_ENTRY(pvrdma_counter_page) entry;
	uint64_t *values;
	uint32_t free_stripes; /* a bit for each stripe that no queue has claimed */
};

/*
 * The in-tree driver has no counter pages, and would map its doorbell page at any offset. With that
 * driver, the counts go to private memory that nobody reads.
 */
static void *pvrdma_counters_map_next(const struct pvrdma_counters *counters)
{
	off_t number = counters->npages ? PVRDMA_MMAP_MORE_COUNTERS + counters->npages - 1 :
					  PVRDMA_MMAP_COUNTERS;

	if (!(counters->features & PVRDMA_FEATURE_COUNTERS))
		return mmap(NULL, PVRDMA_PAGE_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return mmap(NULL, PVRDMA_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, counters->cmd_fd,
		    number * PVRDMA_PAGE_SIZE);
}

static struct pvrdma_counter_page *pvrdma_counters_add_page(struct pvrdma_counters *counters)
{
	struct pvrdma_counter_page *page = malloc(sizeof(*page));

	if (!page)
		return NULL;
	page->values = pvrdma_counters_map_next(counters);
	if (page->values == MAP_FAILED) {
		free(page);
		return NULL;
	}

	page->free_stripes = PVRDMA_ALL_STRIPES;
	SLIST_INSERT_HEAD(&counters->pages, page, entry);
	counters->npages++;
	return page;
}

/*
 * Whether the stripes or pages that @feature stands for may be used. They may if the driver sums
 * them, and also if the driver has no counters at all, since the pages are then private.
 */
static bool pvrdma_counters_have(const struct pvrdma_counters *counters, uint64_t feature)
{
	return (counters->features & feature) || !(counters->features & PVRDMA_FEATURE_COUNTERS);
}

int pvrdma_counters_init(struct pvrdma_counters *counters, int cmd_fd, uint64_t features)
{
	struct pvrdma_counter_page *page;

	*counters = (struct pvrdma_counters){ .features = features, .cmd_fd = cmd_fd };
	page = pvrdma_counters_add_page(counters);
	if (!page)
		return errno;

	counters->common = page->values;
	page->free_stripes &= ~1U;
	if (!pvrdma_counters_have(counters, PVRDMA_FEATURE_COUNTER_STRIPES))
		page->free_stripes = 0;
	pthread_mutex_init(&counters->mutex, NULL);
	return 0;
}

void pvrdma_counters_fini(struct pvrdma_counters *counters)
{
	struct pvrdma_counter_page *page;

	while ((page = SLIST_FIRST(&counters->pages))) {
		SLIST_REMOVE_HEAD(&counters->pages, entry);
		munmap(page->values, PVRDMA_PAGE_SIZE);
		free(page);
	}
	pthread_mutex_destroy(&counters->mutex);
}

static struct pvrdma_counter_page *pvrdma_counters_find_room(struct pvrdma_counters *counters)
{
	struct pvrdma_counter_page *page;

	SLIST_FOREACH(page, &counters->pages, entry) {
		if (page->free_stripes)
			return page;
	}
	if (!pvrdma_counters_have(counters, PVRDMA_FEATURE_MORE_COUNTERS) ||
	    counters->npages > PVRDMA_MAX_MORE_COUNTER_PAGES)
		return NULL;
	return pvrdma_counters_add_page(counters);
}

/* If no stripe is free, returns the common one, in which racing threads can lose counts. */
uint64_t *pvrdma_stripe_claim(struct pvrdma_counters *counters)
{
	uint64_t *stripe = counters->common;
	struct pvrdma_counter_page *page;

	pthread_mutex_lock(&counters->mutex);
	page = pvrdma_counters_find_room(counters);
	if (page) {
		unsigned int index = __builtin_ctz(page->free_stripes);

		page->free_stripes &= ~(1U << index);
		stripe = page->values + index * PVRDMA_COUNTER_STRIPE_LENGTH;
	}
	pthread_mutex_unlock(&counters->mutex);
	return stripe;
}

/* The stripe keeps its counts, and the next queue that claims it adds to them. */
void pvrdma_stripe_release(struct pvrdma_counters *counters, uint64_t *stripe)
{
	struct pvrdma_counter_page *page;

	if (stripe == counters->common)
		return;

	pthread_mutex_lock(&counters->mutex);
	SLIST_FOREACH(page, &counters->pages, entry) {
		uintptr_t index = ((uintptr_t)stripe - (uintptr_t)page->values) /
				  (PVRDMA_COUNTER_STRIPE_LENGTH * sizeof(*stripe));

		if (index < PVRDMA_COUNTER_STRIPES)
			page->free_stripes |= 1U << index;
	}
	pthread_mutex_unlock(&counters->mutex);
}
