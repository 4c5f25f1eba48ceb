// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "check.h"
#include "gsi.h"
#include "loopback.h"

#define GSI_QPN 1
#define GSI_QKEY 0x80010000

struct gsi_sender gsi_sender_open(void)
{
	struct gsi_sender sender = { .endpoint = loopback_open(IBV_QPT_UD, GSI_MAX_DATAGRAM) };
	struct ibv_ah_attr route = route_to_self(sender.endpoint.context);

	sender.ah = MUST(ibv_create_ah(sender.endpoint.pd, &route));
	return sender;
}

void gsi_sender_set_qkey(const struct gsi_sender *sender)
{
	struct ibv_qp_attr attr = { .qkey = GSI_QKEY };

	CHECK_EQ(ibv_modify_qp(sender->endpoint.qp, &attr, IBV_QP_QKEY), 0);
}

void gsi_send(const struct gsi_sender *sender, uint32_t length)
{
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_SEND,
		.wr.ud = { sender->ah, GSI_QPN, GSI_QKEY },
	};
	struct ibv_sge sge = endpoint_sge(&sender->endpoint, 0, length);

	CHECK_EQ(perform(sender->endpoint.qp, wr, sge), IBV_WC_SUCCESS);
}
