/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps the device's GID table equal to the RDMA core's, despite refused commands and resets. */
#ifndef PVRDMA_RDMA_GID_H
#define PVRDMA_RDMA_GID_H

#include "rdma/pvrdma.h"

int pvrdma_add_gid(const struct ib_gid_attr *attr, void **context);
int pvrdma_del_gid(const struct ib_gid_attr *attr, void **context);

void pvrdma_gids_work_init(struct pvrdma_adapter *adapter);
int pvrdma_gids_alloc(struct pvrdma_adapter *adapter);
void pvrdma_gids_free(struct pvrdma_adapter *adapter);
/* Cancels or waits for a rescan, which must not overlap ib_unregister_device(). */
void pvrdma_gids_cancel(struct pvrdma_adapter *adapter);

/* Has the RDMA core scan the netdev's addresses again soon. Needs the device's lock. */
void pvrdma_gids_rescan(struct pvrdma_adapter *adapter);
/* Records that a reset has unbound every GID. Needs the device's lock. */
void pvrdma_gids_detach(struct pvrdma_adapter *adapter);
/* Binds the GIDs that the device lacks, with later retries if needed. Needs the device's lock. */
void pvrdma_gids_restore(struct pvrdma_adapter *adapter);

#endif
