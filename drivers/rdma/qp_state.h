/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A QP's attributes: modify and query. */
#ifndef PVRDMA_RDMA_QP_STATE_H
#define PVRDMA_RDMA_QP_STATE_H

#include "rdma/pvrdma.h"

int pvrdma_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata);
int pvrdma_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init);
/*
 * Moves a QP that is being destroyed or evicted to RESET on the device, and leaves @qp->state as it
 * is. Needs the device's lock.
 */
int pvrdma_qp_stop(struct pvrdma_qp *qp);
/*
 * Takes a restored GSI QP from RESET to the state that it had before, or at most to RTS. Does
 * nothing to a new QP, whose state is RESET. Needs the device's lock.
 */
int pvrdma_qp_restore_state(struct pvrdma_qp *qp);
struct ib_qp_cap pvrdma_qp_cap(const struct pvrdma_qp *qp);

#endif
