// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Has each of N QPs send itself one word, and exits with all of them still there. */

#include "lib/check.h"
#include "lib/loopback.h"
#include "lib/timing.h"

int main(int argc, char **argv)
{
	struct endpoint self = loopback_open(IBV_QPT_RC, 4096);

	CHECK_EQ(argc, 2);
	for (int nqps = atoi(argv[1]); nqps > 0; nqps--) {
		struct ibv_cq *cq = MUST(ibv_create_cq(self.context, 1, NULL, NULL, 0));
		struct ibv_qp *qp = timing_qp(&self, cq);

		timing_connect(&self, qp, qp);
		CHECK_EQ(try_receive(qp, 0, endpoint_sge(&self, 1024, 1024)), 0);
		timing_post(&self, qp, IBV_WR_SEND, 0, false);
		CHECK_EQ(next_completion(cq).status, IBV_WC_SUCCESS);
	}
	return 0;
}
