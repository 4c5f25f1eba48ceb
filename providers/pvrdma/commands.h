/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Whole uverbs requests and replies: the RDMA core's part, followed by the driver's. */
#ifndef PVRDMA_COMMANDS_H
#define PVRDMA_COMMANDS_H

#include "compat/compat.h"

#include <pvrdma/abi.h>

/* The RDMA core's structures end in a flexible array, which stands for the driver's part. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wgnu-variable-sized-type-not-at-end"
#endif

#define PVRDMA_DECLARE_MESSAGE(name, core_type, driver_type)                      \
	struct name {                                                             \
		struct core_type core;                                            \
		struct driver_type driver;                                        \
	};                                                                        \
	_Static_assert(offsetof(struct name, driver) == sizeof(struct core_type), \
		       "the kernel expects no padding between the parts")

PVRDMA_DECLARE_MESSAGE(pvrdma_cq_cmd, ibv_create_cq, pvrdma_create_cq);
PVRDMA_DECLARE_MESSAGE(pvrdma_qp_cmd, ibv_create_qp, pvrdma_create_qp);
PVRDMA_DECLARE_MESSAGE(pvrdma_srq_cmd, ibv_create_srq, pvrdma_create_srq);

PVRDMA_DECLARE_MESSAGE(pvrdma_context_cmd_resp, ib_uverbs_get_context_resp,
		       pvrdma_alloc_ucontext_resp);
PVRDMA_DECLARE_MESSAGE(pvrdma_pd_cmd_resp, ib_uverbs_alloc_pd_resp, pvrdma_alloc_pd_resp);
PVRDMA_DECLARE_MESSAGE(pvrdma_cq_cmd_resp, ib_uverbs_create_cq_resp, pvrdma_create_cq_resp);
PVRDMA_DECLARE_MESSAGE(pvrdma_qp_cmd_resp, ib_uverbs_create_qp_resp, pvrdma_create_qp_resp);
PVRDMA_DECLARE_MESSAGE(pvrdma_srq_cmd_resp, ib_uverbs_create_srq_resp, pvrdma_create_srq_resp);

#endif
