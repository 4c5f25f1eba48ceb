/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The three pages that a user context can map. */
#ifndef PVRDMA_RDMA_MMAP_H
#define PVRDMA_RDMA_MMAP_H

#include "rdma/pvrdma.h"

int pvrdma_mmap(struct ib_ucontext *ibcontext, struct vm_area_struct *vma);

/* For when the device has lost every context, or is about to. Needs its lock. */
void pvrdma_doorbells_revoke_all(struct pvrdma_adapter *adapter);
/* Puts the page back where it was, for a process that has just created a queue. */
int pvrdma_doorbells_restore(struct pvrdma_context *context);

#endif
