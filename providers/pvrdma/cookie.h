/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Cookies: what the device gets in place of a wr_id, and returns in the CQE.
 *
 * An application's wr_id need not be unique, but a cookie names exactly one WR. So it shows which
 * of a QP's queues a failed completion belongs to, how many unsignalled sends a completion retires,
 * and whether a CQE is for an outstanding WR at all.
 *
 * A send's cookie is its 32-bit sequence number, perhaps with PVRDMA_COOKIE_MARKER. A receive's has
 * its sequence number in the low half, the index of its record above that, and PVRDMA_COOKIE_RECV.
 */
#ifndef PVRDMA_COOKIE_H
#define PVRDMA_COOKIE_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>

#include <pvrdma/queue.h>

#define PVRDMA_COOKIE_RECV (1ULL << 63)
/* Set for a send that the provider has signalled and the application has not: see backlog.h. */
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

static inline bool pvrdma_cookie_is_recv(uint64_t cookie)
{
	return cookie & PVRDMA_COOKIE_RECV;
}

/* Whether a send's CQE is hidden from the application. A failure is shown even if unsignalled. */
static inline bool pvrdma_cqe_is_marker(const struct pvrdma_cqe *cqe)
{
	return (le64toh(cqe->wr_id) & PVRDMA_COOKIE_MARKER) &&
	       le32toh(cqe->status) == PVRDMA_WC_SUCCESS;
}

#endif
