/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Protection domains. */
#ifndef PVRDMA_RDMA_PD_H
#define PVRDMA_RDMA_PD_H

#include "rdma/pvrdma.h"

int pvrdma_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int pvrdma_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);

#endif
