// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Sends one message on a route with the given fields. It makes COUNT address handles first.
 *
 * Usage: routed_send rc|ud TRAFFIC_CLASS FLOW_LABEL HOP_LIMIT COUNT
 */

#include "lib/check.h"
#include "lib/loopback.h"

int main(int argc, char **argv)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE };
	struct ibv_ah_attr route;
	struct endpoint self;

	CHECK_EQ(argc, 6);
	self = endpoint_open(strcmp(argv[1], "ud") ? IBV_QPT_RC : IBV_QPT_UD, 1, 1, 1);
	route = route_to_self(self.context);
	route.grh.traffic_class = atoi(argv[2]);
	route.grh.flow_label = atoi(argv[3]);
	route.grh.hop_limit = atoi(argv[4]);
	for (int count = atoi(argv[5]); count; count--)
		CHECK_EQ(ibv_destroy_ah(MUST(ibv_create_ah(self.pd, &route))), 0);
	qp_to_rts(self.qp, &route, self.qp->qp_num);

	if (self.qp->qp_type == IBV_QPT_UD) {
		wr.opcode = IBV_WR_SEND;
		wr.wr.ud.ah = MUST(ibv_create_ah(self.pd, &route));
		wr.wr.ud.remote_qpn = self.qp->qp_num;
		wr.wr.ud.remote_qkey = ENDPOINT_QKEY;
	} else {
		wr.wr.rdma.remote_addr = (uintptr_t)self.buffer;
		wr.wr.rdma.rkey = self.mr->rkey;
	}
	CHECK_EQ(perform(self.qp, wr, endpoint_sge(&self, 0, 1)), IBV_WC_SUCCESS);
	return 0;
}
