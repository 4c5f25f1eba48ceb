// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Arms more CQs than the notification ring has slots, and gives each a completion. It creates
 * the file "armed", waits for "go" to post, creates "posted", and expects to be woken for each.
 */

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/endpoint.h"

#define NCQS 1100

static struct ibv_qp *failed_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_UD, .cap = { 1, 1, 1, 1, 0 }
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };
	struct ibv_qp *qp = MUST(ibv_create_qp(pd, &init));

	qp_to_init(qp);
	CHECK_EQ(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
	return qp;
}

int main(void)
{
	struct ibv_context *context = open_device();
	struct ibv_comp_channel *channel = MUST(ibv_create_comp_channel(context));
	struct ibv_pd *pd = MUST(ibv_alloc_pd(context));
	struct ibv_recv_wr *bad_wr, wr = {};
	static struct ibv_qp *qps[NCQS];
	static bool woken[NCQS];

	for (int i = 0; i < NCQS; i++) {
		qps[i] = failed_qp(pd, MUST(ibv_create_cq(context, 1, &woken[i], channel, 0)));
		CHECK_EQ(ibv_req_notify_cq(qps[i]->recv_cq, 0), 0);
	}
	CHECK(creat("armed", 0600) >= 0);
	while (access("go", F_OK))
		usleep(10000);

	for (int i = 0; i < NCQS; i++)
		CHECK_EQ(ibv_post_recv(qps[i], &wr, &bad_wr), 0);
	/* Its event has spent the arm, so it is due although the CQ then has no QP. */
	CHECK_EQ(ibv_destroy_qp(qps[0]), 0);
	CHECK(creat("posted", 0600) >= 0);

	for (int nwoken = 0; nwoken < NCQS;) {
		struct ibv_cq *cq;
		bool *flag;

		CHECK_EQ(ibv_get_cq_event(channel, &cq, (void **)&flag), 0);
		nwoken += !*flag;
		*flag = true;
	}
	printf("%d woken\n", NCQS);
	return 0;
}
