/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One of each object that a reset destroys, in a PD of the caller's. */
#ifndef QUEUES_H
#define QUEUES_H

#include "endpoint.h"

#define QUEUES_DEPTH 8
#define QUEUES_MESSAGE_SIZE 64

struct queues {
	struct ibv_cq *cq;
	struct ibv_srq *srq;
	struct ibv_qp *qp; /* in RTS, receiving from the SRQ; an RC QP is connected to itself */
	struct ibv_mr *mr;
};

struct queues queues_create(struct ibv_pd *pd, enum ibv_qp_type type);
void queues_destroy(const struct queues *queues);

/* Has the QP send itself a message, and checks what arrives. Only a UD QP needs @ah. */
void queues_check_traffic(const struct queues *queues, struct ibv_ah *ah);

#endif
