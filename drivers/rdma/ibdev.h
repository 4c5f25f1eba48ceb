/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ib_device: its ops and its registration. */
#ifndef PVRDMA_RDMA_IBDEV_H
#define PVRDMA_RDMA_IBDEV_H

#include "rdma/pvrdma.h"

int pvrdma_ibdev_register(struct pvrdma_adapter *adapter);
void pvrdma_ibdev_unregister(struct pvrdma_adapter *adapter);

#endif
