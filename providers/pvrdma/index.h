/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Includes the ring code that is shared with the driver, after defining the accessors it needs. */
#ifndef PVRDMA_INDEX_H
#define PVRDMA_INDEX_H

#include <endian.h>
#include <linux/types.h>

#include "compat/helpers.h"

/* The other end of a ring is a CPU of the host, so ordering between CPUs is enough. */
static inline __u32 pvrdma_index_load(const __le32 *index)
{
	return le32toh((__force __le32)__atomic_load_n((__force __u32 *)index, __ATOMIC_ACQUIRE));
}

static inline void pvrdma_index_store(__le32 *index, __u32 value)
{
	__atomic_store_n((__force __u32 *)index, (__force __u32)htole32(value), __ATOMIC_RELEASE);
}

#include <pvrdma/ring.h>

#endif
