/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The port's standard counters, which the RDMA core reads with performance management MADs. */
#ifndef PVRDMA_RDMA_PMA_H
#define PVRDMA_RDMA_PMA_H

#include "rdma/pvrdma.h"

int pvrdma_process_mad(struct ib_device *ibdev, int flags, u32 port_num, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *request, struct ib_mad *reply,
		       size_t *reply_size, u16 *reply_pkey_index);

#endif
