/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The pages that a user context can map: its doorbells, its counters and the backstop's notes. */
#ifndef PVRDMA_RDMA_MMAP_H
#define PVRDMA_RDMA_MMAP_H

#include "rdma/pvrdma.h"

int pvrdma_mmap(struct ib_ucontext *ibcontext, struct vm_area_struct *vma);

/**
 * pvrdma_doorbells_revoke_all() - take every user context's doorbell page away from its process
 * @adapter: an adapter whose device has been reset, or is being removed
 *
 * This also closes each context's notes, so that the backstop does not ring for it either.
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_doorbells_revoke_all(struct pvrdma_adapter *adapter);

/**
 * pvrdma_doorbells_restore() - map a revoked doorbell page again, at its old address
 * @context: the user context, in which the calling process has just created a CQ or SRQ
 *
 * Creating a QP need not call this, since a QP that is created after a reset needs a new CQ.
 *
 * Context: Process context, without the device's lock. May take the mmap lock.
 * Return: 0 if the page is back, was never revoked, or is not mapped by this process. Otherwise a
 *	negative errno, which is -EIO if the device has been reset again or is being removed.
 */
int pvrdma_doorbells_restore(struct pvrdma_context *context);

#endif
