/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Completion queues: creation and destruction. */
#ifndef PVRDMA_RDMA_CQ_H
#define PVRDMA_RDMA_CQ_H

#include "rdma/pvrdma.h"

int pvrdma_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *attrs);
/* Makes @part a part of the grown CQ @base, for PVRDMA_METHOD_JOIN_CQ. */
int pvrdma_cq_join(struct pvrdma_cq *part, struct pvrdma_cq *base);
int pvrdma_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
int pvrdma_pre_destroy_cq(struct ib_cq *ibcq);
int pvrdma_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);

#endif
