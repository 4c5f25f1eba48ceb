/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Queue pairs: creation and destruction. */
#ifndef PVRDMA_RDMA_QP_H
#define PVRDMA_RDMA_QP_H

#include "rdma/pvrdma.h"

int pvrdma_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int pvrdma_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);

#endif
