// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_verbs.h>

const struct ib_device_ops probe = { .device_group = NULL };
