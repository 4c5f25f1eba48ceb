/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Converts between the RDMA core's attributes and completions and the device's. */
#ifndef PVRDMA_RDMA_TRANSLATE_H
#define PVRDMA_RDMA_TRANSLATE_H

#include "rdma/pvrdma.h"

enum ib_mtu pvrdma_decode_mtu(__le32 mtu);

/**
 * pvrdma_encode_access() - convert access flags for the device
 * @access: IB_ACCESS_* flags
 *
 * Return: the flags for local write and for remote write, read and atomics. Others are dropped.
 */
u32 pvrdma_encode_access(int access);

void pvrdma_encode_qp_attr(struct pvrdma_qp_attr *to, const struct ib_qp_attr *from, int mask);
void pvrdma_decode_qp_attr(struct ib_qp_attr *to, const struct pvrdma_qp_attr *from,
			   enum ib_qp_state known_state);

/**
 * pvrdma_decode_cqe() - fill in a work completion from a CQE
 * @wc: the completion. The caller has already set its wr_id, QP and opcode from the driver's record
 *	of the WR, and has zeroed the fields that only a successful completion has.
 * @cqe: the device's CQE
 *
 * A failed completion gets only its status and vendor error.
 *
 * Context: Any context.
 */
void pvrdma_decode_cqe(struct ib_wc *wc, const struct pvrdma_cqe *cqe);

#endif
