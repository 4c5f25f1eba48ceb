// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the common path must do without: the clock, and memory that other threads' queues use. */

#include "provider.h"
#include "support.h"

#define ROUNDS 20
#define STREAM 100
#define MANY_QPS 40

static void ping_pong(struct ibv_qp *qp, unsigned int nsends)
{
	assert_int_equal(post_receive(qp, 0, bench_sge(0, 1)), 0);
	post_writes(qp, nsends - 1);
	assert_int_equal(post(qp, IBV_WR_SEND, 0, IBV_SEND_SIGNALED), 0);
	expect_completion(qp->recv_cq, 0);
	expect_completion(qp->send_cq, 0);
}

static void test_a_ping_pong_reads_no_clock(void **state)
{
	/* A new queue's first posts are timed. */
	ping_pong(bench_qp(8, 8), 1);
	for (unsigned int nsends = 1; nsends <= PVRDMA_BATCH_LEAD_POSTS; nsends++) {
		ping_pong(bench.qp, nsends);
		fake_take_doorbells();
		fake_clock_reads = 0;
		for (int round = 0; round < ROUNDS; round++)
			ping_pong(bench.qp, nsends);
		assert_int_equal(fake_clock_reads, 0);
		assert_int_equal(fake_take_doorbells().send, ROUNDS * nsends);
	}
}

static void test_a_long_chain_reads_no_clock(void **state)
{
	struct ibv_send_wr wrs[PVRDMA_BATCH_CHAIN_WRS] = {}, *bad_wr;

	for (size_t i = 1; i < ARRAY_SIZE(wrs); i++)
		wrs[i - 1].next = &wrs[i];
	bench_qp(FAKE_MAX_WR, 1);
	fake_clock_reads = 0;
	for (size_t i = 0; i < FAKE_MAX_WR / ARRAY_SIZE(wrs); i++)
		assert_int_equal(ibv_post_send(bench.qp, wrs, &bad_wr), 0);
	assert_int_equal(fake_clock_reads, 0);
}

/* Once a stream is under way, no verb changes the memory that all threads read. */
static void test_a_stream_writes_nothing_of_the_context_s(void **state)
{
	struct pvrdma_context *context = to_context(bench.context), before;
	uint64_t common[PVRDMA_NUM_COUNTERS];

	bench_qp(FAKE_MAX_WR, 8);
	ping_pong(bench.qp, STREAM);
	memcpy(&before, context, sizeof(before));
	memcpy(common, context->counters.common, sizeof(common));
	for (int round = 0; round < ROUNDS; round++) {
		post_writes(bench.qp, STREAM);
		assert_memory_equal(context, &before, sizeof(before));
		ping_pong(bench.qp, 1);
		assert_memory_equal(context, &before, sizeof(before));
	}
	assert_memory_equal(context->counters.common, common, sizeof(common));
}

static uintptr_t cacheline_of(const void *address)
{
	assert_int_equal((uintptr_t)address % PVRDMA_CACHELINE_SIZE, 0);
	return (uintptr_t)address / PVRDMA_CACHELINE_SIZE;
}

/* More queues than a counter page has stripes. */
static void test_each_queue_has_cache_lines_of_its_own(void **state)
{
	struct ibv_qp *qps[MANY_QPS];
	uintptr_t lines[5 * MANY_QPS + 2];
	size_t nlines = 0;

	lines[nlines++] = cacheline_of(to_cq(bench.cq));
	lines[nlines++] = cacheline_of(to_cq(bench.cq)->counters);
	for (int i = 0; i < MANY_QPS; i++) {
		struct pvrdma_qp *qp = to_qp(qps[i] = make_qp(qp_attr(IBV_QPT_RC, 1, 1)));

		lines[nlines++] = cacheline_of(qp);
		lines[nlines++] = cacheline_of(qp->sq.records);
		lines[nlines++] = cacheline_of(qp->sq.doorbell.counters);
		lines[nlines++] = cacheline_of(qp->rq->receives.records);
		lines[nlines++] = cacheline_of(qp->rq->doorbell.counters);
	}
	for (size_t i = 0; i < nlines; i++) {
		for (size_t j = 0; j < i; j++)
			assert_int_not_equal(lines[i], lines[j]);
	}
	for (int i = 0; i < MANY_QPS; i++)
		assert_int_equal(ibv_destroy_qp(qps[i]), 0);
}

static void test_the_stripes_of_destroyed_queues_are_used_again(void **state)
{
	for (int i = 0; i < MANY_QPS; i++) {
		struct ibv_cq *cq = ibv_create_cq(bench.context, 1, NULL, NULL, 0);

		assert_int_equal(ibv_destroy_qp(make_qp(qp_attr(IBV_QPT_RC, 1, 1))), 0);
		assert_int_equal(ibv_destroy_srq(bench_srq(1)), 0);
		bench.srq = NULL;
		assert_int_equal(ibv_destroy_cq(cq), 0);
	}
	assert_int_equal(to_context(bench.context)->counters.npages, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_a_ping_pong_reads_no_clock),
		BENCH_TEST(test_a_long_chain_reads_no_clock),
		BENCH_TEST(test_a_stream_writes_nothing_of_the_context_s),
		BENCH_TEST(test_each_queue_has_cache_lines_of_its_own),
		BENCH_TEST(test_the_stripes_of_destroyed_queues_are_used_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
