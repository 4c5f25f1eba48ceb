// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_umem.h>

const size_t probe = offsetof(struct ib_umem, sgt_append);
