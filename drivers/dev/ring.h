/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Includes <pvrdma/ring.h>, after defining the barriers that it needs in the kernel. */
#ifndef PVRDMA_DEV_RING_H
#define PVRDMA_DEV_RING_H

#include <linux/compiler.h>
#include <asm/barrier.h>
#include <asm/byteorder.h>

/*
 * The other end of a ring is the host, which runs concurrently even with a uniprocessor guest. So
 * these two functions use the virt_*() barriers, which do not depend on CONFIG_SMP.
 */
static inline u32 pvrdma_index_load(const __le32 *index)
{
	/* Pairs with the device, which writes or reads an entry and then stores its index. */
	return le32_to_cpu(virt_load_acquire(index));
}

static inline void pvrdma_index_store(__le32 *index, u32 value)
{
	/* Pairs with the device, which loads our index and then reads or reuses the slot. */
	virt_store_release(index, cpu_to_le32(value));
}

#include <pvrdma/ring.h>

#endif
