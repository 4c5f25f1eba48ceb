/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Whole uverbs requests and replies: the core's part, then the driver's. */
#ifndef PVRDMA_COMMANDS_H
#define PVRDMA_COMMANDS_H

#include <infiniband/kern-abi.h>
#include <kernel-abi/abi.h>
#include <pvrdma/abi.h>

DECLARE_DRV_CMD(pvrdma_context_cmd, IB_USER_VERBS_CMD_GET_CONTEXT, empty,
		pvrdma_alloc_ucontext_resp);
DECLARE_DRV_CMD(pvrdma_pd_cmd, IB_USER_VERBS_CMD_ALLOC_PD, empty, pvrdma_alloc_pd_resp);
DECLARE_DRV_CMD(pvrdma_cq_cmd, IB_USER_VERBS_CMD_CREATE_CQ, pvrdma_create_cq,
		pvrdma_create_cq_resp);
DECLARE_DRV_CMD(pvrdma_qp_cmd, IB_USER_VERBS_CMD_CREATE_QP, pvrdma_create_qp,
		pvrdma_create_qp_resp);
DECLARE_DRV_CMD(pvrdma_srq_cmd, IB_USER_VERBS_CMD_CREATE_SRQ, pvrdma_create_srq,
		pvrdma_create_srq_resp);

#endif
