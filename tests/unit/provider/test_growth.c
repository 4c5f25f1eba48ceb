// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* CQs that have grown, and so are several on the device, must behave as one. */

#include <limits.h>

#include "support.h"

#define STEPS 400
#define MAX_QPS 12
#define MAX_POLL 8

/* A QP's sends are all signalled, and numbered from 0. */
struct stream {
	struct ibv_qp *qp;
	uint32_t depth;
	uint32_t nposted, nrun, npolled;
};

static struct {
	struct stream streams[MAX_QPS];
	uint32_t total_depth;
	bool is_armed;
} model;

static void end_stream(struct stream *stream)
{
	assert_int_equal(ibv_destroy_qp(stream->qp), 0);
	model.total_depth -= stream->depth;
	*stream = (struct stream){};
}

/* As SPDK does, it first doubles the CQ until that has room for the new QP. */
static void begin_stream(struct stream *stream)
{
	stream->depth = 2 * FAKE_MAX_WR >> random_below(6);
	model.total_depth += stream->depth;
	while (model.total_depth > (uint32_t)bench.cq->cqe) {
		int doubled = 2 * bench.cq->cqe;

		assert_int_equal(ibv_resize_cq(bench.cq, doubled), 0);
		assert_int_equal(bench.cq->cqe, doubled);
	}
	stream->qp = make_qp(qp_attr(IBV_QPT_RC, stream->depth, 1));
	assert_ptr_equal(stream->qp->send_cq, bench.cq);
	assert_ptr_equal(stream->qp->recv_cq, bench.cq);
}

static void post_some(struct stream *stream)
{
	uint32_t room = stream->depth - (stream->nposted - stream->npolled);

	for (uint32_t n = random_below(2) ? room : random_below(room + 1); n; n--)
		assert_int_equal(post(stream->qp, IBV_WR_RDMA_WRITE, stream->nposted++,
				      IBV_SEND_SIGNALED),
				 0);
}

/* The first completion after an arm gives an event, and no other does. */
static void run_some(struct stream *stream)
{
	unsigned int nrun = fake_run(stream->qp, random_below(2) ? UINT_MAX : random_below(8));

	stream->nrun += nrun;
	assert_int_equal(fake_take_events(bench.cq), nrun && model.is_armed);
	model.is_armed &= !nrun;
}

static struct stream *stream_of(const struct ibv_wc *wc)
{
	for (struct stream *stream = model.streams; stream < &model.streams[MAX_QPS]; stream++) {
		if (stream->qp && stream->qp->qp_num == wc->qp_num)
			return stream;
	}
	fail();
	return NULL;
}

static int poll_some(void)
{
	int limit = 1 + random_below(random_below(2) ? MAX_POLL : 1), count;
	uint32_t ncompleted = 0;
	struct ibv_wc wcs[MAX_POLL];

	for (int i = 0; i < MAX_QPS; i++)
		ncompleted += model.streams[i].nrun - model.streams[i].npolled;
	/* Long enough for a watch to hide nothing. */
	fake_clock_step_ns = 200000;
	count = ibv_poll_cq(bench.cq, limit, wcs);
	fake_clock_step_ns = 0;
	assert_int_equal(count, min_t(uint32_t, limit, ncompleted));
	for (struct ibv_wc *wc = wcs; wc < wcs + count; wc++) {
		assert_int_equal(wc->status, IBV_WC_SUCCESS);
		assert_int_equal(wc->wr_id, stream_of(wc)->npolled++);
	}
	return count;
}

/* A held CQE can reach the ring and leave the arm unspent. A second arm then counts as another. */
static void arm(void)
{
	if (model.is_armed && fake.holds_completions)
		return;
	assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
	model.is_armed = true;
}

static void step(void)
{
	struct stream *stream = &model.streams[random_below(MAX_QPS)];
	unsigned int choice = random_below(100);

	if (choice < 30)
		poll_some();
	else if (choice < 40)
		arm();
	else if (!stream->qp)
		begin_stream(stream);
	else if (choice < 65)
		post_some(stream);
	else if (choice < 97)
		run_some(stream);
	else
		end_stream(stream);
}

static void settle(struct stream *stream)
{
	while (stream->npolled != stream->nposted) {
		while (poll_some())
			continue;
		stream->nrun += fake_run(stream->qp, UINT_MAX);
		assert_true(stream->nrun != stream->npolled || stream->nrun == stream->nposted);
	}
}

static void growth_property(void)
{
	bench_restart(random_below(2) ? "off" : "send");
	bench_channel_cq(64);
	fake.stalled = true;
	fake.answers_arms = true;
	fake.holds_completions = random_below(2);
	fake.poll_limit = random_below(4);
	memset(&model, 0, sizeof(model));

	for (int i = 0; i < STEPS; i++)
		step();
	for (struct stream *stream = model.streams; stream < &model.streams[MAX_QPS]; stream++) {
		if (!stream->qp)
			continue;
		settle(stream);
		end_stream(stream);
	}
	expect_empty(bench.cq);
}

static void test_a_growing_cq_matches_counters(void **state)
{
	run_seeded(60, growth_property);
}

static struct ibv_qp *old_qp, *new_qp;

/* The bench's CQ grows, with a QP from before and one from after. */
static int grown_setup(void **state)
{
	bench_setup(state);
	bench_channel_cq(64);
	old_qp = make_qp(qp_attr(IBV_QPT_RC, 64, 8));
	assert_int_equal(ibv_resize_cq(bench.cq, 128), 0);
	new_qp = make_qp(qp_attr(IBV_QPT_RC, 64, 8));
	fake_take_doorbells();
	return 0;
}

static int grown_teardown(void **state)
{
	assert_int_equal(old_qp ? ibv_destroy_qp(old_qp) : 0, 0);
	assert_int_equal(new_qp ? ibv_destroy_qp(new_qp) : 0, 0);
	return bench_teardown(state);
}

#define GROWN_TEST(test) cmocka_unit_test_setup_teardown(test, grown_setup, grown_teardown)

static void complete_write(struct ibv_qp *qp, uint64_t wr_id)
{
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, wr_id, IBV_SEND_SIGNALED), 0);
}

static void test_a_busy_part_starves_no_other(void **state)
{
	struct ibv_wc first, second;

	for (int i = 0; i < 2; i++) {
		complete_write(old_qp, i);
		complete_write(new_qp, i);
	}
	for (int i = 0; i < 2; i++) {
		first = expect_completion(bench.cq, i);
		second = expect_completion(bench.cq, i);
		assert_int_not_equal(first.qp_num, second.qp_num);
	}
}

static void test_no_part_rings_poll_while_another_has_a_cqe(void **state)
{
	assert_int_equal(post_receive(old_qp, 0, bench_sge(0, 1)), 0);
	for (int i = 0; i < 4; i++) {
		complete_write(new_qp, i);
		expect_completion(bench.cq, i);
	}
	assert_int_equal(fake_take_doorbells().poll, 0);
}

static void test_a_part_whose_qps_are_gone_costs_no_exit(void **state)
{
	struct fake_doorbells doorbells;

	assert_int_equal(ibv_destroy_qp(old_qp), 0);
	old_qp = NULL;
	assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
	expect_empty(bench.cq);
	doorbells = fake_take_doorbells();
	assert_int_equal(doorbells.arm, 1);
	assert_int_equal(doorbells.poll, 0);
}

static void test_a_solicited_arm_passes_to_a_new_part(void **state)
{
	fake.answers_arms = true;
	assert_int_equal(ibv_req_notify_cq(bench.cq, true), 0);
	assert_int_equal(ibv_resize_cq(bench.cq, 256), 0);
	complete_write(bench_qp(2, 1), 0);
	assert_int_equal(fake_take_events(bench.cq), 0);
	fake_fail_qp(bench.qp);
	complete_write(bench.qp, 1);
	assert_int_equal(fake_take_events(bench.cq), 1);
}

static void test_an_arm_that_overtakes_an_event_gets_its_own(void **state)
{
	fake.answers_arms = true;
	fake.delays_interrupts = true;
	assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
	complete_write(old_qp, 0);
	expect_completion(bench.cq, 0);
	for (int again = 0; again <= 1; again++)
		assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
	fake_interrupt(bench.cq);
	assert_int_equal(fake_take_events(bench.cq), 1);

	complete_write(new_qp, 1);
	complete_write(old_qp, 1);
	fake_interrupt(bench.cq);
	assert_int_equal(fake_take_events(bench.cq), 1);
}

static void test_an_arm_that_overtook_an_event_passes_to_a_new_part(void **state)
{
	fake.answers_arms = true;
	fake.delays_interrupts = true;
	assert_int_equal(ibv_req_notify_cq(bench_channel_cq(64), false), 0);
	retire_all(bench_qp(1, 1));
	assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
	fake_interrupt(bench.cq);
	assert_int_equal(ibv_destroy_qp(bench.qp), 0);

	assert_int_equal(ibv_resize_cq(bench.cq, 128), 0);
	complete_write(bench_qp(1, 1), 0);
	fake_interrupt(bench.cq);
	assert_int_equal(fake_take_events(bench.cq), 2);
}

static void test_the_extended_interface_polls_every_part(void **state)
{
	struct ibv_cq_ex *cqx = (struct ibv_cq_ex *)bench.cq;

	complete_write(old_qp, 1);
	complete_write(new_qp, 1);
	assert_int_equal(ibv_start_poll(cqx, &(struct ibv_poll_cq_attr){}), 0);
	assert_int_equal(ibv_next_poll(cqx), 0);
	assert_int_equal(ibv_next_poll(cqx), ENOENT);
	ibv_end_poll(cqx);
}

static void test_shrinking_counts_every_parts_completions(void **state)
{
	fake.holds_completions = true;
	complete_write(old_qp, 0);
	complete_write(new_qp, 0);
	assert_int_equal(ibv_resize_cq(bench.cq, 1), EINVAL);
	assert_int_equal(ibv_resize_cq(bench.cq, 2), 0);
	assert_int_equal(bench.cq->cqe, 128);
}

static void test_a_cq_in_use_is_not_destroyed_in_part(void **state)
{
	unsigned int nobjects;

	assert_int_equal(ibv_destroy_qp(new_qp), 0);
	new_qp = NULL;
	nobjects = fake_count_objects();
	assert_int_equal(ibv_destroy_cq(bench.cq), EBUSY);
	assert_int_equal(fake_count_objects(), nobjects);
	assert_int_equal(bench.cq->cqe, 128);
}

static void test_a_corrupt_part_is_reported_once_the_others_are_empty(void **state)
{
	struct ibv_wc wcs[2];

	complete_write(new_qp, 0);
	fake_cq_indices(bench.cq)->prod_tail = htole32(UINT32_MAX);
	assert_int_equal(ibv_poll_cq(bench.cq, 2, wcs), 1);
	assert_int_equal(ibv_poll_cq(bench.cq, 2, wcs), -EIO);
}

static void test_a_reset_flushes_every_part(void **state)
{
	struct ibv_wc wcs[3];

	fake.stalled = true;
	complete_write(old_qp, 0);
	complete_write(new_qp, 0);
	fake_reset();
	assert_int_equal(fake_take_events(bench.cq), 1);
	assert_int_equal(ibv_poll_cq(bench.cq, 3, wcs), 2);
	assert_true(wcs[0].status == IBV_WC_WR_FLUSH_ERR && wcs[1].status == IBV_WC_WR_FLUSH_ERR);

	complete_write(new_qp, 1);
	assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
	assert_int_equal(fake_take_events(bench.cq), 1);
	expect_completion(bench.cq, 1);
	assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
	complete_write(new_qp, 2);
	assert_int_equal(fake_take_events(bench.cq), 1);
	assert_int_equal(ibv_resize_cq(bench.cq, 256), EIO);
}

static void test_a_failed_resize_changes_nothing(void **state)
{
	unsigned int nobjects = fake_count_objects();

	for (int command = 1; command <= 2; command++) {
		fake.failing_command = command;
		assert_int_equal(ibv_resize_cq(bench.cq, 256), ENOSPC);
		assert_int_equal(errno, ENOSPC);
		assert_int_equal(fake_count_objects(), nobjects);
		assert_int_equal(bench.cq->cqe, 128);
	}
}

static void test_a_failed_destroy_leaves_a_cq_that_works(void **state)
{
	bench_channel_cq(64);
	assert_int_equal(ibv_resize_cq(bench.cq, 128), 0);
	assert_int_equal(ibv_resize_cq(bench.cq, 256), 0);
	fake.failing_command = 2;
	assert_int_equal(ibv_destroy_cq(bench.cq), ENOSPC);
	assert_int_equal(bench.cq->cqe, 128);
	retire_all(bench_qp(1, 1));
}

/*
 * The QPs would overflow their part. A refusal, as by the stock provider, lets applications adapt.
 */
static void test_no_growth_is_promised_to_qps_that_cannot_have_it(void **state)
{
	for (int is_recv = 0; is_recv < 2; is_recv++) {
		struct ibv_qp *second;

		bench_restart("send");
		bench_channel_cq(64);
		bench_qp(33, 33);
		second = make_qp(qp_attr(IBV_QPT_RC, 32 - is_recv, 31 + is_recv));
		assert_int_equal(ibv_resize_cq(bench.cq, 128), EOPNOTSUPP);
		assert_int_equal(ibv_destroy_qp(second), 0);

		second = make_qp(qp_attr(IBV_QPT_RC, 31, 31));
		assert_int_equal(ibv_resize_cq(bench.cq, 128), 0);
		assert_int_equal(ibv_destroy_qp(second), 0);
	}
}

static void test_receives_count_with_the_sends_unless_a_connected_qp_has_had_none(void **state)
{
	bench_channel_cq(64);
	bench_qp(64, 64);
	assert_int_equal(move_qp(bench.qp, IBV_QPS_INIT), 0);
	assert_int_equal(ibv_resize_cq(bench.cq, 128), EOPNOTSUPP);
	assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 1)), 0);
	assert_int_equal(move_qp(bench.qp, IBV_QPS_RTS), 0);
	assert_int_equal(ibv_resize_cq(bench.cq, 128), EOPNOTSUPP);

	assert_int_equal(ibv_destroy_qp(bench.qp), 0);
	bench_qp(64, 64);
	assert_int_equal(ibv_resize_cq(bench.cq, 128), 0);
}

static void test_an_srq_counts_once(void **state)
{
	struct ibv_qp *second, *third;

	bench_channel_cq(64);
	bench_srq(32);
	assert_int_equal(post_receive(bench_qp(16, 0), 0, bench_sge(0, 1)), 0);
	second = make_qp(qp_attr(IBV_QPT_RC, 16, 0));
	third = make_qp(qp_attr(IBV_QPT_RC, 1, 0));
	assert_int_equal(ibv_resize_cq(bench.cq, 128), EOPNOTSUPP);
	assert_int_equal(ibv_destroy_qp(third), 0);
	assert_int_equal(ibv_resize_cq(bench.cq, 128), 0);
	assert_int_equal(ibv_destroy_qp(second), 0);
}

static void test_growth_needs_the_drivers_methods(void **state)
{
	bench_teardown(state);
	fake.has_no_cq_methods = true;
	bench_setup(state);
	assert_int_equal(ibv_resize_cq(bench_channel_cq(64), 65), EOPNOTSUPP);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_a_growing_cq_matches_counters),
		GROWN_TEST(test_a_busy_part_starves_no_other),
		GROWN_TEST(test_no_part_rings_poll_while_another_has_a_cqe),
		GROWN_TEST(test_a_part_whose_qps_are_gone_costs_no_exit),
		GROWN_TEST(test_a_solicited_arm_passes_to_a_new_part),
		GROWN_TEST(test_an_arm_that_overtakes_an_event_gets_its_own),
		BENCH_TEST(test_an_arm_that_overtook_an_event_passes_to_a_new_part),
		GROWN_TEST(test_the_extended_interface_polls_every_part),
		GROWN_TEST(test_shrinking_counts_every_parts_completions),
		GROWN_TEST(test_a_cq_in_use_is_not_destroyed_in_part),
		GROWN_TEST(test_a_corrupt_part_is_reported_once_the_others_are_empty),
		GROWN_TEST(test_a_reset_flushes_every_part),
		GROWN_TEST(test_a_failed_resize_changes_nothing),
		BENCH_TEST(test_a_failed_destroy_leaves_a_cq_that_works),
		BENCH_TEST(test_no_growth_is_promised_to_qps_that_cannot_have_it),
		BENCH_TEST(test_receives_count_with_the_sends_unless_a_connected_qp_has_had_none),
		BENCH_TEST(test_an_srq_counts_once),
		BENCH_TEST(test_growth_needs_the_drivers_methods),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
