// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Takes every PD, CQ, QP and region that it can get, and keeps them until it is killed.
 * Once it has them all, it prints one line with the errno that ended each kind.
 */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/endpoint.h"

#define TAKE_ALL(call)                                 \
	do {                                           \
		while (call)                           \
			continue;                      \
		printf("%s ", strerrorname_np(errno)); \
	} while (0)

int main(void)
{
	struct endpoint first = endpoint_open(IBV_QPT_RC, 1, 1, 4096);
	struct ibv_qp_init_attr qp = {
		.send_cq = first.cq,
		.recv_cq = first.cq,
		.qp_type = IBV_QPT_RC,
		.cap = { 1, 1, 1, 1, 0 },
	};

	TAKE_ALL(ibv_alloc_pd(first.context));
	TAKE_ALL(ibv_create_cq(first.context, 1, NULL, NULL, 0));
	TAKE_ALL(ibv_create_qp(first.pd, &qp));
	TAKE_ALL(ibv_reg_mr(first.pd, first.buffer, 1, 0));
	putchar('\n');
	CHECK(!fflush(stdout));
	return pause();
}
