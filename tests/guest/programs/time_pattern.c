// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * time_pattern NAME COUNT: repeats one pattern of verbs in loopback, COUNT times to settle and
 * COUNT times more, and prints the microseconds that each of the latter took.
 */

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/timing.h"

#define SIGNAL_EVERY (TIMING_DEPTH / 2)
#define SILENCE_US 200
#define MANY_QPS 1000
#define LARGE_REGION (256UL << 20)

static struct endpoint self;
static struct ibv_qp *qps[MANY_QPS];
static struct ibv_qp_ex *qpx; /* of qps[0]; NULL if the provider has no ibv_wr_*() */
static struct ibv_ah_attr route;
static void *region;
static double untimed_us;
static long nth, ntotal; /* the run under way, and how many there are */
static atomic_long ncompleted;

static void take_completion(struct ibv_cq *cq)
{
	CHECK_EQ(next_completion(cq).status, IBV_WC_SUCCESS);
}

static bool is_signalled(long request)
{
	return request % SIGNAL_EVERY == SIGNAL_EVERY - 1;
}

/* Polls only as often as it must to free the queue. */
static void write_then_spin(long first, int nwrites)
{
	for (int i = 0; i < nwrites; i++)
		timing_post(&self, self.qp, IBV_WR_RDMA_WRITE, i, is_signalled(first + i));
	timing_spin(&self, nwrites - 1);
	if (is_signalled(first + nwrites - 1))
		take_completion(self.cq);
}

static void post_then_spin(void)
{
	write_then_spin(nth, 1);
}

static void burst_then_silence(void)
{
	write_then_spin(nth * TIMING_BURST, TIMING_BURST);
	untimed_us -= now_us();
	usleep(SILENCE_US);
	untimed_us += now_us();
}

static void create_two_qps(void)
{
	for (int i = 0; i < 2; i++)
		qps[i] = timing_qp(&self, MUST(ibv_create_cq(self.context, 8, NULL, NULL, 0)));
	for (int i = 0; i < 2; i++)
		timing_connect(&self, qps[i], qps[!i]);
}

static void post_receive(struct ibv_qp *qp)
{
	struct ibv_sge sge = endpoint_sge(&self, 1024, 8);
	struct ibv_recv_wr *bad_wr, wr = { .sg_list = &sge, .num_sge = 1 };

	CHECK_EQ(ibv_post_recv(qp, &wr, &bad_wr), 0);
}

static void send_and_wait(struct ibv_qp *from, struct ibv_qp *to)
{
	post_receive(to);
	timing_post(&self, from, IBV_WR_SEND, 0, is_signalled(nth));
	take_completion(to->recv_cq);
	if (is_signalled(nth))
		take_completion(from->send_cq);
}

static void wait_on_other_cq(void)
{
	send_and_wait(qps[0], qps[1]);
}

static void ping_pong(void)
{
	send_and_wait(qps[0], qps[1]);
	send_and_wait(qps[1], qps[0]);
}

static void create_modern_qp(void)
{
	qps[0] = timing_modern_qp(&self, self.cq, self.cq, &qpx);
	timing_connect(&self, qps[0], qps[0]);
}

static void post_signalled_send(unsigned int flags)
{
	struct ibv_sge sge = endpoint_sge(&self, 0, TIMING_INLINE);
	struct ibv_send_wr *bad_wr, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED | flags,
	};

	CHECK_EQ(ibv_post_send(qps[0], &wr, &bad_wr), 0);
}

/* The stock provider ignores the flag. */
static void send_inline(void)
{
	post_receive(qps[0]);
	post_signalled_send(IBV_SEND_INLINE);
	take_completion(self.cq);
	take_completion(self.cq);
}

/* Falls back to ibv_post_send(), as a program must with the stock provider. */
static void send_by_builders(void)
{
	post_receive(qps[0]);
	if (qpx) {
		ibv_wr_start(qpx);
		qpx->wr_flags = IBV_SEND_SIGNALED;
		ibv_wr_send(qpx);
		ibv_wr_set_sge(qpx, self.mr->lkey, (uintptr_t)self.buffer, TIMING_INLINE);
		CHECK_EQ(ibv_wr_complete(qpx), 0);
	} else {
		post_signalled_send(0);
	}
	take_completion(self.cq);
	take_completion(self.cq);
}

static void *poll_all(void *unused)
{
	for (; ncompleted < ntotal; ncompleted++)
		take_completion(self.cq);
	return unused;
}

static void start_poller(void)
{
	pthread_t thread;

	CHECK_EQ(pthread_create(&thread, NULL, poll_all, NULL), 0);
}

/* In bursts, each of which waits until the other thread has seen it complete. */
static void post_and_poll_apart(void)
{
	timing_post(&self, self.qp, IBV_WR_RDMA_WRITE, 0, true);
	while ((nth + 1) % TIMING_BURST == 0 && ncompleted <= nth)
		;
}

static void create_many_qps(void)
{
	struct ibv_cq *cq = MUST(ibv_create_cq(self.context, MANY_QPS, NULL, NULL, 0));

	for (int i = 0; i < MANY_QPS; i++) {
		qps[i] = timing_qp(&self, cq);
		timing_connect(&self, qps[i], qps[i]);
	}
}

static void thousand_qps(void)
{
	timing_post(&self, qps[nth % MANY_QPS], IBV_WR_RDMA_WRITE, 0, true);
	for (int i = 0; (nth + 1) % MANY_QPS == 0 && i < MANY_QPS; i++)
		take_completion(qps[0]->send_cq);
}

static void poll_idle_cq(void)
{
	struct ibv_wc wc;

	CHECK_EQ(ibv_poll_cq(self.cq, 1, &wc), 0);
}

static void find_route(void)
{
	route = route_to(self.context, &self.remote.gid);
}

static void create_ah(void)
{
	CHECK_EQ(ibv_destroy_ah(MUST(ibv_create_ah(self.pd, &route))), 0);
}

static void map_region(void)
{
	region = mmap(NULL, LARGE_REGION, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		      0);
	CHECK(region != MAP_FAILED);
}

static void register_small(void)
{
	CHECK_EQ(ibv_dereg_mr(MUST(ibv_reg_mr(self.pd, region, 4096, ENDPOINT_ACCESS))), 0);
}

static void register_large(void)
{
	CHECK_EQ(ibv_dereg_mr(MUST(ibv_reg_mr(self.pd, region, LARGE_REGION, ENDPOINT_ACCESS))), 0);
}

static const struct pattern {
	const char *name;
	void (*run)(void);
	void (*set_up)(void);
} patterns[] = {
	{ "post_then_spin", post_then_spin, NULL },
	{ "burst_then_silence", burst_then_silence, NULL },
	{ "wait_on_other_cq", wait_on_other_cq, create_two_qps },
	{ "ping_pong", ping_pong, create_two_qps },
	{ "send_inline", send_inline, create_modern_qp },
	{ "send_by_builders", send_by_builders, create_modern_qp },
	{ "post_and_poll_apart", post_and_poll_apart, start_poller },
	{ "thousand_qps", thousand_qps, create_many_qps },
	{ "poll_idle_cq", poll_idle_cq, NULL },
	{ "create_ah", create_ah, find_route },
	{ "register_small", register_small, map_region },
	{ "register_large", register_large, map_region },
};

static double time_runs(const struct pattern *pattern, long end)
{
	double start_us = now_us();

	untimed_us = 0;
	for (; nth < end; nth++)
		pattern->run();
	return now_us() - start_us - untimed_us;
}

int main(int argc, char **argv)
{
	const struct pattern *pattern = patterns;
	long count;

	CHECK_EQ(argc, 3);
	while (strcmp(pattern->name, argv[1]))
		CHECK(++pattern < patterns + ARRAY_SIZE(patterns));
	count = atol(argv[2]);
	ntotal = 2 * count;

	self = endpoint_open(IBV_QPT_RC, TIMING_DEPTH, 1, 4096);
	endpoint_connect(&self, endpoint_address(&self));
	if (pattern->set_up)
		pattern->set_up();
	time_runs(pattern, count);
	printf("%.3f\n", time_runs(pattern, ntotal) / (count ?: 1));
	return 0;
}
