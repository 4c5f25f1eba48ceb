// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "check.h"
#include "loopback.h"

#define LOOPBACK_DEPTH 128

void run_case(int argc, char **argv, const struct test_case *cases)
{
	CHECK_EQ(argc, 2);
	while (cases->name && strcmp(cases->name, argv[1]))
		cases++;
	CHECK(cases->name);
	cases->run();
}

void print_libraries(struct ibv_context *context)
{
	Dl_info library, provider;
	char path[PATH_MAX];

	CHECK(dladdr(ibv_open_device, &library) && dladdr(context->ops.post_send, &provider));
	printf("library: %s\n", MUST(realpath(library.dli_fname, path)));
	printf("provider: %s\n", provider.dli_fname);
	fflush(stdout);
}

struct ibv_ah_attr route_to_self(struct ibv_context *context)
{
	union ibv_gid gid;

	CHECK(!ibv_query_gid(context, ENDPOINT_PORT, ipv4_gid_index(context), &gid));
	return route_to(context, &gid);
}

void qp_loop_back(struct ibv_qp *qp)
{
	struct ibv_ah_attr route = route_to_self(qp->context);

	qp_to_init(qp);
	qp_to_rts(qp, &route, qp->qp_num);
}

void qp_connect_pair(struct ibv_qp *first, struct ibv_qp *second)
{
	struct ibv_ah_attr route = route_to_self(first->context);

	qp_to_init(first);
	qp_to_init(second);
	qp_to_rts(first, &route, second->qp_num);
	qp_to_rts(second, &route, first->qp_num);
}

struct endpoint loopback_open(enum ibv_qp_type type, size_t buffer_size)
{
	struct endpoint endpoint = endpoint_open(type, LOOPBACK_DEPTH, 1, buffer_size);

	endpoint_connect(&endpoint, endpoint_address(&endpoint));
	return endpoint;
}

enum ibv_wc_status perform(struct ibv_qp *qp, struct ibv_send_wr wr, struct ibv_sge sge)
{
	struct ibv_send_wr *bad_wr;
	struct ibv_wc wc;

	wr.sg_list = &sge;
	wr.num_sge = 1;
	wr.send_flags |= IBV_SEND_SIGNALED;
	CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
	wc = next_completion(qp->send_cq);
	CHECK_EQ(wc.wr_id, wr.wr_id);
	return wc.status;
}

void post_burst(struct ibv_qp *qp)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE }, *bad_wr;

	for (int i = 0; i < LOOPBACK_DEPTH / 3; i++)
		CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
}

int try_receive(struct ibv_qp *qp, uint64_t wr_id, struct ibv_sge sge)
{
	struct ibv_recv_wr wr = { .wr_id = wr_id, .sg_list = &sge, .num_sge = 1 }, *bad_wr;

	return qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad_wr) : ibv_post_recv(qp, &wr, &bad_wr);
}
