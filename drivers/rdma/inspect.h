/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What administrators can read: sysfs files, and the handles in "rdma resource -dd". */
#ifndef PVRDMA_RDMA_INSPECT_H
#define PVRDMA_RDMA_INSPECT_H

#include "rdma/pvrdma.h"

extern const struct attribute_group pvrdma_attribute_group;
extern const struct ib_device_ops pvrdma_inspect_ops;

#endif
