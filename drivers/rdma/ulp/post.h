/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Posting for kernel ULPs. */
#ifndef PVRDMA_RDMA_ULP_POST_H
#define PVRDMA_RDMA_ULP_POST_H

#include "rdma/pvrdma.h"

/**
 * pvrdma_post_send() - the post_send operation of a kernel QP
 * @ibqp: the QP, which must have reached RTS or the error state
 * @wr: the first of a list of WRs
 * @bad_wr: on failure, receives the first WR that was not posted. All earlier WRs were posted.
 *
 * If the device has lost the QP, the WRs are accepted and then flushed in software.
 *
 * Context: Any context. Takes the send queue's lock.
 * Return: 0; -EINVAL for a WR that the QP cannot carry out, or cannot in its present state; -ENOMEM
 *	if the queue is full; or -EIO if its ring is corrupt.
 */
int pvrdma_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr);

/**
 * pvrdma_post_recv() - the post_recv operation of a kernel QP
 * @ibqp: the QP
 * @wr: the first of a list of WRs
 * @bad_wr: on failure, receives the first WR that was not posted. All earlier WRs were posted.
 *
 * If the device has lost the QP, the WRs are accepted and then flushed in software. The GSI QP
 * instead keeps its receives until it is restored.
 *
 * Context: Any context. Takes the lock of the receive queue or pool.
 * Return: 0; -EINVAL if the QP is in RESET or has an SRQ, or a WR has too many SGEs; -ENOMEM if the
 *	queue is full; or -EIO if its ring is corrupt.
 */
int pvrdma_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);

/**
 * pvrdma_post_srq_recv() - the post_srq_recv operation of a kernel SRQ
 * @ibsrq: the SRQ
 * @wr: the first of a list of WRs
 * @bad_wr: on failure, receives the first WR that was not posted. All earlier WRs were posted.
 *
 * If the device has lost the SRQ, the receives are kept until it is restored.
 *
 * Context: Any context. Takes the pool's lock.
 * Return: 0; -EINVAL if a WR has too many SGEs; -ENOMEM if the SRQ is full; or -EIO if its ring is
 *	corrupt.
 */
int pvrdma_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr);

#endif
