/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Replaces a failed kernel CQ, SRQ or GSI QP, when pvrdma_request_repair() asks. */
#ifndef PVRDMA_RDMA_REPAIR_H
#define PVRDMA_RDMA_REPAIR_H

#include "rdma/pvrdma.h"

void pvrdma_repair_init(struct pvrdma_adapter *adapter);
void pvrdma_repair_cleanup(struct pvrdma_adapter *adapter);

#endif
