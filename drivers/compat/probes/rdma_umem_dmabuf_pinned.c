// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_umem.h>

void *const probe = ib_umem_dmabuf_get_pinned;
