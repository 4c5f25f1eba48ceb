/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Counts the WRs that may yet complete on a CQ, which tells whether POLL is worth its exit. */
#ifndef PVRDMA_OUTSTANDING_H
#define PVRDMA_OUTSTANDING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* All WRs are counted in the low half, and the signalled ones also in the high half. */
struct pvrdma_outstanding {
	atomic_ullong counts;
};

static inline void pvrdma_outstanding_add(struct pvrdma_outstanding *outstanding, uint32_t nwrs,
					  uint32_t nsignalled)
{
	atomic_fetch_add(&outstanding->counts, (uint64_t)nsignalled << 32 | nwrs);
}

static inline void pvrdma_outstanding_sub(struct pvrdma_outstanding *outstanding, uint32_t nwrs,
					  uint32_t nsignalled)
{
	atomic_fetch_sub(&outstanding->counts, (uint64_t)nsignalled << 32 | nwrs);
}

/* An unsignalled send counts until a later completion retires it, since it can still fail. */
static inline bool pvrdma_outstanding_any(struct pvrdma_outstanding *outstanding)
{
	return atomic_load(&outstanding->counts);
}

/* Receives count as signalled. */
static inline bool pvrdma_outstanding_signalled(struct pvrdma_outstanding *outstanding)
{
	return atomic_load(&outstanding->counts) >> 32;
}

#endif
