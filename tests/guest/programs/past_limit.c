// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Asks for more than a limit allows, and checks the errno. test_limits.py reads the kernel log. */

#include <sys/resource.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/loopback.h"

#define KIB 1024
#define NOBODY 65534
#define DEEP 65536
#define SERVED 4096 /* by our provider, though deeper than the device's queues */
#define WIDE 32
#define LONG_CQ (1 << 19)
#define FLOOD 1000

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq; /* pins two pages */
static uint8_t memory[64 * KIB] __attribute__((aligned(4 * KIB)));

static struct ibv_qp *create_qp(struct ibv_qp_cap cap)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .cap = cap, .qp_type = IBV_QPT_RC
	};

	return ibv_create_qp(pd, &attr);
}

static struct ibv_srq *create_srq(uint32_t max_wr, uint32_t max_sge)
{
	return ibv_create_srq(pd, &(struct ibv_srq_init_attr){ .attr = { max_wr, max_sge, 0 } });
}

static void queues(void)
{
	const struct ibv_qp_cap caps[] = {
		{ DEEP, 1, 1, 1, 0 },
		{ 1, DEEP, 1, 1, 0 },
		{ 1, 1, WIDE, 1, 0 },
		{ 1, 1, 1, WIDE, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(caps); i++)
		CHECK_REFUSED(create_qp(caps[i]), EINVAL);
	CHECK_REFUSED(create_srq(DEEP, 1), EINVAL);
	CHECK_REFUSED(create_srq(1, WIDE), EINVAL);
	CHECK_REFUSED(ibv_create_cq(context, LONG_CQ, NULL, NULL, 0), EINVAL);
}

static void resize(void)
{
	CHECK_EQ(ibv_resize_cq(cq, LONG_CQ), EINVAL);
}

static void deep_and_wide(void)
{
	CHECK_REFUSED(create_qp((struct ibv_qp_cap){ SERVED, SERVED, 1, WIDE, 0 }), EINVAL);
	CHECK_REFUSED(create_srq(SERVED, WIDE), EINVAL);
}

static void srq_limit(void)
{
	struct ibv_srq_attr attr = { .srq_limit = SERVED / 2 };

	CHECK_EQ(ibv_modify_srq(MUST(create_srq(SERVED, 1)), &attr, IBV_SRQ_LIMIT), EINVAL);
}

static void inline_is_ignored(void)
{
	MUST(create_qp((struct ibv_qp_cap){ 1, 1, 1, 1, 4 * KIB }));
}

static void inline_is_refused(void)
{
	for (uint32_t size = 4 * KIB; size > KIB; size /= 2)
		CHECK_REFUSED(create_qp((struct ibv_qp_cap){ 1, 1, 1, 1, size }), EINVAL);
}

static void flood(void)
{
	for (int i = 0; i < FLOOD; i++)
		CHECK_REFUSED(create_srq(1, WIDE), EINVAL);
	CHECK_REFUSED(create_srq(DEEP, 1), EINVAL);
}

static void contexts(void)
{
	CHECK_REFUSED(ibv_open_device(context->device), ENOMEM);
}

static void limit_locked_memory(rlim_t kib)
{
	CHECK(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ kib * KIB, kib * KIB }));
}

/* The QP's send ring fits, and its receive ring does not. */
static void memlock(void)
{
	limit_locked_memory(32);
	CHECK(!setuid(NOBODY));
	CHECK_REFUSED(ibv_reg_mr(pd, memory + 1, 32 * KIB, 0), ENOMEM);
	CHECK_REFUSED(create_qp((struct ibv_qp_cap){ 1, 1024, 1, 1, 0 }), ENOMEM);
	limit_locked_memory(0);
	CHECK_REFUSED(ibv_reg_mr(pd, memory, 1, 0), EPERM);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "queues", queues },
		{ "resize", resize },
		{ "deep_and_wide", deep_and_wide },
		{ "srq_limit", srq_limit },
		{ "inline_is_ignored", inline_is_ignored },
		{ "inline_is_refused", inline_is_refused },
		{ "flood", flood },
		{ "contexts", contexts },
		{ "memlock", memlock },
		{},
	};

	context = open_device();
	pd = MUST(ibv_alloc_pd(context));
	cq = MUST(ibv_create_cq(context, 1, NULL, NULL, 0));
	run_case(argc, argv, cases);
	return 0;
}
