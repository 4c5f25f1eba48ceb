/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the programs that the benchmark times have in common. */
#ifndef TIMING_H
#define TIMING_H

#include "endpoint.h"

#define TIMING_DEPTH 128
#define TIMING_RECV_DEPTH 2
#define TIMING_BURST 8
#define TIMING_INLINE 8

double now_us(void);

/* An RC QP in INIT, in @endpoint's PD, with one CQ for both queues. */
struct ibv_qp *timing_qp(const struct endpoint *endpoint, struct ibv_cq *cq);
/*
 * Likewise, but with room for TIMING_INLINE bytes of inline data and with ibv_wr_*(), as far as the
 * provider has them. Sets @qpx to NULL if it lacks the latter.
 */
struct ibv_qp *timing_modern_qp(const struct endpoint *endpoint, struct ibv_cq *send_cq,
				struct ibv_cq *recv_cq, struct ibv_qp_ex **qpx);
void timing_connect(const struct endpoint *endpoint, struct ibv_qp *qp, const struct ibv_qp *to);

/* Sends the buffer's word @word. A write lands TIMING_BURST words further on. */
void timing_post(const struct endpoint *endpoint, struct ibv_qp *qp, enum ibv_wr_opcode opcode,
		 int word, bool signalled);
/* Waits for that write of @word, with no call to the provider. */
void timing_spin(const struct endpoint *endpoint, int word);

#endif
