/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps the device's GID table equal to the core's, across refusals and resets. */
#ifndef PVRDMA_RDMA_GID_H
#define PVRDMA_RDMA_GID_H

#include "rdma/pvrdma.h"

int pvrdma_add_gid(const struct ib_gid_attr *attr, void **context);
int pvrdma_del_gid(const struct ib_gid_attr *attr, void **context);

void pvrdma_gids_work_init(struct pvrdma_adapter *adapter);
int pvrdma_gids_alloc(struct pvrdma_adapter *adapter);
void pvrdma_gids_free(struct pvrdma_adapter *adapter);
/* Waits for a rescan, which must not overlap the device's removal from the core. */
void pvrdma_gids_cancel(struct pvrdma_adapter *adapter);

/* These need the device's lock. */
void pvrdma_gids_rescan(struct pvrdma_adapter *adapter);
void pvrdma_gids_detach(struct pvrdma_adapter *adapter);
void pvrdma_gids_restore(struct pvrdma_adapter *adapter);

#endif
