/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* User contexts, and the three pages that each can map. */
#ifndef PVRDMA_RDMA_CONTEXT_H
#define PVRDMA_RDMA_CONTEXT_H

#include "rdma/pvrdma.h"

extern const struct uapi_definition pvrdma_uapi_defs[];
int pvrdma_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata);
void pvrdma_dealloc_ucontext(struct ib_ucontext *ibcontext);
void pvrdma_disassociate_ucontext(struct ib_ucontext *ibcontext);
int pvrdma_mmap(struct ib_ucontext *ibcontext, struct vm_area_struct *vma);
void pvrdma_contexts_revoke_doorbells(struct pvrdma_adapter *adapter);

#endif
