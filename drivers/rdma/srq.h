/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Shared receive queues. */
#ifndef PVRDMA_RDMA_SRQ_H
#define PVRDMA_RDMA_SRQ_H

#include "rdma/pvrdma.h"

int pvrdma_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int pvrdma_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata);
int pvrdma_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int pvrdma_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);

#endif
