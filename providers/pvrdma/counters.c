// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Maps the counter page. */

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counters.h"

/* Only if the driver has announced it: the in-tree one would give its doorbell page. */
int pvrdma_counters_map(struct pvrdma_counters *counters, int cmd_fd, uint64_t features)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, cmd_fd,
			  PVRDMA_MMAP_COUNTERS * getpagesize());

	if (page == MAP_FAILED)
		return errno;
	counters->values = page;
	counters->nstripes = features & PVRDMA_FEATURE_COUNTER_STRIPES ? PVRDMA_COUNTER_STRIPES : 1;
	return 0;
}

void pvrdma_counters_unmap(struct pvrdma_counters *counters)
{
	if (counters->values)
		munmap(counters->values, getpagesize());
}

/* For a queue, so that threads which post to different queues seldom share a cache line. */
struct pvrdma_counters pvrdma_counters_stripe(const struct pvrdma_counters *counters, uint32_t key)
{
	struct pvrdma_counters stripe = { .values = counters->values, .nstripes = 1 };

	if (stripe.values)
		stripe.values += key % counters->nstripes * PVRDMA_COUNTER_STRIPE_LENGTH;
	return stripe;
}
