/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps the device's GID table equal to the core's, across refusals and resets. */
#ifndef PVRDMA_RDMA_GID_H
#define PVRDMA_RDMA_GID_H

#include "rdma/pvrdma.h"

int pvrdma_add_gid(const struct ib_gid_attr *attr, void **context);
int pvrdma_del_gid(const struct ib_gid_attr *attr, void **context);
void pvrdma_gids_detach(struct pvrdma_adapter *adapter);
void pvrdma_gids_restore(struct pvrdma_adapter *adapter);

#endif
