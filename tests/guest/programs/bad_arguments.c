// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Gives one group of verbs bad arguments and checks each errno. Then it shows that nothing
 * changed: the QP that saw them is in its old state, and carries a message as before.
 */

#include <string.h>
#include <sys/mman.h>

#include "lib/check.h"
#include "lib/endpoint.h"

#define DEPTH 4
#define MAX_SGE 2
#define BUFFER_SIZE 4096
#define BEYOND_ANY_DEPTH (1 << 20)
#define LARGEST_REGION (1 << 30)

static struct ibv_device_attr limits;

static void bad_queries(struct endpoint *endpoint)
{
	struct ibv_port_attr port;
	struct ibv_gid_entry gid;
	__be16 pkey;

	CHECK_FAILS(ibv_query_port(endpoint->context, 0, &port), EINVAL);
	CHECK_FAILS(ibv_query_port(endpoint->context, 2, &port), EINVAL);
	CHECK_EQ(ibv_query_port(endpoint->context, ENDPOINT_PORT, &port), 0);
	CHECK_EQ(ibv_query_gid_ex(endpoint->context, ENDPOINT_PORT, port.gid_tbl_len, &gid, 0),
		 EINVAL);
	CHECK_EQ(ibv_query_gid_ex(endpoint->context, ENDPOINT_PORT, port.gid_tbl_len - 1, &gid, 0),
		 ENODATA);
	CHECK_EQ(ibv_query_pkey(endpoint->context, ENDPOINT_PORT, port.pkey_tbl_len, &pkey), -1);
}

static void bad_regions(struct endpoint *endpoint)
{
	void *read_only = mmap(NULL, BUFFER_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint8_t *buffer = endpoint->buffer;
	struct ibv_pd *pd = endpoint->pd;

	CHECK_REFUSED(ibv_reg_mr(pd, buffer, 0, 0), EINVAL);
	CHECK_REFUSED(ibv_reg_mr(pd, buffer, LARGEST_REGION + 1, 0), EINVAL);
	CHECK_REFUSED(ibv_reg_mr(pd, buffer + 1, LARGEST_REGION, 0), EINVAL);
	CHECK_REFUSED(ibv_reg_mr(pd, NULL, BUFFER_SIZE, 0), EFAULT);
	CHECK_REFUSED(ibv_reg_mr(pd, read_only, BUFFER_SIZE, IBV_ACCESS_LOCAL_WRITE), EFAULT);
	CHECK_REFUSED(ibv_reg_mr(pd, buffer, 1, IBV_ACCESS_REMOTE_WRITE), EINVAL);
	CHECK_REFUSED(ibv_reg_mr(pd, buffer, 1, IBV_ACCESS_ON_DEMAND), EOPNOTSUPP);
	CHECK_REFUSED(ibv_reg_mr(pd, buffer, 1, IBV_ACCESS_ZERO_BASED), EOPNOTSUPP);
	CHECK_REFUSED(ibv_reg_mr_iova(pd, buffer, 1, 0x10001, 0), EINVAL);
	CHECK_REFUSED(ibv_reg_dmabuf_mr(pd, 0, BUFFER_SIZE, 0, -1, 0), EBADF);
	CHECK_EQ(ibv_rereg_mr(endpoint->mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, buffer, 0, 0),
		 IBV_REREG_MR_ERR_INPUT);
	CHECK_REFUSED(ibv_alloc_mw(pd, IBV_MW_TYPE_1), EOPNOTSUPP);
	CHECK_FAILS(ibv_dealloc_pd(pd), EBUSY);
}

static void bad_cqs(struct endpoint *endpoint)
{
	struct ibv_context *context = endpoint->context;
	struct ibv_cq_init_attr_ex timestamps = {
		.cqe = 1,
		.wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP,
	};
	struct ibv_modify_cq_attr moderation = { .attr_mask = IBV_CQ_ATTR_MODERATE };
	int size = endpoint->cq->cqe;

	CHECK_REFUSED(ibv_create_cq(context, 0, NULL, NULL, 0), EINVAL);
	CHECK_REFUSED(ibv_create_cq(context, -1, NULL, NULL, 0), EINVAL);
	CHECK_REFUSED(ibv_create_cq(context, limits.max_cqe + 1, NULL, NULL, 0), EINVAL);
	CHECK_REFUSED(ibv_create_cq(context, 1, NULL, NULL, context->num_comp_vectors), EINVAL);
	CHECK_REFUSED(ibv_create_cq_ex(context, &timestamps), EOPNOTSUPP);
	CHECK_FAILS(ibv_resize_cq(endpoint->cq, -1), EINVAL);
	CHECK_FAILS(ibv_resize_cq(endpoint->cq, limits.max_cqe + 1), EINVAL);
	CHECK_EQ(ibv_modify_cq(endpoint->cq, &moderation), EOPNOTSUPP);
	CHECK_FAILS(ibv_destroy_cq(endpoint->cq), EBUSY);
	CHECK_EQ(endpoint->cq->cqe, size);
}

static void refuse_qp(struct endpoint *endpoint, enum ibv_qp_type type, struct ibv_qp_cap cap,
		      int expected)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = endpoint->cq,
		.recv_cq = endpoint->cq,
		.cap = cap,
		.qp_type = type,
	};

	CHECK_REFUSED(ibv_create_qp(endpoint->pd, &attr), expected);
	CHECK(!memcmp(&attr.cap, &cap, sizeof(cap)));
}

static void bad_qps(struct endpoint *endpoint)
{
	const struct ibv_qp_cap too_large[] = {
		{ .max_send_wr = BEYOND_ANY_DEPTH },	{ .max_recv_wr = BEYOND_ANY_DEPTH },
		{ .max_send_wr = UINT32_MAX },		{ .max_send_sge = limits.max_sge + 1 },
		{ .max_recv_sge = limits.max_sge + 1 }, { .max_inline_data = 1025 },
	};
	struct ibv_qp_init_attr no_cq = { .qp_type = IBV_QPT_RC };
	struct ibv_qp_init_attr good = { .send_cq = endpoint->cq,
					 .recv_cq = endpoint->cq,
					 .qp_type = IBV_QPT_RC };
	union ibv_gid group = { .raw = { 0xff } };

	/* Each bad request differs from this one in a single respect. */
	CHECK_EQ(ibv_destroy_qp(MUST(ibv_create_qp(endpoint->pd, &good))), 0);
	for (size_t i = 0; i < ARRAY_SIZE(too_large); i++)
		refuse_qp(endpoint, IBV_QPT_RC, too_large[i], EINVAL);
	refuse_qp(endpoint, IBV_QPT_UC, (struct ibv_qp_cap){}, EOPNOTSUPP);
	refuse_qp(endpoint, IBV_QPT_RAW_PACKET, (struct ibv_qp_cap){}, EOPNOTSUPP);
	CHECK_REFUSED(ibv_create_qp(endpoint->pd, &no_cq), EINVAL);
	CHECK_EQ(ibv_attach_mcast(endpoint->qp, &group, 0), EOPNOTSUPP);
}

static void refuse_modify(struct ibv_qp *qp, struct ibv_qp_attr attr, int mask, int expected)
{
	struct ibv_qp_attr before = {}, after = {};
	struct ibv_qp_init_attr init;

	CHECK_EQ(ibv_query_qp(qp, &before, mask & (IBV_QP_RATE_LIMIT - 1), &init), 0);
	CHECK_FAILS(ibv_modify_qp(qp, &attr, mask), expected);
	CHECK_EQ(ibv_query_qp(qp, &after, mask & (IBV_QP_RATE_LIMIT - 1), &init), 0);
	CHECK(!memcmp(&before, &after, sizeof(before)));
}

static void refuse_bad_ways_to_rts(struct ibv_qp *qp)
{
	const int rts = IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC;
	struct ibv_qp_attr bad[4], largest = {
		.qp_state = IBV_QPS_RTS,
		.timeout = 31,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.max_rd_atomic = limits.max_qp_init_rd_atom,
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = largest;
	bad[0].timeout++;
	bad[1].retry_cnt++;
	bad[2].rnr_retry++;
	bad[3].max_rd_atomic++;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		refuse_modify(qp, bad[i], rts, EINVAL);
	CHECK_EQ(ibv_modify_qp(qp, &largest, rts), 0);
}

static void bad_modifies(struct endpoint *endpoint)
{
	const int rtr = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	struct endpoint fresh = endpoint_open(IBV_QPT_RC, DEPTH, MAX_SGE, BUFFER_SIZE);
	struct ibv_qp_attr bad[6], good = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_1024,
		.ah_attr = route_to(fresh.context, &endpoint->remote.gid),
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = good;
	bad[0].qp_state = IBV_QPS_RTS;
	bad[1].path_mtu = IBV_MTU_4096 + 1;
	bad[2].min_rnr_timer = 32;
	bad[3].max_dest_rd_atomic = limits.max_qp_rd_atom + 1;
	bad[4].ah_attr.is_global = 0;
	bad[5].ah_attr.port_num = 2;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		refuse_modify(fresh.qp, bad[i], rtr, EINVAL);
	refuse_modify(fresh.qp, good, rtr & ~IBV_QP_PATH_MTU, EINVAL);
	refuse_modify(fresh.qp, (struct ibv_qp_attr){ .port_num = 2 }, IBV_QP_PORT, EINVAL);
	refuse_modify(fresh.qp, (struct ibv_qp_attr){ .pkey_index = 999 }, IBV_QP_PKEY_INDEX,
		      EINVAL);
	CHECK_EQ(ibv_modify_qp(fresh.qp, &good, rtr), 0);
	CHECK_EQ(ibv_modify_qp(fresh.qp, &bad[0], 0), 0);
	refuse_bad_ways_to_rts(fresh.qp);
	endpoint_close(&fresh);

	refuse_modify(endpoint->qp, (struct ibv_qp_attr){ .qp_state = IBV_QPS_INIT }, IBV_QP_STATE,
		      EINVAL);
	refuse_modify(endpoint->qp, (struct ibv_qp_attr){ .qp_state = 99 }, IBV_QP_STATE, EINVAL);
	refuse_modify(endpoint->qp, (struct ibv_qp_attr){}, IBV_QP_CAP, EINVAL);
	refuse_modify(endpoint->qp, (struct ibv_qp_attr){}, IBV_QP_RATE_LIMIT, EOPNOTSUPP);
}

static void refuse_send(struct ibv_qp *qp, struct ibv_send_wr wr)
{
	struct ibv_send_wr *bad_wr = NULL;

	CHECK_FAILS(ibv_post_send(qp, &wr, &bad_wr), EINVAL);
	CHECK(bad_wr == &wr);
}

static void refuse_recv(struct ibv_qp *qp, struct ibv_recv_wr wr, int expected)
{
	struct ibv_recv_wr *bad_wr = NULL;

	CHECK_FAILS(ibv_post_recv(qp, &wr, &bad_wr), expected);
	CHECK(bad_wr == &wr);
}

static void bad_opcodes(struct endpoint *endpoint)
{
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_LOCAL_INV, IBV_WR_SEND_WITH_INV,
						      IBV_WR_BIND_MW, IBV_WR_TSO, 1000 };

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++)
		refuse_send(endpoint->qp, (struct ibv_send_wr){ .opcode = opcodes[i] });
}

static void bad_datagram_posts(const union ibv_gid *gid)
{
	struct endpoint datagram = endpoint_open(IBV_QPT_UD, DEPTH, MAX_SGE, BUFFER_SIZE);
	struct ibv_ah_attr route = route_to(datagram.context, gid);
	struct ibv_ah *ah = MUST(ibv_create_ah(datagram.pd, &route));
	struct ibv_send_wr good = { .opcode = IBV_WR_SEND,
				    .wr.ud = { ah, datagram.qp->qp_num, ENDPOINT_QKEY } };
	struct ibv_send_wr no_address = good, write = good;
	struct ibv_recv_wr *bad_wr, empty = {};

	refuse_send(datagram.qp, good); /* in INIT */
	qp_to_rts(datagram.qp, NULL, 0);
	no_address.wr.ud.ah = NULL;
	refuse_send(datagram.qp, no_address);
	write.opcode = IBV_WR_RDMA_WRITE;
	refuse_send(datagram.qp, write);

	for (int i = 0; i < DEPTH; i++)
		CHECK_EQ(ibv_post_recv(datagram.qp, &empty, &bad_wr), 0);
	refuse_recv(datagram.qp, empty, ENOMEM);
	CHECK_EQ(ibv_destroy_ah(ah), 0);
	endpoint_close(&datagram);
}

static void bad_posts(struct endpoint *endpoint)
{
	struct ibv_sge sges[MAX_SGE + 1] = { endpoint_sge(endpoint, 0, BUFFER_SIZE) };
	const struct ibv_send_wr sends[] = {
		{ .opcode = IBV_WR_SEND,
		  .sg_list = sges,
		  .num_sge = 1,
		  .send_flags = IBV_SEND_INLINE },
		{ .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_IP_CSUM },
		{ .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD, .sg_list = sges, .num_sge = 1 },
		{ .opcode = IBV_WR_SEND, .sg_list = sges, .num_sge = MAX_SGE + 1 },
		{ .opcode = IBV_WR_SEND, .sg_list = sges, .num_sge = -1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sends); i++)
		refuse_send(endpoint->qp, sends[i]);
	refuse_recv(endpoint->qp, (struct ibv_recv_wr){ .sg_list = sges, .num_sge = MAX_SGE + 1 },
		    EINVAL);
	refuse_recv(endpoint->qp, (struct ibv_recv_wr){ .sg_list = sges, .num_sge = -1 }, EINVAL);
	bad_datagram_posts(&endpoint->remote.gid);
}

static void bad_srqs(struct endpoint *endpoint)
{
	struct ibv_srq_init_attr too_deep = { .attr = { BEYOND_ANY_DEPTH, 1, 0 } };
	struct ibv_srq_init_attr too_wide = { .attr = { 1, limits.max_srq_sge + 1, 0 } };
	struct ibv_srq_init_attr init = { .attr = { DEPTH, 1, 0 } }, empty = {};
	struct ibv_srq *srq = MUST(ibv_create_srq(endpoint->pd, &init));
	struct ibv_qp_init_attr attr = {
		.send_cq = endpoint->cq, .recv_cq = endpoint->cq, .srq = srq, .qp_type = IBV_QPT_RC
	};
	struct ibv_qp *qp = MUST(ibv_create_qp(endpoint->pd, &attr));
	struct ibv_srq_attr change = { .max_wr = 2 * DEPTH, .srq_limit = 2 * DEPTH };
	struct ibv_recv_wr *bad_wr = NULL, wr = { .num_sge = 2 };

	CHECK_EQ(ibv_destroy_srq(MUST(ibv_create_srq(endpoint->pd, &empty))), 0);
	CHECK_REFUSED(ibv_create_srq(endpoint->pd, &too_deep), EINVAL);
	CHECK_REFUSED(ibv_create_srq(endpoint->pd, &too_wide), EINVAL);
	CHECK_FAILS(ibv_modify_srq(srq, &change, IBV_SRQ_MAX_WR), EINVAL);
	CHECK_FAILS(ibv_modify_srq(srq, &change, IBV_SRQ_LIMIT), EINVAL);
	CHECK_FAILS(ibv_post_srq_recv(srq, &wr, &bad_wr), EINVAL);
	CHECK(bad_wr == &wr);
	qp_to_init(qp);
	refuse_recv(qp, (struct ibv_recv_wr){}, EINVAL);
	CHECK_FAILS(ibv_destroy_srq(srq), EBUSY);

	CHECK_EQ(ibv_query_srq(srq, &change), 0);
	CHECK_EQ(change.max_wr, DEPTH);
	CHECK_EQ(change.srq_limit, 0);
	CHECK_EQ(ibv_destroy_qp(qp), 0);
	CHECK_EQ(ibv_destroy_srq(srq), 0);
}

static void bad_addresses(struct endpoint *endpoint)
{
	struct ibv_ah_attr bad[4], good = route_to(endpoint->context, &endpoint->remote.gid);

	CHECK_EQ(ibv_destroy_ah(MUST(ibv_create_ah(endpoint->pd, &good))), 0);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = good;
	bad[0].is_global = 0;
	bad[1].port_num = 2;
	bad[2].grh.sgid_index = 255;
	bad[3].grh.dgid.raw[0] = 0xff;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK_REFUSED(ibv_create_ah(endpoint->pd, &bad[i]), EINVAL);
}

/* Had a refused request been queued, it would complete here, or take this receive's place. */
static void check_still_works(struct endpoint *endpoint)
{
	struct ibv_sge from = endpoint_sge(endpoint, 0, 8), to = endpoint_sge(endpoint, 8, 8);
	struct ibv_recv_wr *bad_recv, recv = { .wr_id = 1, .sg_list = &to, .num_sge = 1 };
	struct ibv_send_wr *bad_send, send = { .wr_id = 2,
					       .sg_list = &from,
					       .num_sge = 1,
					       .opcode = IBV_WR_SEND,
					       .send_flags = IBV_SEND_SIGNALED };
	struct ibv_wc first, second;

	CHECK_EQ(qp_state(endpoint->qp), IBV_QPS_RTS);
	memcpy(endpoint->buffer, "payload", 8);
	CHECK_EQ(ibv_post_recv(endpoint->qp, &recv, &bad_recv), 0);
	CHECK_EQ(ibv_post_send(endpoint->qp, &send, &bad_send), 0);
	first = next_completion(endpoint->cq);
	second = next_completion(endpoint->cq);
	CHECK_EQ(first.status | second.status, IBV_WC_SUCCESS);
	CHECK_EQ(first.wr_id * second.wr_id, recv.wr_id * send.wr_id);
	CHECK_EQ(ibv_poll_cq(endpoint->cq, 1, &first), 0);
	CHECK(!memcmp(endpoint->buffer + 8, "payload", 8));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(struct endpoint *endpoint);
	} groups[] = {
		{ "query", bad_queries }, { "mr", bad_regions },      { "cq", bad_cqs },
		{ "qp", bad_qps },	  { "modify", bad_modifies }, { "post", bad_posts },
		{ "srq", bad_srqs },	  { "ah", bad_addresses },    { "opcode", bad_opcodes },
	};
	struct endpoint endpoint = endpoint_open(IBV_QPT_RC, DEPTH, MAX_SGE, BUFFER_SIZE);
	size_t group = 0;

	CHECK_EQ(argc, 2);
	while (strcmp(groups[group].name, argv[1]))
		CHECK(++group < ARRAY_SIZE(groups));

	CHECK_EQ(ibv_query_device(endpoint.context, &limits), 0);
	endpoint_connect(&endpoint, endpoint_address(&endpoint));
	groups[group].run(&endpoint);
	check_still_works(&endpoint);
	endpoint_close(&endpoint);
	return 0;
}
