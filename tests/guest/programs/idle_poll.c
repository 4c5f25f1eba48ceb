// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Polls the CQ of a connected QP that has nothing in flight. */

#include "lib/check.h"
#include "lib/endpoint.h"

int main(int argc, char **argv)
{
	struct endpoint endpoint = endpoint_open(IBV_QPT_RC, 16, 1, 4096);
	struct ibv_wc wc;

	CHECK_EQ(argc, 2);
	endpoint_connect(&endpoint, endpoint_address(&endpoint));
	for (int polls = atoi(argv[1]); polls > 0; polls--)
		CHECK_EQ(ibv_poll_cq(endpoint.cq, 1, &wc), 0);
	endpoint_close(&endpoint);
	return 0;
}
