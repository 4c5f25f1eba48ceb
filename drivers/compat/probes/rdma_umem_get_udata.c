// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_umem.h>

void probe(struct ib_udata *udata)
{
	ib_umem_get(udata, 0, 0, 0);
}
