/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Posting for kernel clients. */
#ifndef PVRDMA_RDMA_ULP_POST_H
#define PVRDMA_RDMA_ULP_POST_H

#include "rdma/pvrdma.h"

int pvrdma_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr);
int pvrdma_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);
int pvrdma_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr);

#endif
