// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Maps the counter page. */

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counters.h"

/* Only if the driver has announced it: the in-tree one would give its doorbell page. */
int pvrdma_counters_map(struct pvrdma_counters *counters, int cmd_fd)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, cmd_fd,
			  PVRDMA_MMAP_COUNTERS * getpagesize());

	if (page == MAP_FAILED)
		return errno;
	counters->page = page;
	return 0;
}

void pvrdma_counters_unmap(struct pvrdma_counters *counters)
{
	if (counters->page)
		munmap(counters->page, getpagesize());
}
