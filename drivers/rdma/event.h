/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Passes the device's asynchronous events to the owners of the objects that they name. */
#ifndef PVRDMA_RDMA_EVENT_H
#define PVRDMA_RDMA_EVENT_H

#include "rdma/pvrdma.h"

extern const struct pvrdma_dev_ops pvrdma_event_ops;

#endif
