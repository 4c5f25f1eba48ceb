/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Between the core's attributes and the device's. */
#ifndef PVRDMA_RDMA_TRANSLATE_H
#define PVRDMA_RDMA_TRANSLATE_H

#include "rdma/pvrdma.h"

enum ib_mtu pvrdma_decode_mtu(__le32 mtu);
u32 pvrdma_encode_access(int access);
void pvrdma_encode_qp_attr(struct pvrdma_qp_attr *to, const struct ib_qp_attr *from, int mask);
void pvrdma_decode_qp_attr(struct ib_qp_attr *to, const struct pvrdma_qp_attr *from,
			   enum ib_qp_state known_state);
void pvrdma_decode_cqe(struct ib_wc *wc, const struct pvrdma_cqe *cqe);

#endif
