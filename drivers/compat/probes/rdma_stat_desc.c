// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_verbs.h>

const size_t probe = sizeof(struct rdma_stat_desc);
