/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shared ring, with the kernel's barriers. */
#ifndef PVRDMA_DEV_RING_H
#define PVRDMA_DEV_RING_H

#include <linux/compiler.h>
#include <asm/barrier.h>
#include <asm/byteorder.h>

/* The other side is the hypervisor, so these must order even in a uniprocessor kernel. */
static inline u32 pvrdma_index_load(const __le32 *index)
{
	/* Pairs with the device's store of the index after the entry. */
	return le32_to_cpu(virt_load_acquire(index));
}

static inline void pvrdma_index_store(__le32 *index, u32 value)
{
	/* Pairs with the device's load of the index before the entry. */
	virt_store_release(index, cpu_to_le32(value));
}

#include <pvrdma/ring.h>

#endif
