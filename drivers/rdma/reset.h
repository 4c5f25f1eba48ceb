/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Halts the device and brings it back. */
#ifndef PVRDMA_RDMA_RESET_H
#define PVRDMA_RDMA_RESET_H

#include "rdma/pvrdma.h"

void pvrdma_reset_init(struct pvrdma_adapter *adapter);
void pvrdma_reset_halted(struct pvrdma_dev *dev);
void pvrdma_reset_after_fatal_event(struct pvrdma_adapter *adapter);
void pvrdma_reset_and_stop(struct pvrdma_adapter *adapter);
void pvrdma_restart_now(struct pvrdma_adapter *adapter);

#endif
