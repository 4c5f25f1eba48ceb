/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Scatter and gather lists, in the device's format. */
#ifndef PVRDMA_SGE_H
#define PVRDMA_SGE_H

#include <endian.h>

#include <infiniband/verbs.h>
#include <pvrdma/queue.h>

#include "compat/helpers.h"

static inline uint32_t pvrdma_sge_encode(struct pvrdma_sge *restrict to,
					 const struct ibv_sge *restrict from)
{
	to->addr = htole64(from->addr);
	to->length = htole32(from->length);
	to->lkey = htole32(from->lkey);
	return from->length;
}

/* Returns the bytes that the list covers. */
static inline uint64_t pvrdma_sges_encode(struct pvrdma_sge *to, const struct ibv_sge *from,
					  size_t nsges)
{
	uint64_t length = 0;

	/* Most lists have one SGE, and setting up the loop would cost more than encoding it. */
	if (likely(nsges == 1))
		return pvrdma_sge_encode(to, from);
	for (size_t i = 0; i < nsges; i++)
		length += pvrdma_sge_encode(&to[i], &from[i]);
	return length;
}

#endif
