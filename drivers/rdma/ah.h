/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Kernel address handles. They exist only in the guest: each datagram carries its whole route. */
#ifndef PVRDMA_RDMA_AH_H
#define PVRDMA_RDMA_AH_H

#include "rdma/pvrdma.h"

int pvrdma_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int pvrdma_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int pvrdma_destroy_ah(struct ib_ah *ibah, u32 flags);

#endif
