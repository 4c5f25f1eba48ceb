/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Datagrams to QP 1 of this guest's own port. */
#ifndef GSI_H
#define GSI_H

#include "endpoint.h"

#define GSI_MAX_DATAGRAM 4096 /* the port's MTU; a MAD has 256 bytes */

struct gsi_sender {
	struct endpoint endpoint;
	struct ibv_ah *ah;
};

struct gsi_sender gsi_sender_open(void);
/*
 * Needs root. The stock provider lets any user send with QP 1's Q_Key. Ours obeys the rule for
 * controlled Q_Keys and sends the QP's own instead, so it reaches QP 1 only after this call.
 */
void gsi_sender_set_qkey(const struct gsi_sender *sender);
/* Sends @length zeros, and waits until they have left. */
void gsi_send(const struct gsi_sender *sender, uint32_t length);

#endif
