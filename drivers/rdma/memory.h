/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The memory that an object lends to the device. */
#ifndef PVRDMA_RDMA_MEMORY_H
#define PVRDMA_RDMA_MEMORY_H

#include <rdma/ib_umem.h>

#include "dev/pdir.h"

/**
 * struct pvrdma_memory - all that the device may touch for as long as it has an object
 * @buf: the page directory, and for a kernel queue also the pages themselves
 * @umems: pinned user memory, in the directory's order. Only a QP with a receive ring uses both.
 * @uar_index: the index of a user context's doorbell page; 0 in any other object
 */
struct pvrdma_memory {
	struct pvrdma_buf buf;
	struct ib_umem *umems[2];
	u32 uar_index;
};

/**
 * struct pvrdma_user_ring - where a provider has put a ring
 * @addr: the buffer's address in the process
 * @size: the buffer's size in bytes, according to the provider
 * @npages: how many pages of the buffer the device will use
 */
struct pvrdma_user_ring {
	u64 addr;
	u32 size;
	u32 npages;
};

/* Pins the memory of an MR. If RLIMIT_MEMLOCK prevents that, the kernel log says so. */
struct ib_umem *pvrdma_memory_pin_region(struct ib_device *ibdev, struct ib_udata *udata, u64 addr,
					 u64 length, int access);
/*
 * Pins the one or two rings of a user queue into @memory, and builds their page directory. If
 * RLIMIT_MEMLOCK prevents that, the kernel log says so. The caller frees @memory, even on failure.
 */
int pvrdma_memory_pin_rings(struct ib_device *ibdev, struct ib_udata *udata,
			    struct pvrdma_memory *memory, const struct pvrdma_user_ring *rings,
			    u32 nrings);
/* Allocates and fills in the page directory for @memory's umems. */
int pvrdma_memory_build_pdir(struct pvrdma_dev *dev, struct pvrdma_memory *memory);
/* Tells the provider that a user queue is dead: see &struct pvrdma_queue_header. */
void pvrdma_memory_mark_lost(struct pvrdma_memory *memory);
void pvrdma_memory_free(struct pvrdma_dev *dev, struct pvrdma_memory *memory);

#endif
