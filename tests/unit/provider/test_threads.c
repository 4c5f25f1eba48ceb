// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posters, pollers, control verbs and the backstop at once, mainly for ThreadSanitizer. */

#include <assert.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "support.h"

#define THREADS 8
#define ROUNDS 20
#define MESSAGES 50
#define RECEIVES (2 * FAKE_MAX_WR)

struct worker {
	pthread_t thread;
	unsigned int seed;
	struct ibv_qp_init_attr_ex attr; /* of the QPs that it makes */
	atomic_uint sends_done;
};

static struct worker workers[THREADS];
static atomic_uint receives_done;
static atomic_bool workers_done;

/* A send's wr_id names its poster. A receive is put back at once. */
static void poll_for_anyone(struct ibv_cq *cq)
{
	struct ibv_wc wcs[4];
	int count = ibv_poll_cq(cq, ARRAY_SIZE(wcs), wcs);

	assert(count >= 0);
	for (struct ibv_wc *wc = wcs; wc < wcs + count; wc++) {
		assert(wc->status == IBV_WC_SUCCESS);
		if (wc->opcode == IBV_WC_RECV) {
			assert(!post_receive(bench.qp, 0, bench_sge(0, 1)));
			receives_done++;
		} else {
			workers[wc->wr_id].sends_done++;
		}
	}
	if (!count)
		sched_yield();
}

static void send_all(struct worker *worker, struct ibv_qp *qp)
{
	enum ibv_wr_opcode opcode = qp->srq ? IBV_WR_SEND : IBV_WR_RDMA_WRITE;
	unsigned int target = worker->sends_done + MESSAGES;

	for (int nposted = 0; nposted < MESSAGES;) {
		int err = post(qp, opcode, worker - workers, IBV_SEND_SIGNALED);

		assert(!err || err == ENOMEM);
		nposted += !err;
		if (err || !random_below(16))
			poll_for_anyone(qp->send_cq);
	}
	while (worker->sends_done != target)
		poll_for_anyone(qp->send_cq);
}

static void *work(void *arg)
{
	struct worker *worker = arg;

	seed_thread(worker->seed);
	for (int round = 0; round < ROUNDS; round++) {
		struct ibv_qp *qp = make_qp(worker->attr);

		send_all(worker, qp);
		send_all(worker, bench.qp);
		/* Perhaps while the backstop, or another thread's poll, rings for these. */
		for (int i = 0; i < 8; i++)
			assert(!post(qp, IBV_WR_RDMA_WRITE, 0, 0));
		assert(!random_below(2) || !move_qp(qp, IBV_QPS_RESET));
		assert(!ibv_destroy_qp(qp));
	}
	return NULL;
}

static void *run_timer(void *arg)
{
	while (!workers_done) {
		fake_expire_timer();
		usleep(1000);
	}
	return NULL;
}

static void enter_thread_domain(struct ibv_qp_init_attr_ex *attr, struct ibv_td *td)
{
	struct ibv_parent_domain_init_attr parent = { .pd = bench.pd, .td = td };
	struct ibv_cq_init_attr_ex cq_attr = { .cqe = 1, .comp_mask = IBV_CQ_INIT_ATTR_MASK_PD };

	attr->pd = ibv_alloc_parent_domain(bench.context, &parent);
	cq_attr.parent_domain = attr->pd;
	attr->send_cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(bench.context, &cq_attr));
	attr->recv_cq = attr->send_cq;
	attr->srq = NULL;
}

/* The first worker's own QPs take no locks. The others share a CQ and an SRQ. */
static void threads_property(void)
{
	struct ibv_td *td;
	pthread_t timer;

	bench_restart(random_below(2) ? "send" : "all");
	fake.holds_completions = random_below(2);
	fake_clock_step_ns = 1000 << random_below(5);
	receives_done = 0;
	bench_srq(RECEIVES);
	bench_qp(FAKE_MAX_WR, 0);
	for (int i = 0; i < RECEIVES; i++)
		assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 1)), 0);
	for (int i = 0; i < THREADS; i++)
		workers[i] = (struct worker){ .seed = random_below(RAND_MAX),
					      .attr = qp_attr(IBV_QPT_RC, 64, 1) };
	td = ibv_alloc_td(bench.context, &(struct ibv_td_init_attr){});
	enter_thread_domain(&workers[0].attr, td);

	workers_done = false;
	assert_int_equal(pthread_create(&timer, NULL, run_timer, NULL), 0);
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	workers_done = true;
	pthread_join(timer, NULL);

	expect_empty(bench.cq);
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(workers[i].sends_done, 2 * ROUNDS * MESSAGES);
	assert_int_equal(receives_done, (2 * THREADS - 1) * ROUNDS * MESSAGES);
	assert_int_equal(ibv_dealloc_td(td), EBUSY);
	assert_int_equal(ibv_destroy_cq(workers[0].attr.send_cq), 0);
	assert_int_equal(ibv_dealloc_pd(workers[0].attr.pd), 0);
	assert_int_equal(ibv_dealloc_td(td), 0);
}

static void test_no_completion_is_lost_or_doubled(void **state)
{
	run_seeded(6, threads_property);
}

static void post_when_there_is_room(struct ibv_qp *qp, uint64_t wr_id, unsigned int flags)
{
	int err;

	while ((err = post(qp, IBV_WR_RDMA_WRITE, wr_id, flags)) == ENOMEM)
		poll_for_anyone(bench.cq);
	assert(!err);
}

/* Doubles the CQ, and then streams runs that are longer than the device's ring. */
static void *grow_and_stream(void *arg)
{
	struct worker *worker = arg;

	assert(!ibv_resize_cq(bench.cq, 512 << (worker - workers)));
	for (unsigned int round = 1; round <= ROUNDS / 4; round++) {
		struct ibv_qp *qp = make_qp(worker->attr);

		for (int run = 0; run < 2; run++) {
			for (int i = 0; i < 3 * FAKE_MAX_WR / 2; i++)
				post_when_there_is_room(qp, 0, 0);
			post_when_there_is_room(qp, worker - workers, IBV_SEND_SIGNALED);
		}
		while (worker->sends_done != 2 * round)
			poll_for_anyone(bench.cq);
		assert(!ibv_destroy_qp(qp));
	}
	return NULL;
}

static void growth_property(void)
{
	const int nthreads = 2;

	bench_restart("send");
	bench_channel_cq(2 * FAKE_MAX_WR);
	fake.holds_completions = random_below(2);
	fake_clock_step_ns = 1000 << random_below(8);
	for (int i = 0; i < nthreads; i++) {
		workers[i] = (struct worker){ .attr = qp_attr(IBV_QPT_RC, 2 * FAKE_MAX_WR, 1) };
		assert_int_equal(
			pthread_create(&workers[i].thread, NULL, grow_and_stream, &workers[i]), 0);
	}
	for (int i = 0; i < nthreads; i++) {
		pthread_join(workers[i].thread, NULL);
		assert_int_equal(workers[i].sends_done, ROUNDS / 2);
	}
	assert_int_equal(bench.cq->cqe, 1024);
	expect_empty(bench.cq);
}

static void test_a_cq_grows_while_deep_send_queues_feed_it(void **state)
{
	run_seeded(20, growth_property);
}

static atomic_int waiter_id;

static void *post_behind_the_lock(void *arg)
{
	waiter_id = gettid();
	assert(!post(bench.qp, IBV_WR_RDMA_WRITE, 0, 0));
	return NULL;
}

static bool waiter_sleeps(void)
{
	char path[64], state;
	FILE *stat;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", waiter_id);
	stat = fopen(path, "r");
	assert(stat && fscanf(stat, "%*d (%*[^)]) %c", &state) == 1);
	fclose(stat);
	return state == 'S';
}

/* A real-time thread that only spun would keep the holder off their CPU for good. */
static void test_a_thread_that_waits_for_a_queue_sleeps(void **state)
{
	struct ibv_qp_ex *qpx = ibv_qp_to_qp_ex(bench_qp(1, 1));
	pthread_t waiter;

	ibv_wr_start(qpx);
	assert_int_equal(pthread_create(&waiter, NULL, post_behind_the_lock, NULL), 0);
	alarm(60);
	while (!waiter_id || !waiter_sleeps())
		sched_yield();
	alarm(0);
	assert_int_equal(fake_sends_fetched(bench.qp), 0);
	ibv_wr_abort(qpx);
	pthread_join(waiter, NULL);
	assert_int_equal(fake_sends_fetched(bench.qp), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_no_completion_is_lost_or_doubled),
		BENCH_TEST(test_a_cq_grows_while_deep_send_queues_feed_it),
		BENCH_TEST(test_a_thread_that_waits_for_a_queue_sleeps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
