/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The driver-specific data of uverbs requests and replies. Each structure starts with the layout
 * that the in-tree pair uses, and our extensions follow it. docs/abi/pvrdma-uverbs.md has more.
 *
 * To extend a structure, append an aligned field in which zero means the in-tree pair's behaviour.
 * A provider zeroes each reply buffer before the call, and uses an extension only if the driver has
 * announced it in pvrdma_alloc_ucontext_resp.features.
 */
#ifndef PVRDMA_UAPI_ABI_H
#define PVRDMA_UAPI_ABI_H

#include <linux/types.h>

#include "queue.h"

#define PVRDMA_UVERBS_ABI_VERSION 3

/* Bits of pvrdma_alloc_ucontext_resp.features. */
enum pvrdma_feature {
	/* An MR is registered at the IOVA that was asked for, not at its address in the process. */
	PVRDMA_FEATURE_MR_IOVA = 1 << 0,
	/* A page of counters can be mapped at PVRDMA_MMAP_COUNTERS. */
	PVRDMA_FEATURE_COUNTERS = 1 << 1,
	/* The driver sums all the stripes of a counter page, not only the first. */
	PVRDMA_FEATURE_COUNTER_STRIPES = 1 << 2,
	/* The driver rings the doorbells noted at PVRDMA_MMAP_BACKSTOP: see backstop.h. */
	PVRDMA_FEATURE_BACKSTOP = 1 << 3,
	/*
	 * User contexts and PDs outlive a reset of the device. The driver marks each queue that a
	 * reset has lost, in pvrdma_queue_header.fate. A reset can change a PD's handle, so the
	 * driver gives the current one in pvrdma_create_qp_resp.
	 */
	PVRDMA_FEATURE_RECOVERY = 1 << 4,
	/* Further counter pages can be mapped, from PVRDMA_MMAP_MORE_COUNTERS on. */
	PVRDMA_FEATURE_MORE_COUNTERS = 1 << 5,
	/* The driver honours pvrdma_queue_header.arm, and has the methods of pvrdma_cq_method. */
	PVRDMA_FEATURE_CQ_METHODS = 1 << 6,
};

/**
 * enum pvrdma_cq_method - the driver's ioctl methods of UVERBS_OBJECT_CQ
 * @PVRDMA_METHOD_JOIN_CQ: makes the CQ in %PVRDMA_ATTR_CQ, which must have no QP yet, a part of the
 *	grown CQ in %PVRDMA_ATTR_BASE_CQ. From then on, the driver reports the part's completion
 *	events and asynchronous events as those of the base, and the base cannot be destroyed before
 *	the part. A completion event of either CQ is reported only if &pvrdma_queue_header.arm of
 *	the base is set.
 * @PVRDMA_METHOD_WAKE_CQ: gives the CQ in %PVRDMA_ATTR_CQ a completion event about a millisecond
 *	later, if its &pvrdma_queue_header.arm is still set then
 *
 * Bit 12 of each value is UVERBS_ID_DRIVER_NS.
 */
enum pvrdma_cq_method {
	PVRDMA_METHOD_JOIN_CQ = 1 << 12,
	PVRDMA_METHOD_WAKE_CQ = PVRDMA_METHOD_JOIN_CQ + 1,
};

/* The attributes of the CQ methods. The value of each is the uverbs handle of a CQ. */
enum pvrdma_cq_method_attr {
	PVRDMA_ATTR_CQ = 1 << 12,
	PVRDMA_ATTR_BASE_CQ = PVRDMA_ATTR_CQ + 1,
};

/*
 * The offsets, in pages, at which a provider maps the uverbs command file. The in-tree driver
 * ignores the offset and always maps the doorbell page, so a provider must check the feature bit
 * before it maps any other page.
 */
enum pvrdma_mmap_page {
	PVRDMA_MMAP_DOORBELLS = 0,
	PVRDMA_MMAP_COUNTERS = 1,
	PVRDMA_MMAP_BACKSTOP = 2,
	PVRDMA_MMAP_MORE_COUNTERS = 256,
};

#define PVRDMA_MAX_MORE_COUNTER_PAGES 256

/*
 * The device has no traffic counters. The provider counts in pages that it shares with the driver,
 * and the driver sums those pages for "rdma statistic". A page is divided into stripes, so that
 * threads need not share a cache line. Each stripe is an array of __u64, indexed by enum
 * pvrdma_counter.
 */
#define PVRDMA_COUNTER_STRIPES 16
#define PVRDMA_COUNTER_STRIPE_LENGTH 32

enum pvrdma_counter {
#define PVRDMA_COUNTER(id, ...) id,
#include "counter_list.h"
#undef PVRDMA_COUNTER
	PVRDMA_NUM_COUNTERS
};

_Static_assert(PVRDMA_NUM_COUNTERS <= PVRDMA_COUNTER_STRIPE_LENGTH, "counter stripe");

/* Returns the counter for a completion that has failed with @wc_status. */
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

/**
 * struct pvrdma_queue_header - the start of a user queue's header page
 * @rings: the ring indices, which are all that the device uses
 * @fate: zero at first. The driver sets it to %PVRDMA_QUEUE_LOST once a reset or the device's
 *	removal has taken the queue off the device, and never clears it.
 * @arm: for a CQ, the bits of &enum pvrdma_arm. A provider may set them, atomically, before it
 *	rings the doorbell that arms the CQ. The driver clears them before it reports the completion
 *	event.
 * @earlier_arms: for a CQ, a count of the arms whose completion events may still have been on their
 *	way when the provider armed the CQ again
 *
 * A QP's header page is the first page of its send buffer.
 *
 * After a reset, the driver sets @fate of a CQ only after that of all the CQ's QPs. If the CQ has
 * ever had a QP, it then gets one completion event, and another for each REQ_NOTIFY_CQ. That uverbs
 * command does nothing to a CQ that is not lost.
 *
 * A provider that is about to arm a CQ may find @arm still set, although a CQE has arrived since
 * the last arm. The event for the last arm may then be on its way, and must not clear the new arm.
 * So the provider first adds one to @earlier_arms. For each such increment, the driver reports one
 * event without clearing @arm.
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

/* An unlikely value, in case a device stores something of its own in pvrdma_queue_header.fate. */
#define PVRDMA_QUEUE_LOST 0x54534f4cU

/**
 * struct pvrdma_alloc_ucontext_resp - the reply when a user context is created
 * @qp_tab_size: the size for a table that is indexed by QP handle
 * @reserved: zero
 * @features: bits of &enum pvrdma_feature, for the extensions that the driver has
 */
struct pvrdma_alloc_ucontext_resp {
	__u32 qp_tab_size;
	__u32 reserved;
	/* The in-tree driver's reply ends here. */
	__aligned_u64 features;
};

/**
 * struct pvrdma_alloc_pd_resp - the reply when a PD is allocated
 * @pdn: the device's handle for the PD, which goes into address vectors
 * @reserved: zero
 */
struct pvrdma_alloc_pd_resp {
	__u32 pdn;
	__u32 reserved;
};

/**
 * struct pvrdma_create_cq - the request to create a CQ
 * @buf_addr: the page-aligned address of the CQ's buffer, which holds the header page and the CQEs
 * @buf_size: the size of that buffer in bytes
 * @reserved: can never be given a meaning, since the stock provider leaves it uninitialised
 */
struct pvrdma_create_cq {
	__aligned_u64 buf_addr;
	__u32 buf_size;
	__u32 reserved;
};

/**
 * struct pvrdma_create_cq_resp - the reply when a CQ is created
 * @cqn: the device's handle for the CQ, which goes into its doorbells
 * @reserved: zero
 */
struct pvrdma_create_cq_resp {
	__u32 cqn;
	__u32 reserved;
};

/**
 * struct pvrdma_create_srq - the request to create an SRQ
 * @buf_addr: the page-aligned address of the SRQ's buffer, which holds the header page and the WQEs
 * @buf_size: the size of that buffer in bytes. It must cover pvrdma_srq_npages() pages.
 * @reserved: ignored
 */
struct pvrdma_create_srq {
	__aligned_u64 buf_addr;
	__u32 buf_size;
	__u32 reserved;
};

/**
 * struct pvrdma_create_srq_resp - the reply when an SRQ is created
 * @srqn: the device's handle for the SRQ, which goes into its doorbells
 * @reserved: zero
 */
struct pvrdma_create_srq_resp {
	__u32 srqn;
	__u32 reserved;
};

/*
 * The most inline data that a provider emulates, in bytes. If an application asks for more, or for
 * too deep a queue, the provider still sends the request to the driver, but with no buffers. The
 * driver then refuses the request and logs the limit.
 */
#define PVRDMA_MAX_INLINE_DATA 1024

/**
 * struct pvrdma_create_qp - the request to create a QP
 * @rbuf_addr: the page-aligned address of the receive queue's WQEs; zero for a QP with an SRQ
 * @sbuf_addr: the page-aligned address of the send buffer, which holds the QP's header page and
 *	then the send queue's WQEs
 * @rbuf_size: the size in bytes of the buffer at @rbuf_addr; zero for a QP with an SRQ
 * @sbuf_size: the size in bytes of the buffer at @sbuf_addr
 * @qp_addr: ignored
 */
struct pvrdma_create_qp {
	__aligned_u64 rbuf_addr;
	__aligned_u64 sbuf_addr;
	__u32 rbuf_size;
	__u32 sbuf_size;
	__aligned_u64 qp_addr;
};

/**
 * struct pvrdma_create_qp_resp - the reply when a QP is created
 * @qpn: the QP number, by which peers address the QP
 * @qp_handle: the device's handle for the QP, which is used in doorbells and CQEs
 * @pd_handle: the current handle of the QP's PD, for use in the QP's address vectors. After a reset
 *	it may differ from &pvrdma_alloc_pd_resp.pdn. Valid with %PVRDMA_FEATURE_RECOVERY.
 * @reserved: zero
 */
struct pvrdma_create_qp_resp {
	__u32 qpn;
	__u32 qp_handle;
	/* The in-tree driver's reply ends here. */
	__u32 pd_handle;
	__u32 reserved;
};

#endif
