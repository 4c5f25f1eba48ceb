// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The doorbell policy, as the device sees it. Time passes only when a test says so. */

#include <sys/wait.h>
#include <unistd.h>

#include "backstop.h"
#include "index.h"
#include "support.h"

#define LEAD PVRDMA_BATCH_LEAD_POSTS
#define BURST 10
#define MS (1000 * PVRDMA_NS_PER_US)
#define PEERS 100

/* The defaults of ib_write_bw. */
#define STREAM_WRITES 5000
#define STREAM_DEPTH 128
#define STREAM_POLL_BATCH 16
#define STREAM_MODERATION 100

/* Leaves BURST - LEAD sends in the ring, waiting for their doorbell. */
static struct ibv_qp *open_batch(void)
{
	struct ibv_qp *qp = bench_qp(FAKE_MAX_WR, 1);

	post_writes(qp, BURST);
	assert_int_equal(fake_sends_fetched(qp), LEAD);
	assert_int_equal(pvrdma_index_load(&fake_sq_indices(qp)->prod_tail), BURST);
	return qp;
}

struct reference {
	uint32_t limit, posted, shown, burst, last_burst;
	uint32_t since_poll, untimed;
	uint64_t now_ns, last_post_ns, opened_ns;
};

static void reference_end_burst(struct reference *ref)
{
	if (ref->burst)
		ref->last_burst = ref->burst;
	ref->burst = 0;
}

static void reference_poll(struct reference *ref)
{
	ref->shown = ref->posted;
	ref->untimed = ref->since_poll <= LEAD ? LEAD : 0;
	ref->since_poll = 0;
	reference_end_burst(ref);
}

static void reference_post(struct reference *ref)
{
	if (++ref->since_poll <= ref->untimed) {
		ref->shown = ++ref->posted;
		return;
	}
	if (ref->now_ns - ref->last_post_ns > PVRDMA_BATCH_QUIET_NS)
		reference_end_burst(ref);
	if (ref->posted++ == ref->shown)
		ref->opened_ns = ref->now_ns;
	ref->last_post_ns = ref->now_ns;
	if (++ref->burst <= (ref->last_burst < PVRDMA_BATCH_STREAM_POSTS ? LEAD : 1) ||
	    ref->posted - ref->shown >= ref->limit ||
	    ref->now_ns - ref->opened_ns >= PVRDMA_BATCH_MAX_AGE_NS)
		ref->shown = ref->posted;
}

static void policy_property(void)
{
	uint32_t depth = FAKE_MAX_WR >> random_below(random_below(2) ? 1 : 8), retired = 0;
	uint32_t pace_ns = 1 +
			   random_below(PVRDMA_BATCH_QUIET_NS * 11 / 10) / (1 + random_below(8));
	struct reference ref = { .limit = min_t(uint32_t, depth, PVRDMA_BATCH_MAX_WRS),
				 .since_poll = LEAD + 1 };

	bench_restart("send");
	bench_qp(depth, 1);
	for (int step = 0; step < 2000; step++) {
		uint32_t pause_ns = random_below(pace_ns + 1);

		fake_clock_advance(pause_ns);
		ref.now_ns += pause_ns;
		if (ref.posted - retired + 1 < depth && random_below(100)) {
			post_writes(bench.qp, 1);
			reference_post(&ref);
		} else {
			retire_all(bench.qp);
			reference_post(&ref);
			retired = ref.posted;
			reference_poll(&ref);
		}
		assert_int_equal(fake_sends_fetched(bench.qp), ref.shown);
	}
}

static void test_policy_matches_reference(void **state)
{
	run_seeded(100, policy_property);
}

static void test_a_stream_shares_doorbells(void **state)
{
	struct ibv_qp *qp = bench_qp(FAKE_MAX_WR, 1);

	for (int round = 0; round < 10; round++) {
		post_writes(qp, 99);
		retire_all(qp);
	}
	assert_int_equal(fake_take_doorbells().send, LEAD + 1 + 9 * (1 + 1));
}

static unsigned int writes_run, writes_misplaced;

/* A write's number is its remote address, so one that is lost, repeated or overtaken shows. */
static void count_write(const struct pvrdma_sq_wqe_hdr *send)
{
	writes_misplaced += le64toh(send->wr.rdma.remote_addr) != writes_run++;
}

static void post_numbered_write(unsigned int number, bool signalled)
{
	struct ibv_sge sge = bench_sge(0, 8);
	struct ibv_send_wr *bad_wr, wr = {
		.wr_id = number,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = signalled ? IBV_SEND_SIGNALED : 0,
		.wr.rdma.remote_addr = number,
	};

	fake_clock_advance(PVRDMA_NS_PER_US);
	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), 0);
}

/* Fills the queue and polls once, by turns. One write in @moderation is signalled. */
static struct fake_doorbells stream_writes(unsigned int moderation, bool held)
{
	unsigned int nposted = 0, ncompleted = 0;

	bench_restart("send");
	bench_qp(STREAM_DEPTH, 1);
	fake.holds_completions = held;
	fake.on_run = count_write;
	writes_run = 0;
	writes_misplaced = 0;
	while (ncompleted < STREAM_WRITES) {
		struct ibv_wc wcs[STREAM_POLL_BATCH];
		int count;

		for (; nposted < STREAM_WRITES && nposted - ncompleted < STREAM_DEPTH; nposted++)
			post_numbered_write(nposted, (nposted + 1) % moderation == 0);

		/* This device finishes a write as soon as it learns of it. */
		count = ibv_poll_cq(bench.cq, STREAM_POLL_BATCH, wcs);
		assert_in_range(count, 1, STREAM_POLL_BATCH);
		for (int i = 0; i < count; i++) {
			ncompleted += moderation;
			assert_int_equal(wcs[i].status, IBV_WC_SUCCESS);
			assert_int_equal(wcs[i].wr_id, ncompleted - 1);
		}
	}
	expect_empty(bench.cq);
	assert_int_equal(writes_run, STREAM_WRITES);
	assert_int_equal(writes_misplaced, 0);
	return fake_take_doorbells();
}

static void test_small_writes_cost_under_a_twentieth_of_an_exit(void **state)
{
	const unsigned int ncompletions = STREAM_WRITES / STREAM_MODERATION;

	for (int held = 0; held <= 1; held++) {
		struct fake_doorbells rung = stream_writes(STREAM_MODERATION, held);

		assert_in_range(rung.send + rung.recv + rung.poll + rung.arm, 1,
				STREAM_WRITES / 20);
		/* A burst rings for its first post (the very first: two), and at the poll. */
		assert_int_equal(rung.send, 2 * ncompletions + LEAD - 1);
		/* The first CQE that comes unasked starts a watch, which spares later POLLs. */
		assert_int_equal(rung.poll, held ? ncompletions : 1);
	}
}

/* A poll frees only 16 slots, and the first of the posts that fill them rings at once. */
static void test_signalling_every_write_costs_about_a_sixteenth(void **state)
{
	struct fake_doorbells rung = stream_writes(1, false);

	assert_int_equal(rung.send, 309);
	assert_int_equal(rung.poll, 0);

	/* The ring runs dry once for each queue's worth, and that poll also ends a batch. */
	rung = stream_writes(1, true);
	assert_int_equal(rung.send, 347);
	assert_int_equal(rung.poll, STREAM_WRITES / STREAM_DEPTH + 1);
}

static void test_a_long_chain_rings_at_once(void **state)
{
	struct ibv_send_wr wrs[PVRDMA_BATCH_CHAIN_WRS] = {}, *bad_wr;
	struct ibv_qp *qp = open_batch();

	for (size_t i = 1; i < PVRDMA_BATCH_CHAIN_WRS; i++)
		wrs[i - 1].next = &wrs[i];
	assert_int_equal(ibv_post_send(qp, wrs, &bad_wr), 0);
	assert_int_equal(fake_sends_fetched(qp), BURST + PVRDMA_BATCH_CHAIN_WRS);

	/* The chain has ended the burst. In the next burst, a chain of one WR fewer waits. */
	post_writes(qp, LEAD);
	assert_int_equal(ibv_post_send(qp, wrs + 1, &bad_wr), 0);
	assert_int_equal(fake_sends_fetched(qp), BURST + PVRDMA_BATCH_CHAIN_WRS + LEAD);
}

static void test_setting_chooses_what_waits(void **state)
{
	static const struct {
		const char *name;
		unsigned int sends, receives;
	} settings[] = { { "off", BURST, BURST }, { "send", LEAD, BURST }, { "all", LEAD, LEAD } };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		bench_restart(settings[i].name);
		post_writes(bench_qp(FAKE_MAX_WR, FAKE_MAX_WR), BURST);
		for (int j = 0; j < BURST; j++)
			assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 1)), 0);
		assert_int_equal(fake_sends_fetched(bench.qp), settings[i].sends);
		assert_int_equal(fake_receives_fetched(bench.qp), settings[i].receives);
	}
	setenv("PVRDMA_BATCH", "on", true);
	assert_null(open_fake_device());
	assert_int_equal(errno, EINVAL);
	unsetenv("PVRDMA_BATCH");
}

static void test_replaced_receives_share_doorbells(void **state)
{
	bench_restart("all");
	bench_qp(FAKE_MAX_WR, FAKE_MAX_WR);
	for (int i = 0; i < 2 * BURST; i++)
		assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 1)), 0);
	expect_empty(bench.cq);
	fake_take_doorbells();

	for (int i = 0; i < BURST; i++) {
		assert_int_equal(post(bench.qp, IBV_WR_SEND, 0, 0), 0);
		expect_completion(bench.cq, 0);
		assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 1)), 0);
	}
	expect_empty(bench.cq);
	assert_int_equal(fake_take_doorbells().recv, 1);
	assert_int_equal(fake_receives_fetched(bench.qp), 3 * BURST);
}

static void *poll_bench_cq(void *arg)
{
	expect_empty(bench.cq);
	return NULL;
}

static void by_polling_elsewhere(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, poll_bench_cq, NULL), 0);
	pthread_join(thread, NULL);
}

static void by_polling_another_cq(void)
{
	struct ibv_cq *cq = ibv_create_cq(bench.context, 1, NULL, NULL, 0);

	expect_empty(cq);
	assert_int_equal(ibv_destroy_cq(cq), 0);
}

static void by_arming(void)
{
	assert_int_equal(ibv_req_notify_cq(bench.cq, 0), 0);
}

static void by_modifying(void)
{
	assert_int_equal(move_qp(bench.qp, IBV_QPS_SQD), 0);
}

static void by_a_refused_send(void)
{
	struct ibv_send_wr *bad_wr, wr = { .opcode = IBV_WR_TSO };

	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), EINVAL);
}

static void by_querying(void)
{
	struct ibv_qp_init_attr init_attr;
	struct ibv_qp_attr attr;

	assert_int_equal(ibv_query_qp(bench.qp, &attr, IBV_QP_STATE, &init_attr), 0);
}

static void by_destroying(void)
{
	assert_int_equal(ibv_destroy_qp(bench.qp), 0);
	bench.qp = NULL;
}

static void test_what_ends_a_batch(void **state)
{
	void (*const ends[])(void) = { by_polling_elsewhere, by_polling_another_cq, by_arming,
				       by_modifying,	     by_querying,	    by_destroying,
				       by_a_refused_send };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		struct ibv_qp qp;

		bench_restart("send");
		qp = *open_batch();
		ends[i]();
		assert_int_equal(fake_sends_fetched(&qp), BURST);
		assert_int_equal(fake_take_doorbells().send, LEAD + 1);
	}
}

static void test_a_short_poll_ends_a_batch(void **state)
{
	struct ibv_qp *qp = bench_qp(FAKE_MAX_WR, 1);
	struct ibv_wc wcs[BURST + 1];

	for (int i = 0; i < BURST; i++)
		assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, IBV_SEND_SIGNALED), 0);
	assert_int_equal(fake_sends_fetched(qp), LEAD);
	assert_int_equal(ibv_poll_cq(bench.cq, BURST + 1, wcs), BURST);
}

static void test_the_driver_rings_for_an_abandoned_batch(void **state)
{
	struct ibv_qp *qp = open_batch();

	assert_int_equal(fake_expire_timer(), 1);
	assert_int_equal(fake_sends_fetched(qp), BURST);
	expect_empty(bench.cq);
	assert_int_equal(fake_take_doorbells().send, LEAD + 1);
}

static void test_a_post_joins_no_batch_that_has_been_rung_for(void **state)
{
	struct ibv_qp *qp = open_batch();

	by_querying();
	post_writes(qp, 1);
	assert_int_equal(fake_expire_timer(), 1);
	assert_int_equal(fake_sends_fetched(qp), BURST + 1);
}

static unsigned int misses_while_stopped, fetched_while_stopped;

/* The provider holds a lock, so a failed assertion here would hang the teardown. */
static void stop_before_ringing(void)
{
	fake.before_doorbell = NULL;
	misses_while_stopped = fake_expire_timer();
	fetched_while_stopped = fake_sends_fetched(bench.qp);
}

/* The driver rings for the note, and does not count a miss. */
static void test_a_process_can_stop_as_it_rings(void **state)
{
	open_batch();
	fake.before_doorbell = stop_before_ringing;
	expect_empty(bench.cq);
	assert_int_equal(fetched_while_stopped, BURST);
	assert_int_equal(misses_while_stopped, 0);
}

static void test_only_a_stopped_timer_takes_a_system_call(void **state)
{
	struct ibv_qp *qp = bench_qp(FAKE_MAX_WR, 1);

	post_writes(qp, LEAD - 1);
	retire_all(qp);
	assert_int_equal(fake_count_timer_starts(), 0);
	for (unsigned int nstarts = 1; nstarts <= 2; nstarts++) {
		for (int round = 0; round < 10; round++) {
			post_writes(qp, BURST);
			retire_all(qp);
		}
		assert_int_equal(fake_count_timer_starts(), nstarts);
		fake_stop_timer();
	}
}

/* Returns how many of @count writes, in bursts, were not rung for at once. */
static unsigned int count_delayed_writes(unsigned int count)
{
	unsigned int ndelayed = 0, nposted = 0;

	bench_qp(FAKE_MAX_WR, 1);
	while (nposted < count) {
		for (int i = 0; i < BURST; i++) {
			post_writes(bench.qp, 1);
			ndelayed += fake_sends_fetched(bench.qp) != ++nposted;
		}
		retire_all(bench.qp);
		nposted++;
	}
	return ndelayed;
}

static void test_posts_ring_at_once_if_the_timer_cannot_start(void **state)
{
	fake.refuses_backstop = true;
	assert_int_equal(count_delayed_writes(PVRDMA_BATCH_MAX_PENALTY / 2), 0);
	assert_int_equal(fake_count_timer_starts(), 5);
}

static void test_posts_ring_at_once_on_a_driver_with_no_backstop(void **state)
{
	bench_teardown(NULL);
	fake.has_no_backstop = true;
	bench_setup(NULL);
	assert_int_equal(count_delayed_writes(100), 0);
	assert_int_equal(fake_count_timer_starts(), 0);
}

/* Like an application that posts to one peer after another, and then spins on memory. */
static void test_the_whole_context_backs_off(void **state)
{
	unsigned int nmisses = 0;

	for (int peer = 0; peer < PEERS; peer++) {
		struct ibv_qp *qp = make_qp(qp_attr(IBV_QPT_RC, FAKE_MAX_WR, 1));

		for (int round = 0; round < 30; round++) {
			post_writes(qp, BURST);
			nmisses += fake_expire_timer();
			assert_int_equal(fake_sends_fetched(qp), round * (BURST + 1) + BURST);
			fake_clock_advance(MS);
			retire_all(qp);
		}
		assert_int_equal(ibv_destroy_qp(qp), 0);
	}
	assert_int_equal(nmisses, 5);
}

/* Returns how many of the posts that follow a miss and a pause ring at once. */
static unsigned int count_rung_after_a_miss(unsigned int nearlier_posts, uint64_t pause_ns)
{
	bench_restart("send");
	bench_qp(FAKE_MAX_WR, 1);
	for (unsigned int i = 0; i < nearlier_posts; i += 100) {
		post_writes(bench.qp, 99);
		retire_all(bench.qp);
	}
	post_writes(bench.qp, BURST);
	assert_int_equal(fake_expire_timer(), 1);
	fake_clock_advance(pause_ns);
	fake_take_doorbells();
	post_writes(bench.qp, BURST);
	return fake_take_doorbells().send;
}

static void test_a_stream_that_loses_its_cpu_does_not_back_off(void **state)
{
	assert_int_equal(count_rung_after_a_miss(300, 4 * MS), LEAD);
	assert_int_equal(count_rung_after_a_miss(300, MS), BURST);
	assert_int_equal(count_rung_after_a_miss(100, 4 * MS), BURST);
}

static void test_a_queue_rings_at_once_while_another_has_its_slot(void **state)
{
	struct ibv_qp *qps[PEERS];

	for (int i = 0; i < PEERS; i++)
		qps[i] = make_qp(qp_attr(IBV_QPT_RC, FAKE_MAX_WR, 1));
	for (int i = 0; i < PEERS; i++)
		post_writes(qps[i], BURST);
	for (int i = 0; i < PEERS; i++)
		assert_int_equal(fake_sends_fetched(qps[i]),
				 i < PVRDMA_BACKSTOP_SLOTS ? LEAD : BURST);

	expect_empty(bench.cq);
	for (int i = 0; i < PEERS; i++)
		assert_int_equal(fake_sends_fetched(qps[i]), BURST);
	for (int i = 0; i < PEERS; i++)
		assert_int_equal(ibv_destroy_qp(qps[i]), 0);
}

static void test_saved_doorbells_reduce_the_penalty(void **state)
{
	struct pvrdma_post post = { .nwrs = 1, .nwaiting = 1, .now_ns = 1 };
	struct pvrdma_backoff backoff = {};
	struct pvrdma_batch batch;

	pvrdma_batch_init(&batch, FAKE_MAX_WR, true);
	for (int i = 0; i < 20; i++)
		pvrdma_backoff_extend(&backoff);
	assert_int_equal(backoff.nposts_left, PVRDMA_BATCH_MAX_PENALTY);
	for (int i = 0; i < PVRDMA_BATCH_MAX_PENALTY + 20 * PVRDMA_BATCH_SAVED_PER_HALVING; i++) {
		if (!pvrdma_batch_backs_off(&batch, &backoff))
			pvrdma_batch_may_wait(&batch, &backoff, &post);
	}
	pvrdma_backoff_extend(&backoff);
	assert_int_equal(backoff.nposts_left, PVRDMA_BATCH_MIN_PENALTY);
}

static void test_a_child_can_close_an_inherited_context(void **state)
{
	struct ibv_qp *qp = open_batch();
	pid_t child = fork();
	int status;

	if (!child) {
		alarm(60);
		_exit(ibv_destroy_qp(qp) || ibv_close_device(bench.context) ||
		      fake_take_doorbells().send != LEAD);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	assert_int_equal(fake_expire_timer(), 1);
	assert_int_equal(fake_sends_fetched(qp), BURST);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_policy_matches_reference),
		BENCH_TEST(test_a_stream_shares_doorbells),
		BENCH_TEST(test_small_writes_cost_under_a_twentieth_of_an_exit),
		BENCH_TEST(test_signalling_every_write_costs_about_a_sixteenth),
		BENCH_TEST(test_a_long_chain_rings_at_once),
		BENCH_TEST(test_setting_chooses_what_waits),
		BENCH_TEST(test_replaced_receives_share_doorbells),
		BENCH_TEST(test_what_ends_a_batch),
		BENCH_TEST(test_a_short_poll_ends_a_batch),
		BENCH_TEST(test_the_driver_rings_for_an_abandoned_batch),
		BENCH_TEST(test_a_post_joins_no_batch_that_has_been_rung_for),
		BENCH_TEST(test_a_process_can_stop_as_it_rings),
		BENCH_TEST(test_only_a_stopped_timer_takes_a_system_call),
		BENCH_TEST(test_posts_ring_at_once_if_the_timer_cannot_start),
		BENCH_TEST(test_posts_ring_at_once_on_a_driver_with_no_backstop),
		BENCH_TEST(test_the_whole_context_backs_off),
		BENCH_TEST(test_a_stream_that_loses_its_cpu_does_not_back_off),
		BENCH_TEST(test_a_queue_rings_at_once_while_another_has_its_slot),
		cmocka_unit_test(test_saved_doorbells_reduce_the_penalty),
		BENCH_TEST(test_a_child_can_close_an_inherited_context),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
