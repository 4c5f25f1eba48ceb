/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Fills in a work completion from its CQE. The wr_id, and a send's opcode, come from the WR. */
#ifndef PVRDMA_WC_H
#define PVRDMA_WC_H

#include "provider.h"

void pvrdma_cqe_decode_send(const struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
			    struct ibv_wc *restrict wc);
void pvrdma_cqe_decode_recv(const struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
			    struct ibv_wc *restrict wc);
void pvrdma_cqe_decode_error(const struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
			     struct ibv_wc *wc);

#endif
