// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Send queues that are deeper than the device's ring. test_queues.c posts to them at random. */

#include <limits.h>

#include "provider.h"
#include "support.h"

#define DEEP (8 * FAKE_MAX_WR)
#define MAX_DEPTH 32768
#define LAST_ID 77

/* Posts @count sends, of which only the last is signalled. */
static void post_run(struct ibv_qp *qp, unsigned int count)
{
	post_writes(qp, count - 1);
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, LAST_ID, IBV_SEND_SIGNALED), 0);
}

static void test_an_unsignalled_run_gives_one_completion(void **state)
{
	for (int holds = 0; holds < 2; holds++) {
		bench_restart("send");
		fake.holds_completions = holds;
		fake.poll_limit = 1;
		post_run(bench_qp(DEEP - 1, 1), DEEP);
		assert_int_equal(post(bench.qp, IBV_WR_RDMA_WRITE, 0, 0), ENOMEM);
		assert_int_equal(expect_completion(bench.cq, LAST_ID).status, IBV_WC_SUCCESS);
		expect_empty(bench.cq);
		assert_int_equal(fake_sends_fetched(bench.qp), DEEP);
	}
}

static void test_posts_alone_keep_up_with_a_quick_device(void **state)
{
	bench_channel_cq(1);
	fake.holds_completions = true;
	post_writes(bench_qp(MAX_DEPTH, 1), MAX_DEPTH);
	assert_int_equal(fake_sends_fetched(bench.qp), MAX_DEPTH);
	/* All but the last marker have left the CQ, which has room for a quarter of them. */
	assert_int_equal(fake_count_completions(bench.cq), 1);
	expect_empty(bench.cq);
}

static void test_nothing_is_signalled_until_the_devices_ring_is_full(void **state)
{
	bench_restart("off");
	post_writes(bench_qp(DEEP, 1), FAKE_MAX_WR - 1);
	assert_int_equal(fake_sends_fetched(bench.qp), FAKE_MAX_WR - 1);
	assert_int_equal(fake_count_completions(bench.cq), 0);
}

static void test_a_qp_that_signals_all_hides_none(void **state)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, DEEP, 1);

	attr.sq_sig_all = true;
	bench.qp = make_qp(attr);
	for (int i = 0; i < DEEP; i++)
		assert_int_equal(post(bench.qp, IBV_WR_RDMA_WRITE, i, 0), 0);
	for (int i = 0; i < DEEP; i++)
		expect_completion(bench.cq, i);
	expect_empty(bench.cq);
}

static void test_a_marker_hides_no_held_completion(void **state)
{
	struct ibv_qp *other = make_qp(qp_attr(IBV_QPT_RC, 1, 1));

	fake.holds_completions = true;
	fake.poll_limit = 1;
	post_writes(bench_qp(DEEP, 1), FAKE_MAX_WR);
	post_run(other, 1);
	expect_completion(bench.cq, LAST_ID);
	assert_int_equal(ibv_destroy_qp(other), 0);
}

static void test_refills_share_doorbells(void **state)
{
	fake.stalled = true;
	bench_qp(DEEP, 1);
	for (int i = 0; i < 2 * FAKE_MAX_WR; i++)
		assert_int_equal(post(bench.qp, IBV_WR_RDMA_WRITE, i, IBV_SEND_SIGNALED), 0);
	fake_take_doorbells();
	for (int i = 0; i < 2 * FAKE_MAX_WR; i++) {
		assert_int_equal(fake_run(bench.qp, 1), 1);
		expect_completion(bench.cq, i);
	}
	assert_int_equal(fake_take_doorbells().send, 16);
}

/* The application does nothing but arm @cq, and arm it again after each event. */
static void sleep_until_all_is_sent(struct ibv_cq *cq, bool solicited_only, bool arms_first)
{
	fake.answers_arms = true;
	fake.stalled = true;
	if (arms_first)
		assert_int_equal(ibv_req_notify_cq(cq, solicited_only), 0);
	post_writes(bench.qp, DEEP);
	if (!arms_first)
		assert_int_equal(ibv_req_notify_cq(cq, solicited_only), 0);

	while (fake_sends_fetched(bench.qp) < DEEP) {
		assert_int_equal(fake_run(bench.qp, UINT_MAX), FAKE_MAX_WR);
		fake_expire_wakes();
		assert_int_equal(fake_take_events(cq), 1);
		assert_int_equal(ibv_req_notify_cq(cq, solicited_only), 0);
	}
	fake_expire_wakes();
	assert_int_equal(fake_take_events(cq), 0);
}

static void test_a_sleeper_on_any_cq_keeps_the_backlog_moving(void **state)
{
	for (int variant = 0; variant < 16; variant++) {
		struct ibv_qp_init_attr_ex attr;

		bench_restart("send");
		bench_channel_cq(64);
		fake.holds_completions = variant & 1;
		attr = qp_attr(IBV_QPT_RC, DEEP, 1);
		attr.recv_cq = make_channel_cq(64);
		bench.qp = make_qp(attr);
		sleep_until_all_is_sent(variant & 2 ? attr.recv_cq : attr.send_cq, variant & 4,
					variant & 8);
		assert_int_equal(ibv_destroy_qp(bench.qp), 0);
		bench.qp = NULL;
		assert_int_equal(ibv_destroy_cq(attr.recv_cq), 0);
	}
}

static void test_polling_another_cq_keeps_the_backlog_moving(void **state)
{
	struct ibv_cq *other = make_channel_cq(1);

	fake.stalled = true;
	fake.holds_completions = true;
	post_writes(bench_qp(DEEP, 1), DEEP);
	for (int given = FAKE_MAX_WR; given < DEEP; given += FAKE_MAX_WR) {
		assert_int_equal(fake_sends_fetched(bench.qp), given);
		fake_run(bench.qp, UINT_MAX);
		fake_clock_advance(1000000);
		expect_empty(other);
	}
	assert_int_equal(fake_sends_fetched(bench.qp), DEEP);
	assert_int_equal(ibv_destroy_cq(other), 0);
}

static void test_a_backlog_that_a_poll_finds_first_is_still_announced(void **state)
{
	struct pvrdma_sq *sq = &to_qp(bench_qp(DEEP, 1))->sq;

	fake.stalled = true;
	post_run(bench.qp, FAKE_MAX_WR);
	fake_run(bench.qp, UINT_MAX);
	/* One thread has published these WQEs, and another polls before that post goes on. */
	sq->backlog->indices.prod_tail = htole32(3 * FAKE_MAX_WR);
	expect_completion(bench.cq, LAST_ID);
	assert_true(pvrdma_backlog_post(sq->backlog, false));
	assert_false(pvrdma_backlog_post(sq->backlog, false));
}

static void begin_backlog(void)
{
	fake.after_destroy_cq = NULL;
	post_writes(bench.qp, DEEP);
}

/* The fake driver checks that no dead CQ is woken. */
static void test_a_backlog_wakes_no_cq_that_is_being_destroyed(void **state)
{
	struct ibv_cq *doomed = make_channel_cq(1);

	fake.stalled = true;
	bench_qp(DEEP, 1);
	assert_int_equal(ibv_req_notify_cq(doomed, false), 0);
	fake.after_destroy_cq = begin_backlog;
	assert_int_equal(ibv_destroy_cq(doomed), 0);
	assert_int_equal(fake_sends_fetched(bench.qp), FAKE_MAX_WR);
}

static void free_the_last_slot(void)
{
	fake.before_doorbell = NULL;
	fake_sq_indices(bench.qp)->cons_head = htole32(FAKE_MAX_WR);
}

static void test_a_slot_that_is_freed_after_its_cqe_stalls_nothing(void **state)
{
	fake.stalled = true;
	post_run(bench_qp(DEEP, 1), DEEP);
	fake_run(bench.qp, UINT_MAX);
	fake_sq_indices(bench.qp)->cons_head = htole32(FAKE_MAX_WR - 1);
	fake.before_doorbell = free_the_last_slot;
	fake.stalled = false;
	expect_completion(bench.cq, LAST_ID);
}

static void test_markers_do_not_overflow_a_single_threaded_cq(void **state)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = 1,
					    .comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS,
					    .flags = IBV_CREATE_CQ_ATTR_SINGLE_THREADED };

	assert_int_equal(ibv_destroy_cq(bench.cq), 0);
	bench.cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(bench.context, &attr));
	post_run(bench_qp(MAX_DEPTH, 1), MAX_DEPTH);
	assert_int_equal(fake_count_completions(bench.cq), bench.cq->cqe);
	expect_completion(bench.cq, LAST_ID);
}

static void post_numbered(uint64_t first, uint64_t end)
{
	for (uint64_t wr_id = first; wr_id < end; wr_id++)
		assert_int_equal(post(bench.qp, IBV_WR_RDMA_WRITE, wr_id, 0), 0);
}

static void test_every_wr_is_flushed_once_and_in_order(void **state)
{
	for (int variant = 0; variant < 6; variant++) {
		bench_restart("send");
		fake.stalled = true;
		fake.holds_completions = variant & 1;
		fake.flushes_lazily = variant & 2;
		bench_qp(DEEP, 1);
		post_numbered(0, DEEP - 1);
		if (variant & 4)
			fake_reset();
		else
			assert_int_equal(move_qp(bench.qp, IBV_QPS_ERR), 0);
		post_numbered(DEEP - 1, DEEP);

		for (int i = 0; i < DEEP; i++)
			assert_int_equal(expect_completion(bench.cq, i).status,
					 IBV_WC_WR_FLUSH_ERR);
		expect_empty(bench.cq);
		assert_int_equal(fake_take_doorbells().lost, 0);
	}
}

static void test_a_corrupt_ring_refuses_posts(void **state)
{
	struct ibv_qp_ex *qpx = ibv_qp_to_qp_ex(bench_qp(DEEP, 1));

	post_writes(bench.qp, FAKE_MAX_WR);
	fake_sq_indices(bench.qp)->cons_head = htole32(UINT32_MAX);
	post_writes(bench.qp, 1);
	assert_int_equal(post(bench.qp, IBV_WR_RDMA_WRITE, 0, 0), EIO);
	ibv_wr_start(qpx);
	ibv_wr_send(qpx);
	assert_int_equal(ibv_wr_complete(qpx), EIO);
	assert_int_equal(fake_sends_fetched(bench.qp), FAKE_MAX_WR);
}

static void test_a_cqe_for_a_wr_in_the_backlog_is_dropped(void **state)
{
	fake.stalled = true;
	post_run(bench_qp(DEEP, 1), DEEP);
	fake_write_cqe(bench.cq, (struct pvrdma_cqe){ .wr_id = htole64(FAKE_MAX_WR),
						      .qp = htole64(bench.qp->handle) });
	expect_empty(bench.cq);
	assert_int_equal(fake_sends_fetched(bench.qp), FAKE_MAX_WR);
}

static void refuse_qp(struct ibv_qp_cap cap, unsigned int excess)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, 0, 0);

	attr.cap = cap;
	assert_null(ibv_create_qp_ex(bench.context, &attr));
	assert_int_equal(errno, EINVAL);
	assert_int_equal(fake_take_refused_size(), excess);
}

/* The driver logs the size. It must not be shown a depth that the provider would have served. */
static void test_the_driver_is_shown_what_is_too_large(void **state)
{
	const uint32_t too_deep = MAX_DEPTH + 1, too_wide = FAKE_MAX_SGE + 1;

	refuse_qp((struct ibv_qp_cap){ too_deep, DEEP, 1, 1, 0 }, too_deep);
	refuse_qp((struct ibv_qp_cap){ DEEP, too_deep, 1, 1, 0 }, too_deep);
	refuse_qp((struct ibv_qp_cap){ DEEP, DEEP, too_wide, 1, 0 }, too_wide);
	refuse_qp((struct ibv_qp_cap){ DEEP, DEEP, 1, too_wide, 0 }, too_wide);
	assert_null(
		ibv_create_srq(bench.pd, &(struct ibv_srq_init_attr){ .attr.max_wr = too_deep }));
	assert_int_equal(fake_take_refused_size(), too_deep);
	assert_int_equal(ibv_resize_cq(bench.cq, 4097), EINVAL);
	assert_int_equal(fake_take_refused_size(), 4097);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_an_unsignalled_run_gives_one_completion),
		BENCH_TEST(test_posts_alone_keep_up_with_a_quick_device),
		BENCH_TEST(test_nothing_is_signalled_until_the_devices_ring_is_full),
		BENCH_TEST(test_a_qp_that_signals_all_hides_none),
		BENCH_TEST(test_a_marker_hides_no_held_completion),
		BENCH_TEST(test_refills_share_doorbells),
		BENCH_TEST(test_a_sleeper_on_any_cq_keeps_the_backlog_moving),
		BENCH_TEST(test_polling_another_cq_keeps_the_backlog_moving),
		BENCH_TEST(test_a_backlog_that_a_poll_finds_first_is_still_announced),
		BENCH_TEST(test_a_backlog_wakes_no_cq_that_is_being_destroyed),
		BENCH_TEST(test_a_slot_that_is_freed_after_its_cqe_stalls_nothing),
		BENCH_TEST(test_markers_do_not_overflow_a_single_threaded_cq),
		BENCH_TEST(test_every_wr_is_flushed_once_and_in_order),
		BENCH_TEST(test_a_corrupt_ring_refuses_posts),
		BENCH_TEST(test_a_cqe_for_a_wr_in_the_backlog_is_dropped),
		BENCH_TEST(test_the_driver_is_shown_what_is_too_large),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
