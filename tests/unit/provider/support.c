// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>

#include "compat/compat.h"
#include "support.h"

extern const struct verbs_device_ops verbs_provider_pvrdma;

struct bench bench;
static _Thread_local unsigned int random_state;

struct ibv_context *open_fake_device(void)
{
	static struct verbs_device device = { .ops = &verbs_provider_pvrdma, .refcount = 1 };

	return ibv_open_device(&device.device);
}

int bench_setup(void **state)
{
	bench = (struct bench){ .context = open_fake_device() };
	assert_non_null(bench.context);
	bench.pd = ibv_alloc_pd(bench.context);
	bench.cq = ibv_create_cq(bench.context, 4096, NULL, NULL, 0);
	bench.buffer = calloc(1, BENCH_BUFFER_SIZE);
	bench.mr = ibv_reg_mr(bench.pd, bench.buffer, BENCH_BUFFER_SIZE, IBV_ACCESS_LOCAL_WRITE);
	assert_true(bench.pd && bench.cq && bench.mr);
	fake_take_doorbells();
	return 0;
}

int bench_teardown(void **state)
{
	assert_int_equal(bench.qp ? ibv_destroy_qp(bench.qp) : 0, 0);
	assert_int_equal(bench.srq ? ibv_destroy_srq(bench.srq) : 0, 0);
	assert_int_equal(ibv_dereg_mr(bench.mr), 0);
	assert_int_equal(ibv_destroy_cq(bench.cq), 0);
	assert_int_equal(ibv_dealloc_pd(bench.pd), 0);
	assert_int_equal(ibv_close_device(bench.context), 0);
	free(bench.buffer);
	assert_int_equal(fake_count_objects(), 0);
	fake = (struct fake_settings){};
	fake_clock_step_ns = 0;
	return 0;
}

void bench_restart(const char *batch)
{
	bench_teardown(NULL);
	setenv("PVRDMA_BATCH", batch, true);
	bench_setup(NULL);
	unsetenv("PVRDMA_BATCH");
}

struct ibv_qp_init_attr_ex qp_attr(enum ibv_qp_type type, uint32_t send_wr, uint32_t recv_wr)
{
	return (struct ibv_qp_init_attr_ex){
		.send_cq = bench.cq,
		.recv_cq = bench.cq,
		.srq = bench.srq,
		.cap = { send_wr, recv_wr, FAKE_MAX_SGE, 1, 256 },
		.qp_type = type,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = bench.pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND,
	};
}

int move_qp(struct ibv_qp *qp, enum ibv_qp_state state)
{
	return ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE);
}

struct ibv_qp *make_qp(struct ibv_qp_init_attr_ex attr)
{
	struct ibv_qp *qp = ibv_create_qp_ex(bench.context, &attr);

	assert_non_null(qp);
	assert_int_equal(move_qp(qp, IBV_QPS_RTS), 0);
	return qp;
}

struct ibv_qp *bench_qp(uint32_t send_wr, uint32_t recv_wr)
{
	bench.qp = make_qp(qp_attr(IBV_QPT_RC, send_wr, recv_wr));
	return bench.qp;
}

struct ibv_cq *make_channel_cq(int cqe)
{
	static struct ibv_comp_channel channel;
	struct ibv_cq *cq;

	channel.context = bench.context;
	cq = ibv_create_cq(bench.context, cqe, NULL, &channel, 0);
	assert_non_null(cq);
	return cq;
}

struct ibv_cq *bench_channel_cq(int cqe)
{
	assert_int_equal(ibv_destroy_cq(bench.cq), 0);
	bench.cq = make_channel_cq(cqe);
	return bench.cq;
}

struct ibv_srq *bench_srq(uint32_t max_wr)
{
	bench.srq = ibv_create_srq(bench.pd, &(struct ibv_srq_init_attr){ .attr.max_wr = max_wr });
	assert_non_null(bench.srq);
	return bench.srq;
}

struct ibv_ah *make_ah(struct ibv_pd *pd)
{
	struct ibv_ah_attr attr = {
		.grh.dgid.raw = { 0xfe, 0x80, [8] = 0x02, 0x50, 0x56, 0xff, 0xfe, 1, 2, 3 },
		.is_global = 1,
		.port_num = 1,
	};
	struct ibv_ah *ah = ibv_create_ah(pd, &attr);

	assert_non_null(ah);
	return ah;
}

struct ibv_sge bench_sge(size_t offset, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)bench.buffer + offset, length, bench.mr->lkey };
}

int post(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint64_t wr_id, unsigned int flags)
{
	struct ibv_send_wr wr = { .wr_id = wr_id, .opcode = opcode, .send_flags = flags }, *bad_wr;

	return ibv_post_send(qp, &wr, &bad_wr);
}

int post_receive(struct ibv_qp *qp, uint64_t wr_id, struct ibv_sge sge)
{
	struct ibv_recv_wr wr = { .wr_id = wr_id, .sg_list = &sge, .num_sge = 1 }, *bad_wr;

	return qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad_wr) : ibv_post_recv(qp, &wr, &bad_wr);
}

struct ibv_wc expect_completion(struct ibv_cq *cq, uint64_t wr_id)
{
	struct ibv_wc wc;

	assert_int_equal(ibv_poll_cq(cq, 1, &wc), 1);
	assert_int_equal(wc.wr_id, wr_id);
	return wc;
}

void expect_empty(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	assert_int_equal(ibv_poll_cq(cq, 1, &wc), 0);
}

void post_writes(struct ibv_qp *qp, unsigned int count)
{
	while (count--)
		assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, 0), 0);
}

void retire_all(struct ibv_qp *qp)
{
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 1, IBV_SEND_SIGNALED), 0);
	expect_completion(qp->send_cq, 1);
}

void seed_thread(unsigned int seed)
{
	random_state = seed;
}

void run_seeded(unsigned int nseeds, void (*property)(void))
{
	const char *chosen = getenv("SEED");
	unsigned int first = chosen ? strtoul(chosen, NULL, 0) : 0;

	for (unsigned int seed = first; seed < first + (chosen ? 1 : nseeds); seed++) {
		/* Print the seed first, since a sanitizer's report ends the process. */
		fprintf(stderr, "\rSEED=%u ", seed);
		seed_thread(seed);
		property();
	}
}

unsigned int random_below(unsigned int bound)
{
	return rand_r(&random_state) % bound;
}
