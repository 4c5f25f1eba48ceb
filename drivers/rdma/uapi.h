/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The driver's own ioctl methods, which it adds to the RDMA core's user interface. */
#ifndef PVRDMA_RDMA_UAPI_H
#define PVRDMA_RDMA_UAPI_H

#include "rdma/pvrdma.h"

extern const struct uapi_definition pvrdma_uapi_defs[];

#endif
