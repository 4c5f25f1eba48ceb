/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Scatter and gather lists, in the device's format. */
#ifndef PVRDMA_SGE_H
#define PVRDMA_SGE_H

#include <endian.h>

#include <infiniband/verbs.h>
#include <pvrdma/queue.h>

static inline void pvrdma_sges_encode(struct pvrdma_sge *to, const struct ibv_sge *from,
				      size_t nsges)
{
	for (size_t i = 0; i < nsges; i++) {
		to[i].addr = htole64(from[i].addr);
		to[i].length = htole32(from[i].length);
		to[i].lkey = htole32(from[i].lkey);
	}
}

#endif
