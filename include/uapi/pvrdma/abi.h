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

#define PVRDMA_UVERBS_ABI_VERSION 3

/* Bits of pvrdma_alloc_ucontext_resp.features. */
enum pvrdma_feature {
	/* A region is registered under its IOVA, not under its process address. */
	PVRDMA_FEATURE_MR_IOVA = 1 << 0,
};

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
};

#endif
