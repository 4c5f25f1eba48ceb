// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The verbs with which test_fallbacks.py draws odd answers from the device. */

#include "lib/check.h"
#include "lib/loopback.h"

#define TO_RTR                                                                          \
	(IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | \
	 IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define TO_RTS                                                                                 \
	(IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | \
	 IBV_QP_MAX_QP_RD_ATOMIC)

/* The model enforces its read depths, and takes any valid path MTU. */
static void beyond_limits(void)
{
	struct endpoint endpoint = endpoint_open(IBV_QPT_RC, 1, 1, 4096);
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_256,
		.dest_qp_num = endpoint.qp->qp_num,
		.ah_attr = route_to_self(endpoint.context),
	};
	struct ibv_device_attr device;
	struct ibv_port_attr port;

	CHECK_EQ(ibv_query_device(endpoint.context, &device), 0);
	CHECK_EQ(ibv_query_port(endpoint.context, ENDPOINT_PORT, &port), 0);

	attr.max_dest_rd_atomic = device.max_qp_rd_atom + 1;
	CHECK_EQ(ibv_modify_qp(endpoint.qp, &attr, TO_RTR), EINVAL);

	attr.max_dest_rd_atomic = 1;
	attr.path_mtu = port.max_mtu + 1;
	CHECK_EQ(ibv_modify_qp(endpoint.qp, &attr, TO_RTR), 0);

	attr.qp_state = IBV_QPS_RTS;
	attr.max_rd_atomic = device.max_qp_init_rd_atom + 1;
	CHECK_EQ(ibv_modify_qp(endpoint.qp, &attr, TO_RTS), EINVAL);
}

static void query_state(void)
{
	CHECK_EQ(qp_state(loopback_open(IBV_QPT_RC, 4096).qp), IBV_QPS_RTS);
}

/* The model knows a QP by a wrong handle only when it is destroyed, so this one is not used. */
static void create_qp(void)
{
	struct ibv_context *context = open_device();
	struct ibv_cq *cq = MUST(ibv_create_cq(context, 1, NULL, NULL, 0));
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_UD, .cap = { 1, 1, 1, 1, 0 }
	};

	CHECK_EQ(ibv_destroy_qp(MUST(ibv_create_qp(MUST(ibv_alloc_pd(context)), &attr))), 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "beyond_limits", beyond_limits },
		{ "query_state", query_state },
		{ "create_qp", create_qp },
		{},
	};

	run_case(argc, argv, cases);
	return 0;
}
