// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Completes one write, and then polls N times for a message that never comes. No time passes. */

#include "lib/loopback.h"
#include "lib/stopped_clock.h"

int main(int argc, char **argv)
{
	struct endpoint self = loopback_open(IBV_QPT_RC, 1);
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE };
	struct ibv_wc wc;

	CHECK_EQ(argc, 2);
	stop_clock();
	CHECK_EQ(try_receive(self.qp, 0, endpoint_sge(&self, 0, 1)), 0);
	CHECK_EQ(perform(self.qp, wr, endpoint_sge(&self, 0, 0)), IBV_WC_SUCCESS);
	for (int polls = atoi(argv[1]); polls > 0; polls--)
		CHECK_EQ(ibv_poll_cq(self.cq, 1, &wc), 0);
	endpoint_close(&self);
	return 0;
}
