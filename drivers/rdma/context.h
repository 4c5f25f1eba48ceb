/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* User contexts. */
#ifndef PVRDMA_RDMA_CONTEXT_H
#define PVRDMA_RDMA_CONTEXT_H

#include "rdma/pvrdma.h"

int pvrdma_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata);
void pvrdma_dealloc_ucontext(struct ib_ucontext *ibcontext);
void pvrdma_disassociate_ucontext(struct ib_ucontext *ibcontext);

#endif
