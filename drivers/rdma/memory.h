/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The memory that an object lends to the device. */
#ifndef PVRDMA_RDMA_MEMORY_H
#define PVRDMA_RDMA_MEMORY_H

#include <rdma/ib_umem.h>

#include "dev/pdir.h"

/**
 * struct pvrdma_memory - all that the device may touch for as long as it has an object
 * @buf: the page directory, and the pages of a kernel queue
 * @umems: pinned user memory, in the directory's order. A QP has two parts.
 * @uar_index: a user context's doorbell page, or 0
 */
struct pvrdma_memory {
	struct pvrdma_buf buf;
	struct ib_umem *umems[2];
	u32 uar_index;
};

/* Where a provider has put a ring, and how many pages of it the device will use. */
struct pvrdma_user_ring {
	u64 addr;
	u32 size;
	u32 npages;
};

/* Both say in the log when RLIMIT_MEMLOCK is what stops them. */
struct ib_umem *pvrdma_memory_pin_region(struct ib_device *ibdev, struct ib_udata *udata, u64 addr,
					 u64 length, int access);
/* After a failure too, the caller frees @memory. */
int pvrdma_memory_pin_rings(struct ib_device *ibdev, struct ib_udata *udata,
			    struct pvrdma_memory *memory, const struct pvrdma_user_ring *rings,
			    u32 nrings);
/* Makes the page directory for @memory's umems. */
int pvrdma_memory_build_pdir(struct pvrdma_dev *dev, struct pvrdma_memory *memory);
/* Tells the provider that a user queue is dead: see &struct pvrdma_queue_header. */
void pvrdma_memory_mark_lost(struct pvrdma_memory *memory);
void pvrdma_memory_free(struct pvrdma_dev *dev, struct pvrdma_memory *memory);

#endif
