// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* When a poll rings POLL, and what it may hide if it does not. Time passes only when told to. */

#include <limits.h>

#include "provider.h"
#include "support.h"

#define US PVRDMA_NS_PER_US
#define MS (1000 * US)
#define MAX_AGE_NS (100 * US)
#define WAIT_US 30
#define NQPS 3

static void test_poll_rings_only_while_work_is_outstanding(void **state)
{
	struct ibv_qp *qp = bench_qp(8, 8);

	expect_empty(bench.cq);
	assert_int_equal(fake_take_doorbells().poll, 0);
	post_writes(qp, 1);
	expect_empty(bench.cq);
	assert_int_equal(fake_take_doorbells().poll, 1);
	retire_all(qp);
	expect_empty(bench.cq);
	assert_int_equal(fake_take_doorbells().poll, 0);
}

/* One completion is in the ring. The host holds the others, and each POLL brings one. */
static void test_a_short_poll_means_an_empty_cq(void **state)
{
	struct ibv_qp *qp = bench_qp(8, 8);
	struct ibv_wc wcs[8];

	fake.poll_limit = 1;
	for (int i = 0; i < 4; i++) {
		fake.holds_completions = i;
		assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED), 0);
		fake_clock_advance(MS);
	}
	assert_int_equal(ibv_poll_cq(bench.cq, 8, wcs), 4);

	/* One that succeeds, and then unsignalled ones that are flushed. */
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED), 0);
	fake.stalled = true;
	post_writes(qp, 4);
	assert_int_equal(move_qp(qp, IBV_QPS_ERR), 0);
	assert_int_equal(ibv_poll_cq(bench.cq, 8, wcs), 5);
}

/* Polls every microsecond for a write that completes after WAIT_US. Returns how late it is seen. */
static unsigned int await_write(struct ibv_qp *qp)
{
	unsigned int late_us = 0;
	struct ibv_wc wc;

	fake.stalled = true;
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED), 0);
	for (int i = 0; i < WAIT_US; i++) {
		expect_empty(qp->send_cq);
		fake_clock_advance(US);
		fake_answer_poll(qp->send_cq);
	}
	assert_int_equal(fake_run(qp, 1), 1);
	for (; !ibv_poll_cq(qp->send_cq, 1, &wc); late_us++) {
		fake_clock_advance(US);
		fake_answer_poll(qp->send_cq);
	}
	return late_us;
}

/* Leaves the CQ watched, and a write of @qp under way. */
static struct ibv_qp *start_watch(struct ibv_qp *qp)
{
	await_write(qp);
	await_write(qp);
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED), 0);
	fake_take_doorbells();
	expect_empty(qp->send_cq);
	assert_int_equal(fake_take_doorbells().poll, 0);
	return qp;
}

static unsigned int count_polls_of_writes(struct ibv_qp *qp, unsigned int count)
{
	fake_take_doorbells();
	while (count--)
		assert_int_equal(await_write(qp), 0);
	return fake_take_doorbells().poll;
}

static void test_a_ping_pong_stops_ringing_once_a_cqe_comes_unasked(void **state)
{
	struct ibv_qp *qp = bench_qp(8, 8);

	assert_int_equal(count_polls_of_writes(qp, 1), WAIT_US);
	assert_int_equal(count_polls_of_writes(qp, 100), 1);
}

static void test_a_long_wait_rings_every_100_us(void **state)
{
	start_watch(bench_qp(8, 8));
	for (int i = 0; i < 1000; i++) {
		fake_clock_advance(US);
		expect_empty(bench.cq);
	}
	assert_int_equal(fake_take_doorbells().poll, 10);
}

static void test_a_device_that_holds_completions_is_asked_on_every_turn(void **state)
{
	fake.holds_completions = true;
	assert_int_equal(count_polls_of_writes(bench_qp(8, 8), 100), 100 * (WAIT_US + 1));
}

static void test_batching_off_skips_no_poll(void **state)
{
	bench_restart("off");
	fake_clock_reads = 0;
	assert_int_equal(count_polls_of_writes(bench_qp(8, 8), 10), 10 * WAIT_US);
	assert_int_equal(fake_clock_reads, 0);
}

/* Returns how many of @count writes showed more than @allowed_us late. */
static unsigned int count_late_writes(struct ibv_qp *qp, unsigned int count,
				      unsigned int allowed_us)
{
	unsigned int nlate = 0;

	while (count--) {
		unsigned int late_us = await_write(qp);

		assert_in_range(late_us, 0, allowed_us + MAX_AGE_NS / US);
		nlate += late_us > allowed_us;
	}
	return nlate;
}

/* As after vMotion to another host. */
static void test_the_watch_ends_when_the_device_begins_to_hold(void **state)
{
	struct ibv_qp *qp = bench_qp(8, 8);

	count_polls_of_writes(qp, 10);
	fake.holds_completions = true;
	assert_int_equal(count_late_writes(qp, 1000, 0), PVRDMA_WATCH_RC_LATE_CQES);

	fake.holds_completions = false;
	count_polls_of_writes(qp, 2);
	assert_int_equal(count_polls_of_writes(qp, 100), 0);
}

/* The other QP's CQEs keep coming unasked, and so keep starting the watch. */
static void test_a_held_qp_is_seldom_delayed_beside_one_that_is_not(void **state)
{
	struct ibv_qp *near = bench_qp(8, 8), *far = make_qp(qp_attr(IBV_QPT_RC, 8, 8));
	unsigned int nlate = 0;

	fake.holding_qps = 1ULL << far->handle;
	for (int round = 0; round < 200; round++) {
		count_polls_of_writes(near, 9);
		nlate += count_late_writes(far, 1, 0);
	}
	assert_in_range(nlate, PVRDMA_WATCH_RC_LATE_CQES, 5 * PVRDMA_WATCH_RC_LATE_CQES);
	assert_int_equal(ibv_destroy_qp(far), 0);
}

/* Each of its CQEs seems to come unasked. Even with no watch, one takes up to twice the lag. */
static void test_a_device_that_answers_late_is_seldom_waited_for(void **state)
{
	for (unsigned int lag_us = 1; lag_us < 25; lag_us += 4) {
		bench_restart("send");
		fake.holds_completions = true;
		fake.poll_lag_ns = lag_us * US;
		assert_in_range(count_late_writes(bench_qp(8, 8), 2000, 2 * lag_us), 1,
				5 * PVRDMA_WATCH_RC_LATE_CQES);
	}
}

/* No queue lives long enough to have PVRDMA_WATCH_RC_LATE_CQES late CQEs in a row. */
static void test_the_watch_ends_although_each_held_qp_is_new(void **state)
{
	unsigned int nlate = 0;

	count_polls_of_writes(bench_qp(8, 8), 10);
	fake.holds_completions = true;
	for (int i = 0; i < 100; i++) {
		struct ibv_qp *qp = make_qp(qp_attr(IBV_QPT_RC, 8, 8));

		nlate += count_late_writes(qp, PVRDMA_WATCH_RC_LATE_CQES - 1, 0);
		assert_int_equal(ibv_destroy_qp(qp), 0);
	}
	assert_in_range(nlate, 1, PVRDMA_WATCH_MAX_DEBT / PVRDMA_WATCH_LATE_CQE_COST);
}

static int polled_meanwhile;

/* The thread that is ringing POLL has dropped the CQ's lock. */
static void poll_as_another_thread(void)
{
	struct ibv_wc wcs[2];

	fake.after_doorbell = NULL;
	polled_meanwhile = ibv_poll_cq(bench.cq, 2, wcs);
}

static void test_a_cqe_that_another_poller_asked_for_starts_no_watch(void **state)
{
	struct ibv_qp *qp = bench_qp(8, 8);

	fake.holds_completions = true;
	assert_int_equal(post_receive(qp, 0, bench_sge(0, 1)), 0);
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED), 0);
	fake.after_doorbell = poll_as_another_thread;
	expect_empty(bench.cq);
	assert_int_equal(polled_meanwhile, 1);
	assert_int_equal(count_late_writes(qp, 10, 0), 0);
}

static void by_arming(void)
{
	assert_int_equal(ibv_req_notify_cq(bench.cq, 0), 0);
}

static void by_a_qp_change(void)
{
	assert_int_equal(move_qp(bench.qp, IBV_QPS_SQD), 0);
}

static void by_a_qp_s_end(void)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, 1, 1);

	assert_int_equal(ibv_destroy_qp(ibv_create_qp_ex(bench.context, &attr)), 0);
}

static void by_an_event(void)
{
	pvrdma_async_event(bench.context,
			   &(struct ibv_async_event){ .event_type = IBV_EVENT_SRQ_LIMIT_REACHED });
}

static void test_nothing_is_hidden_after_an_arm_an_event_or_a_qp_change(void **state)
{
	void (*const causes[])(void) = { by_arming, by_a_qp_change, by_a_qp_s_end, by_an_event };

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		bench_restart("send");
		start_watch(bench_qp(8, 8));
		fake.holds_completions = true;
		assert_int_equal(fake_run(bench.qp, 1), 1);
		expect_empty(bench.cq);
		causes[i]();
		expect_completion(bench.cq, 0);
	}
}

/* An error completion tells the application that the QP has changed state. */
static void test_nothing_is_hidden_after_an_error_on_another_cq(void **state)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, 8, 8);
	struct ibv_qp *qp;

	attr.recv_cq = ibv_create_cq(bench.context, 8, NULL, NULL, 0);
	qp = make_qp(attr);
	assert_int_equal(post_receive(qp, 0, bench_sge(0, 1)), 0);
	start_watch(qp);
	fake.holds_completions = true;
	fake_fail_qp(qp);
	assert_int_equal(expect_completion(attr.recv_cq, 0).status, IBV_WC_WR_FLUSH_ERR);
	assert_int_equal(expect_completion(bench.cq, 0).status, IBV_WC_WR_FLUSH_ERR);
	assert_int_equal(ibv_destroy_qp(qp), 0);
	assert_int_equal(ibv_destroy_cq(attr.recv_cq), 0);
}

static unsigned int nhiding_polls;

static void poll_and_check_ages(void)
{
	int limit = 1 + random_below(2) * random_below(8);
	struct ibv_wc wcs[8];

	if (ibv_poll_cq(bench.cq, limit, wcs) == limit)
		return;
	assert_in_range(fake_longest_hold_ns(bench.cq), 0, MAX_AGE_NS - 1);
	nhiding_polls += !!fake_count_completions(bench.cq);
}

/* The queues are small, and a post that finds one full does no harm. */
static void step(struct ibv_qp *qp)
{
	unsigned int choice = random_below(100);

	if (choice < 12)
		post(qp, random_below(2) ? IBV_WR_SEND : IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED);
	else if (choice < 20)
		post_receive(qp, 0, bench_sge(0, 1));
	else if (choice < 40)
		fake_run(qp, 1 + random_below(3));
	else if (choice < 98)
		poll_and_check_ages();
	else
		fake.holding_qps ^= 1ULL << qp->handle;
	fake_clock_advance(random_below(random_below(16) ? 8 * US : 2 * MAX_AGE_NS));
}

static void ages_property(void)
{
	unsigned int nqps = 1 + random_below(NQPS);
	struct ibv_qp *qps[NQPS];

	bench_restart("send");
	fake.stalled = true;
	fake.keeps_receive_slots = true;
	fake.poll_limit = random_below(3);
	/* A bit for no QP, so that one QP's CQE never brings another's. */
	fake.holding_qps = 1ULL << NQPS;
	if (!random_below(4))
		bench_srq(8);
	for (unsigned int i = 0; i < nqps; i++)
		qps[i] = make_qp(qp_attr(IBV_QPT_RC, 8, 8));
	for (int i = 0; i < 2000; i++)
		step(qps[random_below(nqps)]);
	for (unsigned int i = 0; i < nqps; i++)
		assert_int_equal(ibv_destroy_qp(qps[i]), 0);
}

static void test_no_poll_hides_a_completion_of_100_us(void **state)
{
	run_seeded(200, ages_property);
	assert_in_range(nhiding_polls, 1, UINT_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_poll_rings_only_while_work_is_outstanding),
		BENCH_TEST(test_a_short_poll_means_an_empty_cq),
		BENCH_TEST(test_a_ping_pong_stops_ringing_once_a_cqe_comes_unasked),
		BENCH_TEST(test_a_long_wait_rings_every_100_us),
		BENCH_TEST(test_a_device_that_holds_completions_is_asked_on_every_turn),
		BENCH_TEST(test_batching_off_skips_no_poll),
		BENCH_TEST(test_the_watch_ends_when_the_device_begins_to_hold),
		BENCH_TEST(test_a_held_qp_is_seldom_delayed_beside_one_that_is_not),
		BENCH_TEST(test_a_device_that_answers_late_is_seldom_waited_for),
		BENCH_TEST(test_the_watch_ends_although_each_held_qp_is_new),
		BENCH_TEST(test_a_cqe_that_another_poller_asked_for_starts_no_watch),
		BENCH_TEST(test_nothing_is_hidden_after_an_arm_an_event_or_a_qp_change),
		BENCH_TEST(test_nothing_is_hidden_after_an_error_on_another_cq),
		BENCH_TEST(test_no_poll_hides_a_completion_of_100_us),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
