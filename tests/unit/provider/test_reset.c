// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Queues that a reset of the device has lost, and the objects that are made after it. */

#include <assert.h>
#include <netinet/in.h>
#include <sched.h>

#include "support.h"

#define DEPTH 8
#define DEEP (4 * FAKE_MAX_WR)
#define RECV_ID 1000
#define RACING_WRS 64

static void post_sends(struct ibv_qp *qp, uint64_t first, unsigned int count)
{
	for (uint64_t wr_id = first; wr_id < first + count; wr_id++)
		assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, wr_id, 0), 0);
}

static void post_receives(struct ibv_qp *qp, uint64_t first, unsigned int count)
{
	for (uint64_t wr_id = first; wr_id < first + count; wr_id++)
		assert_int_equal(post_receive(qp, wr_id, bench_sge(0, 1)), 0);
}

static void expect_flushed(struct ibv_cq *cq, struct ibv_qp *qp, uint64_t first, unsigned int count)
{
	for (uint64_t wr_id = first; wr_id < first + count; wr_id++) {
		struct ibv_wc wc = expect_completion(cq, wr_id);

		assert_int_equal(wc.status, IBV_WC_WR_FLUSH_ERR);
		assert_int_equal(wc.qp_num, qp->qp_num);
	}
}

static void expect_success(uint64_t wr_id)
{
	assert_int_equal(expect_completion(bench.cq, wr_id).status, IBV_WC_SUCCESS);
}

static void arm(void)
{
	assert_int_equal(ibv_req_notify_cq(bench.cq, false), 0);
}

static void test_genuine_completions_come_before_the_flush(void **state)
{
	struct ibv_qp *qp = bench_qp(DEPTH, 1);
	struct ibv_wc wcs[DEPTH];

	post_sends(qp, 1, 1);
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 2, IBV_SEND_SIGNALED), 0);
	/* The host loses what it holds. */
	fake.holds_completions = true;
	assert_int_equal(post(qp, IBV_WR_RDMA_READ, 3, IBV_SEND_SIGNALED), 0);
	post_sends(qp, 4, 1);
	fake_reset();

	assert_int_equal(ibv_poll_cq(bench.cq, DEPTH, wcs), 3);
	for (int i = 0; i < 3; i++) {
		assert_int_equal(wcs[i].wr_id, 2 + i);
		assert_int_equal(wcs[i].status, i ? IBV_WC_WR_FLUSH_ERR : IBV_WC_SUCCESS);
	}
	assert_int_equal(wcs[1].opcode, IBV_WC_RDMA_READ);
	expect_empty(bench.cq);
}

static void complete_and_reset(void)
{
	fake.before_doorbell = NULL;
	assert_int_equal(fake_run(bench.qp, 1), 1);
	fake_reset();
}

static void test_a_reset_during_a_poll_keeps_the_last_completion(void **state)
{
	fake.stalled = true;
	assert_int_equal(post(bench_qp(DEPTH, 1), IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED), 0);
	post_sends(bench.qp, 1, 1);
	fake.before_doorbell = complete_and_reset;
	expect_success(0);
	expect_flushed(bench.cq, bench.qp, 1, 1);
}

static void test_a_corrupt_ring_does_not_stop_the_flush(void **state)
{
	post_sends(bench_qp(1, 1), 0, 1);
	fake_cq_indices(bench.cq)->prod_tail = htole32(UINT32_MAX);
	fake_sq_indices(bench.qp)->cons_head = htole32(UINT32_MAX);
	fake_reset();
	expect_flushed(bench.cq, bench.qp, 0, 1);
	post_sends(bench.qp, 1, 1);
	expect_flushed(bench.cq, bench.qp, 1, 1);
	expect_empty(bench.cq);
}

static void test_each_queue_is_flushed_on_its_own_cq(void **state)
{
	struct ibv_cq_ex *cqx = ibv_create_cq_ex(bench.context,
						 &(struct ibv_cq_init_attr_ex){ .cqe = 1 });
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, DEPTH, DEPTH);
	struct ibv_qp *qp;

	attr.recv_cq = ibv_cq_ex_to_cq(cqx);
	qp = make_qp(attr);
	post_sends(qp, 0, 2);
	post_receives(qp, RECV_ID, 2);
	fake_reset();

	expect_flushed(bench.cq, qp, 0, 2);
	expect_empty(bench.cq);
	assert_int_equal(ibv_start_poll(cqx, &(struct ibv_poll_cq_attr){}), 0);
	for (int i = 0; i < 2; i++) {
		assert_int_equal(cqx->wr_id, RECV_ID + i);
		assert_int_equal(cqx->status, IBV_WC_WR_FLUSH_ERR);
		assert_int_equal(ibv_wc_read_qp_num(cqx), qp->qp_num);
		assert_int_equal(ibv_next_poll(cqx), i ? ENOENT : 0);
	}
	ibv_end_poll(cqx);
	assert_int_equal(ibv_destroy_qp(qp) | ibv_destroy_cq(attr.recv_cq), 0);
}

/* Traffic first shuffles the records, and later posts fall into the middle of the flush. */
static void receive_order_property(void)
{
	unsigned int depth = random_below(2) ? DEPTH : DEEP, posted = depth, done = 0;

	bench_restart("send");
	post_receives(bench_qp(DEPTH, depth), 0, depth);
	for (int i = random_below(2 * depth); i > 0; i--) {
		assert_int_equal(post(bench.qp, IBV_WR_SEND, 0, IBV_SEND_SIGNALED), 0);
		expect_success(done++);
		expect_success(0);
		if (posted == done || random_below(4))
			post_receives(bench.qp, posted++, 1);
	}
	fake_reset();

	for (int round = 0; round < 20; round++) {
		unsigned int count = random_below(posted - done + 1);

		expect_flushed(bench.cq, bench.qp, done, count);
		done += count;
		post_receives(bench.qp, posted, done + depth - posted);
		posted = done + depth;
		assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 1)), ENOMEM);
	}
	expect_flushed(bench.cq, bench.qp, done, depth);
	expect_empty(bench.cq);
	assert_int_equal(fake_take_doorbells().lost, 0);
}

static void test_receives_are_flushed_in_order_with_their_backlog(void **state)
{
	run_seeded(20, receive_order_property);
}

static void test_later_sends_are_flushed_without_limit(void **state)
{
	struct ibv_qp *qp = bench_qp(DEPTH, 1);

	post_sends(qp, 0, 3);
	fake_reset();
	expect_flushed(bench.cq, qp, 0, 3);
	for (int round = 0; round < 5; round++) {
		post_sends(qp, round * DEPTH, DEPTH);
		assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, 0), ENOMEM);
		expect_flushed(bench.cq, qp, round * DEPTH, DEPTH);
		expect_empty(bench.cq);
	}
}

static void test_only_a_qp_in_reset_refuses_posts(void **state)
{
	struct ibv_qp *idle = make_qp(qp_attr(IBV_QPT_RC, 1, 1));

	assert_int_equal(move_qp(bench_qp(1, 1), IBV_QPS_INIT) | move_qp(idle, IBV_QPS_RESET), 0);
	assert_int_equal(post(bench.qp, IBV_WR_SEND, 0, 0), EINVAL);
	fake_reset();
	assert_int_equal(post(idle, IBV_WR_SEND, 0, 0), EINVAL);
	assert_int_equal(post_receive(idle, 0, bench_sge(0, 1)), EINVAL);
	post_sends(bench.qp, 1, 1);
	assert_int_equal(move_qp(bench.qp, IBV_QPS_RESET), EIO);
	expect_flushed(bench.cq, bench.qp, 1, 1);
	assert_int_equal(ibv_destroy_qp(idle), 0);
}

static void test_reposting_starves_no_other_queue(void **state)
{
	struct ibv_qp *other = make_qp(qp_attr(IBV_QPT_RC, DEPTH, 1));

	post_sends(other, 0, 1);
	post_sends(bench_qp(DEPTH, 1), 1, 1);
	fake_reset();
	expect_flushed(bench.cq, other, 0, 1);
	post_sends(other, 2, 1);
	expect_flushed(bench.cq, bench.qp, 1, 1);

	/* Its last WR goes with it. */
	assert_int_equal(ibv_destroy_qp(other), 0);
	expect_empty(bench.cq);
}

static void test_an_srq_keeps_its_receives(void **state)
{
	/* Enough that polling them would refill the ring of a live SRQ. */
	const int nmessages = FAKE_MAX_WR / 2;

	bench_restart("off");
	bench_srq(DEEP);
	post_receives(bench_qp(nmessages, 0), RECV_ID, DEEP);
	for (int i = 0; i < nmessages; i++)
		assert_int_equal(post(bench.qp, IBV_WR_SEND, i, 0), 0);
	fake_reset();

	for (int i = 0; i < nmessages; i++)
		expect_success(RECV_ID + i);
	expect_flushed(bench.cq, bench.qp, 0, nmessages);
	post_receives(bench.qp, 0, nmessages);
	assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 1)), ENOMEM);
	expect_empty(bench.cq);
	assert_int_equal(fake_take_doorbells().lost, 0);
}

static void test_a_later_post_gives_one_event_per_arm(void **state)
{
	bench_channel_cq(4096);
	bench_qp(DEPTH, DEPTH);
	arm();
	fake_reset();
	post_sends(bench.qp, 0, 1);
	assert_int_equal(fake_take_events(bench.cq), 1);
	expect_flushed(bench.cq, bench.qp, 0, 1);

	arm();
	assert_int_equal(fake_take_events(bench.cq), 0);
	post_sends(bench.qp, 1, 2);
	assert_int_equal(fake_take_events(bench.cq), 1);
	expect_flushed(bench.cq, bench.qp, 1, 2);

	assert_int_equal(ibv_req_notify_cq(bench.cq, true), 0);
	post_receives(bench.qp, RECV_ID, 2);
	assert_int_equal(fake_take_events(bench.cq), 1);
	assert_int_equal(fake_take_notify_commands(), 2);
}

static void test_an_arm_after_the_post_gives_an_event(void **state)
{
	bench_channel_cq(4096);
	bench_qp(DEPTH, DEPTH);
	fake_reset();
	assert_int_equal(fake_take_events(bench.cq), 1);

	post_sends(bench.qp, 0, 1);
	arm();
	assert_int_equal(fake_take_events(bench.cq), 1);
	expect_flushed(bench.cq, bench.qp, 0, 1);
	post_receives(bench.qp, RECV_ID, 1);
	assert_int_equal(fake_take_events(bench.cq), 0);
	arm();
	assert_int_equal(fake_take_events(bench.cq), 1);
}

static void test_a_cq_without_a_channel_makes_no_system_call(void **state)
{
	bench_qp(DEPTH, DEPTH);
	fake_reset();
	arm();
	post_sends(bench.qp, 0, 1);
	post_receives(bench.qp, RECV_ID, 1);
	assert_int_equal(fake_take_notify_commands(), 0);
}

/* The post begins on a live QP, and ends when the driver's own event has been spent. */
static void test_a_post_that_spans_the_reset_wakes_the_sleeper(void **state)
{
	struct ibv_qp_ex *qpx;

	bench_channel_cq(4096);
	qpx = ibv_qp_to_qp_ex(bench_qp(DEPTH, 1));
	ibv_wr_start(qpx);
	qpx->wr_id = 7;
	ibv_wr_send(qpx);
	fake_reset();
	assert_int_equal(fake_take_events(bench.cq), 1);
	arm();
	expect_empty(bench.cq);

	assert_int_equal(ibv_wr_complete(qpx), 0);
	assert_int_equal(fake_take_events(bench.cq), 1);
	expect_flushed(bench.cq, bench.qp, 7, 1);
}

static void test_the_flush_waits_for_the_cqs_mark(void **state)
{
	bench_channel_cq(4096);
	bench_qp(DEPTH, 1);
	fake_begin_reset();
	arm();
	post_sends(bench.qp, 0, 1);
	expect_empty(bench.cq);
	fake_end_reset();
	assert_int_equal(fake_take_events(bench.cq), 1);
	expect_flushed(bench.cq, bench.qp, 0, 1);
}

static atomic_uint racers_done;
/*
 * Race either sends or receives, or the event for one kind would hide a missing one for the other.
 */
static bool races_with_sends;

static void *race_to_post(void *qp)
{
	for (int i = 0; i < RACING_WRS; i++) {
		if (races_with_sends)
			assert(!post(qp, IBV_WR_RDMA_WRITE, i, 0));
		else
			assert(!post_receive(qp, i, bench_sge(0, 1)));
		sched_yield();
	}
	racers_done++;
	return NULL;
}

static void *race_to_reset(void *delay)
{
	for (uintptr_t i = 0; i < (uintptr_t)delay; i++)
		sched_yield();
	fake_reset();
	racers_done++;
	return NULL;
}

/* False if no event has come although both racers have finished. */
static bool sleep_until_event(void)
{
	bool is_last_look;

	do {
		is_last_look = racers_done == 2;
		if (fake_take_events(bench.cq))
			return true;
		sched_yield();
	} while (!is_last_look);
	return false;
}

static void wake_up_property(void)
{
	void *delay = (void *)(uintptr_t)random_below(RACING_WRS);
	unsigned int nflushed = 0, nmisplaced = 0;
	pthread_t poster, resetter;
	struct ibv_wc wc;

	bench_restart("all");
	bench_channel_cq(4096);
	bench_qp(RACING_WRS, RACING_WRS);
	racers_done = 0;
	races_with_sends = random_below(2);
	assert_int_equal(pthread_create(&poster, NULL, race_to_post, bench.qp), 0);
	assert_int_equal(pthread_create(&resetter, NULL, race_to_reset, delay), 0);
	while (sleep_until_event()) {
		arm();
		while (ibv_poll_cq(bench.cq, 1, &wc) == 1)
			nmisplaced += wc.wr_id != nflushed++;
	}
	pthread_join(poster, NULL);
	pthread_join(resetter, NULL);

	assert_int_equal(nmisplaced, 0);
	assert_int_equal(nflushed, RACING_WRS);
}

static void test_no_wake_up_is_lost_in_a_race(void **state)
{
	run_seeded(50, wake_up_property);
}

static void test_a_lost_queue_gets_no_doorbell_or_note(void **state)
{
	struct ibv_wc wcs[2 * DEEP];
	struct ibv_qp *qp;

	bench_restart("all");
	qp = bench_qp(FAKE_MAX_WR, DEEP);
	post_receives(qp, RECV_ID, DEEP - 1);
	post_sends(qp, 0, 10);
	assert_in_range(fake_sends_fetched(qp), 1, 9);
	fake_reset();

	/* The arm finds the note that was waiting. */
	arm();
	assert_int_equal(move_qp(qp, IBV_QPS_ERR), 0);
	post_sends(qp, 10, 10);
	post_receives(qp, RECV_ID, 1);
	assert_int_equal(fake_expire_timer(), 0);
	assert_int_equal(ibv_poll_cq(bench.cq, ARRAY_SIZE(wcs), wcs), DEEP + 20);
	assert_int_equal(fake_take_doorbells().lost, 0);
}

/* Sends a datagram with a new QP of @pd, and returns the PD handle in its address vector. */
static uint32_t pd_handle_sent(struct ibv_pd *pd, struct ibv_ah *ah)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud.ah = ah }, *bad_wr;
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_UD, 1, 1);
	struct ibv_qp *qp;

	attr.pd = pd;
	qp = make_qp(attr);
	assert_int_equal(post_receive(qp, 0, bench_sge(0, 64)), 0);
	assert_int_equal(ibv_post_send(qp, &wr, &bad_wr), 0);
	expect_success(0);
	assert_int_equal(ibv_destroy_qp(qp), 0);
	return le32toh(fake_last_send().wr.ud.av.port_pd) ^ 1 << PVRDMA_AV_PORT_SHIFT;
}

static void test_an_old_address_gets_the_pds_new_handle(void **state)
{
	struct ibv_pd *parent = ibv_alloc_parent_domain(
		bench.context, &(struct ibv_parent_domain_init_attr){ .pd = bench.pd });
	struct ibv_ah *ah = make_ah(bench.pd);

	assert_int_equal(pd_handle_sent(bench.pd, ah), 0);
	fake_reset();
	bench_channel_cq(4096);
	assert_int_equal(ibv_rereg_mr(bench.mr, IBV_REREG_MR_CHANGE_PD, bench.pd, NULL, 0, 0), 0);
	assert_int_equal(pd_handle_sent(bench.pd, ah), 1);
	assert_int_equal(pd_handle_sent(parent, ah), 1);
	assert_int_equal(ibv_destroy_ah(ah) | ibv_dealloc_pd(parent), 0);
}

static void test_without_recovery_an_address_has_the_pds_first_handle(void **state)
{
	struct ibv_pd *pd;
	struct ibv_ah *ah;

	bench_teardown(NULL);
	fake.has_no_recovery = true;
	bench_setup(NULL);
	pd = ibv_alloc_pd(bench.context);
	ah = make_ah(pd);
	assert_int_equal(pd_handle_sent(pd, ah), 1);
	assert_int_equal(ibv_destroy_ah(ah) | ibv_dealloc_pd(pd), 0);
}

/* The new PD gets the handle that the bench's had. */
static void test_a_pd_is_not_known_by_its_handle(void **state)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND }, *bad_wr;
	struct ibv_pd *pd;

	fake_reset();
	bench_channel_cq(4096);
	pd = ibv_alloc_pd(bench.context);
	wr.wr.ud.ah = make_ah(pd);
	bench.qp = make_qp(qp_attr(IBV_QPT_UD, 1, 1));
	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), EINVAL);
	assert_int_equal(ibv_destroy_ah(wr.wr.ud.ah) | ibv_dealloc_pd(pd), 0);
}

static void test_a_grh_is_not_read_through_a_dead_mr_with_the_same_key(void **state)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND }, *bad_wr;
	struct ibv_grh grh = { .next_hdr = IPPROTO_UDP };
	struct ibv_qp_init_attr_ex attr;
	struct ibv_qp *qp;
	struct ibv_mr *mr;

	fake_reset();
	bench_channel_cq(4096);
	attr = qp_attr(IBV_QPT_UD, 1, 1);
	attr.pd = ibv_alloc_pd(bench.context);
	mr = ibv_reg_mr(attr.pd, &grh, sizeof(grh), IBV_ACCESS_LOCAL_WRITE);
	assert_int_equal(mr->lkey, bench.mr->lkey);
	qp = make_qp(attr);
	wr.wr.ud.ah = make_ah(attr.pd);

	assert_int_equal(
		post_receive(qp, 0, (struct ibv_sge){ (uintptr_t)&grh, sizeof(grh), mr->lkey }), 0);
	assert_int_equal(ibv_post_send(qp, &wr, &bad_wr), 0);
	assert_int_equal(expect_completion(bench.cq, 0).sl, 1);
	assert_int_equal(ibv_destroy_qp(qp) | ibv_destroy_ah(wr.wr.ud.ah) | ibv_dereg_mr(mr), 0);
	assert_int_equal(ibv_dealloc_pd(attr.pd), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_genuine_completions_come_before_the_flush),
		BENCH_TEST(test_a_reset_during_a_poll_keeps_the_last_completion),
		BENCH_TEST(test_a_corrupt_ring_does_not_stop_the_flush),
		BENCH_TEST(test_each_queue_is_flushed_on_its_own_cq),
		BENCH_TEST(test_receives_are_flushed_in_order_with_their_backlog),
		BENCH_TEST(test_later_sends_are_flushed_without_limit),
		BENCH_TEST(test_only_a_qp_in_reset_refuses_posts),
		BENCH_TEST(test_reposting_starves_no_other_queue),
		BENCH_TEST(test_an_srq_keeps_its_receives),
		BENCH_TEST(test_a_later_post_gives_one_event_per_arm),
		BENCH_TEST(test_an_arm_after_the_post_gives_an_event),
		BENCH_TEST(test_a_cq_without_a_channel_makes_no_system_call),
		BENCH_TEST(test_a_post_that_spans_the_reset_wakes_the_sleeper),
		BENCH_TEST(test_the_flush_waits_for_the_cqs_mark),
		BENCH_TEST(test_no_wake_up_is_lost_in_a_race),
		BENCH_TEST(test_a_lost_queue_gets_no_doorbell_or_note),
		BENCH_TEST(test_an_old_address_gets_the_pds_new_handle),
		BENCH_TEST(test_without_recovery_an_address_has_the_pds_first_handle),
		BENCH_TEST(test_a_pd_is_not_known_by_its_handle),
		BENCH_TEST(test_a_grh_is_not_read_through_a_dead_mr_with_the_same_key),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
