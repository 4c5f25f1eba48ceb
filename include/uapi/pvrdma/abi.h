/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * Driver data of uverbs requests and replies: the stock layout, then our additions.
 *
 * Only append, in aligned fields where zero means the stock behaviour. A provider
 * zeroes each reply buffer first and uses an extension only once it is announced.
 */
#ifndef PVRDMA_UAPI_ABI_H
#define PVRDMA_UAPI_ABI_H

#include <linux/types.h>

#include "queue.h"

#define PVRDMA_UVERBS_ABI_VERSION 3

/* Bits of pvrdma_alloc_ucontext_resp.features. */
enum pvrdma_feature {
	/* A region is registered under its IOVA, not under its process address. */
	PVRDMA_FEATURE_MR_IOVA = 1 << 0,
	/* A page of counters can be mapped at PVRDMA_MMAP_COUNTERS. */
	PVRDMA_FEATURE_COUNTERS = 1 << 1,
	/* All stripes of the counter page are summed, not only the first. */
	PVRDMA_FEATURE_COUNTER_STRIPES = 1 << 2,
	/* The driver rings the doorbells noted at PVRDMA_MMAP_BACKSTOP: see backstop.h. */
	PVRDMA_FEATURE_BACKSTOP = 1 << 3,
	/*
	 * Contexts and PDs outlive a reset of the device. The driver marks the queues that are
	 * lost in it, and gives the PD's present handle in pvrdma_create_qp_resp.
	 */
	PVRDMA_FEATURE_RECOVERY = 1 << 4,
	/* Further counter pages can be mapped, from PVRDMA_MMAP_MORE_COUNTERS on. */
	PVRDMA_FEATURE_MORE_COUNTERS = 1 << 5,
	/* The driver keeps pvrdma_queue_header.arm, and has the methods of pvrdma_cq_method. */
	PVRDMA_FEATURE_CQ_METHODS = 1 << 6,
};

/*
 * The driver's methods of UVERBS_OBJECT_CQ. Bit 12 is UVERBS_ID_DRIVER_NS.
 *
 * JOIN makes CQ, which has no QP yet, a part of the grown CQ BASE. The part's completion events and
 * asynchronous events are then reported as BASE's, and BASE cannot be destroyed before it. A
 * completion event of either is reported only if it finds BASE's arm set.
 *
 * WAKE gives CQ a completion event about a millisecond later, if its arm is still set then.
 */
enum pvrdma_cq_method {
	PVRDMA_METHOD_JOIN_CQ = 1 << 12,
	PVRDMA_METHOD_WAKE_CQ = PVRDMA_METHOD_JOIN_CQ + 1,
};

/* Each is a CQ's uverbs handle. */
enum pvrdma_cq_method_attr {
	PVRDMA_ATTR_CQ = 1 << 12,
	PVRDMA_ATTR_BASE_CQ = PVRDMA_ATTR_CQ + 1,
};

/* Page numbers within the command file. The stock driver gives its doorbells for any. */
enum pvrdma_mmap_page {
	PVRDMA_MMAP_DOORBELLS = 0,
	PVRDMA_MMAP_COUNTERS = 1,
	PVRDMA_MMAP_BACKSTOP = 2,
	PVRDMA_MMAP_MORE_COUNTERS = 256,
};

#define PVRDMA_MAX_MORE_COUNTER_PAGES 256

/*
 * The device counts nothing. The provider adds to counter pages, and the kernel sums them
 * for "rdma statistic". A page is divided into stripes, so that threads need not share a
 * cache line. Each stripe is an array of __u64, indexed by enum pvrdma_counter.
 */
#define PVRDMA_COUNTER_STRIPES 16
#define PVRDMA_COUNTER_STRIPE_LENGTH 32

/*
 * The counters in a stripe: each one's ID, its index and its name in "rdma statistic". Indices are
 * ABI, so only append. A new counter needs no feature bit, since an older driver ignores it.
 *
 * The TX counters count the send WRs posted, of any opcode. The READ counters count the RDMA reads
 * among those, and must be added to first. The RX counters count successful receive completions.
 * BAD_CQES counts the CQEs that matched no posted WR, and were dropped.
 */
/* clang-format off */
#define PVRDMA_COUNTERS(X) \
	X(TX_MESSAGES, 0, "tx_messages") \
	X(TX_BYTES, 1, "tx_bytes") \
	X(RX_MESSAGES, 2, "rx_messages") \
	X(RX_BYTES, 3, "rx_bytes") \
	X(DOORBELLS, 4, "doorbells") \
	X(FLUSH_ERRORS, 5, "flush_errors") \
	X(RETRY_ERRORS, 6, "retry_errors") \
	X(RNR_ERRORS, 7, "rnr_errors") \
	X(REMOTE_ERRORS, 8, "remote_errors") \
	X(LOCAL_ERRORS, 9, "local_errors") \
	X(BAD_CQES, 10, "bad_cqes") \
	X(READ_MESSAGES, 11, "read_messages") \
	X(READ_BYTES, 12, "read_bytes")

#define PVRDMA_COUNTER_ID(id, index, name) PVRDMA_COUNTER_##id = (index),

enum pvrdma_counter {
	PVRDMA_COUNTERS(PVRDMA_COUNTER_ID)
	PVRDMA_NUM_COUNTERS
};

/* clang-format on */

_Static_assert(PVRDMA_NUM_COUNTERS <= PVRDMA_COUNTER_STRIPE_LENGTH, "counter stripe");

/* The counter for a failed completion. */
static inline enum pvrdma_counter pvrdma_error_counter(__u32 wc_status)
{
	switch (wc_status) {
	case PVRDMA_WC_WR_FLUSH_ERR:
		return PVRDMA_COUNTER_FLUSH_ERRORS;
	case PVRDMA_WC_RETRY_EXC_ERR:
		return PVRDMA_COUNTER_RETRY_ERRORS;
	case PVRDMA_WC_RNR_RETRY_EXC_ERR:
		return PVRDMA_COUNTER_RNR_ERRORS;
	case PVRDMA_WC_REM_INV_REQ_ERR:
	case PVRDMA_WC_REM_ACCESS_ERR:
	case PVRDMA_WC_REM_OP_ERR:
		return PVRDMA_COUNTER_REMOTE_ERRORS;
	default:
		return PVRDMA_COUNTER_LOCAL_ERRORS;
	}
}

/*
 * The start of a queue's header page; for a QP, that is the first page of its send buffer.
 *
 * Once a reset has made the device forget the queue, the driver sets @fate to PVRDMA_QUEUE_LOST,
 * for good. It marks a CQ after all of its QPs. If the CQ has ever had a QP, it then gets one
 * completion event, and another for each REQ_NOTIFY_CQ. That uverbs command does nothing to a CQ
 * that is not lost.
 *
 * A provider may set @arm of a CQ, atomically, before it rings the doorbell that arms it. The
 * driver clears it before it reports the completion event. If @arm is still set although a CQE
 * may have spent it on the device, the provider first adds one to @earlier_arms. For each such
 * step, the driver reports one event that leaves @arm set.
 */
struct pvrdma_queue_header {
	struct pvrdma_ring_state rings;
	__u32 fate;
	__u32 arm;
	__u32 earlier_arms;
};

/* Bits of pvrdma_queue_header.arm. An arm for any completion sets both. */
enum pvrdma_arm {
	PVRDMA_ARM_SOLICITED = 1 << 0,
	PVRDMA_ARM_UNSOLICITED = 1 << 1,
};

/* Not a small number, in case a device should keep something of its own there. */
#define PVRDMA_QUEUE_LOST 0x54534f4cU

struct pvrdma_alloc_ucontext_resp {
	__u32 qp_tab_size;
	__u32 reserved;
	/* The stock reply ends here. */
	__aligned_u64 features;
};

struct pvrdma_alloc_pd_resp {
	__u32 pdn;
	__u32 reserved;
};

struct pvrdma_create_cq {
	__aligned_u64 buf_addr;
	__u32 buf_size;
	__u32 reserved; /* never to be used: the stock provider leaves it uninitialised */
};

struct pvrdma_create_cq_resp {
	__u32 cqn;
	__u32 reserved;
};

struct pvrdma_create_srq {
	__aligned_u64 buf_addr;
	__u32 buf_size;
	__u32 reserved;
};

struct pvrdma_create_srq_resp {
	__u32 srqn;
	__u32 reserved;
};

/*
 * The most inline data that a provider emulates. It passes a larger request on with no rings, as it
 * does one that is too deep, to have the driver refuse it and log the limit.
 */
#define PVRDMA_MAX_INLINE_DATA 1024

struct pvrdma_create_qp {
	__aligned_u64 rbuf_addr;
	__aligned_u64 sbuf_addr;
	__u32 rbuf_size;
	__u32 sbuf_size;
	__aligned_u64 qp_addr; /* ignored */
};

struct pvrdma_create_qp_resp {
	__u32 qpn;
	__u32 qp_handle;
	/* The stock reply ends here. */
	__u32 pd_handle; /* for the QP's address vectors; a reset may have changed it */
	__u32 reserved;
};

#endif
