/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the device gets in place of a wr_id, and hands back in the CQE.
 *
 * Unlike the application's value it names one WR. So it tells which queue a failed
 * completion is for, how many unsignalled sends it retires, and whether it is genuine.
 */
#ifndef PVRDMA_COOKIE_H
#define PVRDMA_COOKIE_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>

#include <pvrdma/queue.h>

#define PVRDMA_COOKIE_RECV (1ULL << 63)
/* Of a send that we have signalled, and the program has not: see backlog.h. */
#define PVRDMA_COOKIE_MARKER (1ULL << 62)

static inline uint64_t pvrdma_recv_cookie(uint32_t sequence, uint32_t record)
{
	return PVRDMA_COOKIE_RECV | (uint64_t)record << 32 | sequence;
}

static inline uint32_t pvrdma_recv_cookie_record(uint64_t cookie)
{
	return (cookie & ~PVRDMA_COOKIE_RECV) >> 32;
}

static inline uint32_t pvrdma_recv_cookie_sequence(uint64_t cookie)
{
	return cookie & UINT32_MAX;
}

/* The cookie of a send is its 32-bit sequence number, and perhaps PVRDMA_COOKIE_MARKER. */
static inline bool pvrdma_cookie_is_recv(uint64_t cookie)
{
	return cookie & PVRDMA_COOKIE_RECV;
}

/* Whether a send's CQE is to be kept from the program. An unsignalled WR's failure is not. */
static inline bool pvrdma_cqe_is_marker(const struct pvrdma_cqe *cqe)
{
	return (le64toh(cqe->wr_id) & PVRDMA_COOKIE_MARKER) &&
	       le32toh(cqe->status) == PVRDMA_WC_SUCCESS;
}

#endif
