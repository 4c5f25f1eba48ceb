// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Creates the file "ready", and waits for "go", by when the device has corrupted its index in
 * each ring. A provider may trust an index that it read before, but for one lap at most.
 */

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/loopback.h"

#define DEPTH 4

static int try_write(struct ibv_qp *qp)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE }, *bad_wr;

	return ibv_post_send(qp, &wr, &bad_wr);
}

int main(void)
{
	struct endpoint self = endpoint_open(IBV_QPT_RC, DEPTH, 1, 1);
	struct ibv_wc wc;
	int nposted;

	endpoint_connect(&self, endpoint_address(&self));
	CHECK(creat("ready", 0600) >= 0);
	while (access("go", F_OK))
		usleep(10000);

	CHECK_EQ(ibv_poll_cq(self.cq, 1, &wc), -EIO);
	for (nposted = 0; !try_write(self.qp); nposted++)
		CHECK(nposted < DEPTH);
	for (nposted = 0; !try_receive(self.qp, 0, endpoint_sge(&self, 0, 1)); nposted++)
		CHECK(nposted < DEPTH);
	endpoint_close(&self);
	puts("all refused");
	return 0;
}
