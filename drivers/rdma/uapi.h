/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What we add to the core's user interface, or replace in it. */
#ifndef PVRDMA_RDMA_UAPI_H
#define PVRDMA_RDMA_UAPI_H

#include "rdma/pvrdma.h"

extern const struct uapi_definition pvrdma_uapi_defs[];

#endif
