/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The device's attributes, as kernel ULPs and applications see them. */
#ifndef PVRDMA_RDMA_QUERY_H
#define PVRDMA_RDMA_QUERY_H

#include "rdma/pvrdma.h"

int pvrdma_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata);

#endif
