// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Deep and shared receive queues: what keeps them going, and that they lose nothing. */

#include "provider.h"
#include "support.h"

#define DEEP (4 * FAKE_MAX_WR)
#define MS (1000 * PVRDMA_NS_PER_US)

/* Returns how many the queue took. */
static unsigned int top_up(struct ibv_qp *qp)
{
	unsigned int count = 0;
	int err;

	while (!(err = post_receive(qp, count, bench_sge(0, 1))))
		count++;
	assert_int_equal(err, ENOMEM);
	return count;
}

/* Its sends complete on the bench's CQ, and its receives on another. */
static struct ibv_qp *open_split_qp(uint32_t recv_wr)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, FAKE_MAX_WR, recv_wr);

	attr.recv_cq = ibv_create_cq(bench.context, 4096, NULL, NULL, 0);
	return make_qp(attr);
}

static void close_split_qp(struct ibv_qp *qp)
{
	struct ibv_cq *recv_cq = qp->recv_cq;

	assert_int_equal(ibv_destroy_qp(qp), 0);
	assert_int_equal(ibv_destroy_cq(recv_cq), 0);
}

/* Each message must find a receive at once. */
static void send_messages(struct ibv_qp *qp, unsigned int count)
{
	while (count--) {
		assert_int_equal(post(qp, IBV_WR_SEND, 0, IBV_SEND_SIGNALED), 0);
		expect_completion(bench.cq, 0);
	}
}

static void test_a_backlog_refills_in_batches(void **state)
{
	struct ibv_qp *qp = bench_qp(FAKE_MAX_WR, DEEP);

	assert_int_equal(top_up(qp), DEEP);
	assert_int_equal(fake_take_doorbells().recv, FAKE_MAX_WR);
	for (int i = 0; i < FAKE_MAX_WR; i++) {
		assert_int_equal(post(qp, IBV_WR_SEND, 0, 0), 0);
		expect_completion(bench.cq, i);
	}
	assert_int_equal(fake_take_doorbells().recv, 16);
	assert_int_equal(fake_receives_fetched(qp), 2 * FAKE_MAX_WR);
}

static void test_deep_queues_can_be_turned_off(void **state)
{
	struct ibv_srq_init_attr srq = { .attr.max_wr = FAKE_MAX_WR + 1 };
	struct ibv_qp_init_attr_ex attr;

	setenv("PVRDMA_DEEP_QUEUES", "off", true);
	bench_restart("send");
	attr = qp_attr(IBV_QPT_RC, 1, FAKE_MAX_WR + 1);
	assert_null(ibv_create_qp_ex(bench.context, &attr));
	assert_int_equal(errno, EINVAL);
	attr = qp_attr(IBV_QPT_RC, FAKE_MAX_WR + 1, 1);
	assert_null(ibv_create_qp_ex(bench.context, &attr));
	assert_int_equal(errno, EINVAL);
	assert_int_equal(ibv_resize_cq(bench_channel_cq(64), 65), EOPNOTSUPP);
	assert_null(ibv_create_srq(bench.pd, &srq));
	assert_int_equal(errno, EINVAL);
	bench_qp(1, FAKE_MAX_WR);

	setenv("PVRDMA_DEEP_QUEUES", "no", true);
	assert_null(open_fake_device());
	assert_int_equal(errno, EINVAL);
	unsetenv("PVRDMA_DEEP_QUEUES");
}

static void test_polling_any_cq_refills_an_unpolled_queue(void **state)
{
	for (int variant = 0; variant < 4; variant++) {
		struct ibv_qp *qp;
		struct ibv_wc wc;

		bench_restart("send");
		fake.holds_completions = variant & 1;
		if (variant & 2)
			bench_srq(DEEP);
		qp = open_split_qp(DEEP);
		assert_int_equal(top_up(qp), DEEP);
		for (int i = 0; i < DEEP; i++) {
			assert_int_equal(post(qp, IBV_WR_SEND, 0, IBV_SEND_SIGNALED), 0);
			for (int npolls = 0; !ibv_poll_cq(bench.cq, 1, &wc); npolls++) {
				assert_in_range(npolls, 0, 1);
				fake_clock_advance(MS);
			}
		}
		for (int i = 0; i < DEEP; i++)
			expect_completion(qp->recv_cq, i);
		close_split_qp(qp);
	}
}

static void test_a_cq_that_is_polled_is_left_alone(void **state)
{
	struct ibv_qp *qp = open_split_qp(DEEP);

	top_up(qp);
	fake_take_doorbells();
	for (int i = 0; i < 10; i++) {
		fake_clock_advance(MS);
		expect_empty(qp->recv_cq);
		expect_empty(bench.cq);
	}
	assert_int_equal(fake_take_doorbells().poll, 10);
	close_split_qp(qp);
}

static void test_an_idle_cq_is_looked_at_less_and_less(void **state)
{
	struct ibv_qp *qp = open_split_qp(DEEP);

	top_up(qp);
	fake_take_doorbells();
	for (int i = 0; i < 256; i++) {
		fake_clock_advance(MS);
		expect_empty(bench.cq);
	}
	/* After 1, 2, 4 and so on, up to 256 ms. */
	assert_int_equal(fake_take_doorbells().poll, 9);
	close_split_qp(qp);
}

static void test_a_backlog_widens_a_solicited_arm(void **state)
{
	struct ibv_qp *qp = bench_qp(1, DEEP);

	for (int i = 0; i < FAKE_MAX_WR; i++)
		assert_int_equal(post_receive(qp, i, bench_sge(0, 1)), 0);
	assert_int_equal(ibv_req_notify_cq(bench.cq, 1), 0);
	assert_int_equal(fake_take_doorbells().arm, 0);

	top_up(qp);
	assert_int_equal(fake_take_doorbells().arm, 1);
	assert_int_equal(ibv_req_notify_cq(bench.cq, 1), 0);
	assert_int_equal(fake_take_doorbells().arm, 1);
}

static void test_a_qp_brings_its_srqs_backlog_to_an_armed_cq(void **state)
{
	bench_srq(DEEP);
	top_up(&(struct ibv_qp){ .srq = bench.srq });
	assert_int_equal(ibv_req_notify_cq(bench.cq, 1), 0);
	assert_int_equal(fake_take_doorbells().arm, 0);
	bench_qp(1, 0);
	assert_int_equal(fake_take_doorbells().arm, 1);
}

static void test_an_arm_refills_without_a_poll(void **state)
{
	/* For any completion, for solicited ones, and on another CQ. */
	for (int variant = 0; variant < 3; variant++) {
		struct ibv_qp *qp = open_split_qp(DEEP);
		struct ibv_cq *cq = variant == 2 ? bench.cq : qp->recv_cq;

		fake.holds_completions = cq == qp->recv_cq;
		top_up(qp);
		for (int i = 0; i < DEEP / FAKE_MAX_WR; i++) {
			send_messages(qp, FAKE_MAX_WR);
			assert_int_equal(ibv_req_notify_cq(cq, variant == 1), 0);
		}
		close_split_qp(qp);
	}
}

static void fail_by_modifying(void)
{
	assert_int_equal(move_qp(bench.qp, IBV_QPS_ERR), 0);
}

static void fail_and_query(void)
{
	struct ibv_qp_init_attr init_attr;
	struct ibv_qp_attr attr;

	fake_fail_qp(bench.qp);
	assert_int_equal(ibv_query_qp(bench.qp, &attr, IBV_QP_STATE, &init_attr), 0);
}

static void fail_with_a_completion(void)
{
	fake_fail_qp(bench.qp);
	assert_int_equal(post(bench.qp, IBV_WR_RDMA_WRITE, 7, 0), 0);
	expect_completion(bench.cq, 7);
}

static void fail_with_an_event(void)
{
	struct ibv_async_event event = { .element.qp = bench.qp, .event_type = IBV_EVENT_QP_FATAL };

	fake_fail_qp(bench.qp);
	pvrdma_async_event(bench.context, &event);
}

static void test_a_drain_flushes_the_backlog(void **state)
{
	void (*const failures[])(void) = { fail_by_modifying, fail_and_query,
					   fail_with_a_completion, fail_with_an_event };

	/* The receive that drains the QP is the first WR of the backlog, or its last. */
	for (size_t i = 0; i < 2 * ARRAY_SIZE(failures); i++) {
		int nposted = i % 2 ? DEEP - 1 : FAKE_MAX_WR;

		bench_restart("send");
		fake.flushes_lazily = true;
		bench_qp(1, DEEP);
		for (int number = 0; number < nposted; number++)
			assert_int_equal(post_receive(bench.qp, number, bench_sge(0, 1)), 0);
		failures[i / 2]();
		assert_int_equal(post_receive(bench.qp, nposted, bench_sge(0, 1)), 0);
		for (int number = 0; number <= nposted; number++)
			assert_int_equal(expect_completion(bench.cq, number).status,
					 IBV_WC_WR_FLUSH_ERR);
		expect_empty(bench.cq);
	}
}

static void test_used_receives_can_be_replaced_before_a_poll(void **state)
{
	for (int variant = 0; variant < 8; variant++) {
		uint32_t depth = variant & 1 ? DEEP : FAKE_MAX_WR;
		struct ibv_qp *qp;

		bench_restart("send");
		fake.keeps_receive_slots = depth != DEEP;
		fake.holds_completions = variant & 2;
		if (variant & 4)
			bench_srq(depth);
		qp = open_split_qp(depth);
		assert_int_equal(top_up(qp), depth);
		for (int round = 0; round < 10; round++) {
			send_messages(qp, 48);
			assert_int_equal(top_up(qp), 48);
		}
		assert_int_equal(fake_count_completions(qp->recv_cq), 480);
		expect_completion(qp->recv_cq, 0);
		close_split_qp(qp);
	}
}

/* The bench's QP uses @count of the SRQ's receives, and ends before any is seen to complete. */
static void lose_receives(unsigned int count, bool by_reset)
{
	struct ibv_qp *qp = bench.qp;
	unsigned int nused = fake_receives_used(qp);

	fake.loses_completions = true;
	for (unsigned int i = 0; i < count; i++)
		assert_int_equal(post(qp, IBV_WR_SEND, 0, 0), 0);
	assert_int_equal(by_reset ? move_qp(qp, IBV_QPS_RESET) : ibv_destroy_qp(qp), 0);
	fake.loses_completions = false;
	if (by_reset)
		assert_int_equal(move_qp(qp, IBV_QPS_RTS), 0);
	else
		bench_qp(FAKE_MAX_WR, 0);
	assert_int_equal(fake_receives_used(bench.qp), nused + count);
}

static void test_an_srq_loses_no_slot_with_its_qps(void **state)
{
	for (int variant = 0; variant < 4; variant++) {
		uint32_t depth = variant & 1 ? DEEP : FAKE_MAX_WR;

		bench_restart("send");
		fake.keeps_receive_slots = depth != DEEP;
		bench_srq(depth);
		bench_qp(FAKE_MAX_WR, 0);
		top_up(bench.qp);
		for (int round = 0; round < 20; round++) {
			/* All that the device has, or fewer. */
			unsigned int count = fake_receives_fetched(bench.qp) -
					     fake_receives_used(bench.qp) - round % 2 * round;
			struct ibv_wc wc;

			lose_receives(count, variant & 2);
			count -= top_up(bench.qp);
			assert_int_equal(post(bench.qp, IBV_WR_SEND, 0, IBV_SEND_SIGNALED), 0);
			assert_int_equal(ibv_poll_cq(bench.cq, 1, &wc), 1);
			expect_completion(bench.cq, 0);
			assert_int_equal(top_up(bench.qp), count + 1);
		}
	}
}

static void test_a_deep_srq_sees_all_that_the_host_held_for_a_qp(void **state)
{
	struct ibv_qp *qp;

	fake.holds_completions = true;
	fake.poll_limit = 1;
	bench_srq(DEEP);
	qp = open_split_qp(0);
	top_up(qp);
	send_messages(qp, FAKE_MAX_WR - 1);
	close_split_qp(qp);
	qp = open_split_qp(0);
	send_messages(qp, FAKE_MAX_WR - 1);
	close_split_qp(qp);
}

/* The device frees no slot until the older completions have been polled. */
static void test_completions_out_of_order_refill_an_srq(void **state)
{
	struct ibv_qp *older, *newer;
	struct pvrdma_ring *ring;

	fake.keeps_receive_slots = true;
	ring = to_srq(bench_srq(DEEP))->rq.ring.shared;
	older = open_split_qp(0);
	newer = open_split_qp(0);
	top_up(older);
	send_messages(older, FAKE_MAX_WR - 2);
	send_messages(newer, 1);

	ring->cons_head = 0;
	expect_completion(newer->recv_cq, FAKE_MAX_WR - 2);
	ring->cons_head = htole32(FAKE_MAX_WR - 1);
	expect_completion(older->recv_cq, 0);
	assert_int_equal(fake_receives_fetched(older), 2 * (FAKE_MAX_WR - 1));
	close_split_qp(older);
	close_split_qp(newer);
}

static void test_lost_receives_take_bounded_memory(void **state)
{
	const struct pvrdma_receives *receives = &to_srq(bench_srq(FAKE_MAX_WR))->rq.receives;
	struct ibv_wc wcs[2];

	fake.keeps_receive_slots = true;
	bench_qp(FAKE_MAX_WR, 0);
	top_up(bench.qp);
	for (uint32_t nlost = 0; nlost < 2 * receives->max_size; nlost += FAKE_MAX_WR - 1) {
		lose_receives(FAKE_MAX_WR - 1, false);
		assert_int_equal(post(bench.qp, IBV_WR_SEND, 0, IBV_SEND_SIGNALED), 0);
		assert_int_equal(ibv_poll_cq(bench.cq, 2, wcs), 2);
		assert_int_equal(top_up(bench.qp), FAKE_MAX_WR);
	}
	assert_int_equal(receives->size, receives->max_size);
}

static void test_a_destroyed_qp_gives_back_the_records_of_its_completions(void **state)
{
	const struct pvrdma_receives *receives = &to_srq(bench_srq(1))->rq.receives;

	for (int round = 0; round < 4; round++) {
		struct ibv_qp *qp = make_qp(qp_attr(IBV_QPT_RC, 1, 0));

		fake.holds_completions = round % 2;
		assert_int_equal(post_receive(qp, 0, bench_sge(0, 1)), 0);
		assert_int_equal(post(qp, IBV_WR_SEND, 0, IBV_SEND_SIGNALED), 0);
		assert_int_equal(ibv_destroy_qp(qp), 0);
		expect_empty(bench.cq);
		assert_int_equal(pvrdma_receives_count(receives), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_a_backlog_refills_in_batches),
		BENCH_TEST(test_deep_queues_can_be_turned_off),
		BENCH_TEST(test_polling_any_cq_refills_an_unpolled_queue),
		BENCH_TEST(test_a_cq_that_is_polled_is_left_alone),
		BENCH_TEST(test_an_idle_cq_is_looked_at_less_and_less),
		BENCH_TEST(test_a_backlog_widens_a_solicited_arm),
		BENCH_TEST(test_a_qp_brings_its_srqs_backlog_to_an_armed_cq),
		BENCH_TEST(test_an_arm_refills_without_a_poll),
		BENCH_TEST(test_a_drain_flushes_the_backlog),
		BENCH_TEST(test_used_receives_can_be_replaced_before_a_poll),
		BENCH_TEST(test_an_srq_loses_no_slot_with_its_qps),
		BENCH_TEST(test_a_deep_srq_sees_all_that_the_host_held_for_a_qp),
		BENCH_TEST(test_completions_out_of_order_refill_an_srq),
		BENCH_TEST(test_lost_receives_take_bounded_memory),
		BENCH_TEST(test_a_destroyed_qp_gives_back_the_records_of_its_completions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
