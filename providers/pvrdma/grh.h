/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Tells what kind of packet a datagram came in. */
#ifndef PVRDMA_GRH_H
#define PVRDMA_GRH_H

#include "provider.h"

/*
 * RoCE has no service level, so other adapters report the packet type in the sl field of a work
 * completion. UCX relies on that.
 */
enum pvrdma_packet_type {
	PVRDMA_PACKET_ROCE_V1 = 0,
	PVRDMA_PACKET_IPV6 = 1,
	PVRDMA_PACKET_IPV4 = 2,
};

bool pvrdma_port_speaks_roce_v1(struct ibv_context *context);
enum pvrdma_packet_type pvrdma_packet_type(struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
					   const struct ibv_sge *sge);

#endif
