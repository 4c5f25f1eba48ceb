// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_verbs.h>

int query_port(struct ib_device *ibdev, u32 port_num, struct ib_port_attr *attr);

const struct ib_device_ops probe = { .query_port = query_port };
