// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Maps and writes a user context's doorbell page: docs/abi/pvrdma-uverbs.md, 7. */

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compat/barrier.h"
#include "uar.h"

int pvrdma_uar_map(struct pvrdma_uar *uar, int cmd_fd)
{
	uar->page = mmap(NULL, getpagesize(), PROT_WRITE, MAP_SHARED, cmd_fd, 0);
	return uar->page == MAP_FAILED ? errno : 0;
}

void pvrdma_uar_unmap(struct pvrdma_uar *uar)
{
	munmap(uar->page, getpagesize());
}

/*
 * The device sees all earlier stores. To read what the device did in response, the caller needs a
 * full fence first.
 */
void pvrdma_uar_write(struct pvrdma_uar *uar, uint32_t offset, uint32_t value)
{
	pvrdma_write_barrier();
	pvrdma_write_register(uar->page + offset, value);
}
