// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The RDMA core's passes over a CQ. A case keeps the CQ's events from the core, and starts each
 * pass itself once the completions are there. Its runner checks the doorbells that the device saw.
 */

#include <linux/delay.h>
#include <linux/pci.h>

#include "loopback.h"

#define NARRIVALS 4
#define CORE_BATCH 16 /* IB_POLL_BATCH */
#define LONGER_THAN_BACKOFF_MS 200

struct client {
	struct kunit *test;
	struct loopback *loop;
	ib_comp_handler start_pass;
	struct ib_cqe cqe;
	void (*handle)(struct client *client);
	int nhandled;
	int nwrites;
	struct work_struct work;
};

static void on_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	struct client *client = container_of(wc->wr_cqe, struct client, cqe);

	KUNIT_EXPECT_EQ(client->test, wc->status, IB_WC_SUCCESS);
	if (client->handle)
		client->handle(client);
	client->nhandled++;
}

static struct client *open_client(struct kunit *test, enum ib_poll_context context,
				  void (*handle)(struct client *))
{
	struct client *client = kunit_kzalloc(test, sizeof(*client), GFP_KERNEL);
	struct loopback *loop = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, client);
	*client = (struct client){ .test = test, .loop = loop, .handle = handle };
	client->cqe.done = on_completion;
	loop->depth = 2 * CORE_BATCH;
	ib_free_cq(loop->cq);
	client->start_pass = loopback_add_cq(test, context);
	loopback_open(test, IB_QPS_RTS);
	return client;
}

static void post_receive(struct client *client)
{
	struct loopback *loop = client->loop;
	struct ib_sge sge = loopback_sge(loop, PAGE_SIZE, 1);
	struct ib_recv_wr wr = { .wr_cqe = &client->cqe, .sg_list = &sge, .num_sge = 1 };

	KUNIT_EXPECT_EQ(client->test, loopback_post_recv(loop, &wr), 0);
}

static void post(struct client *client, enum ib_wr_opcode opcode, int flags)
{
	struct ib_sge sge = loopback_sge(client->loop, 0, 1);
	struct ib_rdma_wr wr = { { .wr_cqe = &client->cqe, .sg_list = &sge } };

	wr.wr.opcode = opcode;
	wr.wr.send_flags = flags;
	wr.wr.num_sge = opcode == IB_WR_SEND;
	KUNIT_EXPECT_EQ(client->test, ib_post_send(client->loop->qp, &wr.wr, NULL), 0);
}

/* This leaves no completion. */
static void post_write(struct client *client)
{
	post(client, IB_WR_RDMA_WRITE, 0);
}

static void cause_arrivals(struct client *client, int count)
{
	unsigned long timeout = msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);

	while (count--) {
		post_receive(client);
		post(client, IB_WR_SEND, 0);
	}
	KUNIT_ASSERT_GT_MSG(client->test,
			    wait_for_completion_timeout(&client->loop->cq_event, timeout), 0,
			    "the CQ was not armed");
}

/* The runner looks at what the device sees between two queries. */
static void mark_trace(struct client *client)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	KUNIT_ASSERT_EQ(client->test, ib_query_qp(client->loop->qp, &attr, IB_QP_STATE, &init), 0);
}

/* irq_poll is idle for a moment at each arm, and a grace period waits for a running softirq. */
static void wait_for_softirq(struct client *client)
{
	int nhandled;

	do {
		nhandled = READ_ONCE(client->nhandled);
		synchronize_rcu();
	} while (test_bit(IRQ_POLL_F_SCHED, &client->loop->cq->iop.state) ||
		 nhandled != READ_ONCE(client->nhandled));
	synchronize_rcu();
}

static void run_pass(struct client *client)
{
	struct ib_cq *cq = client->loop->cq;

	local_bh_disable();
	client->start_pass(cq, cq->cq_context);
	local_bh_enable();

	if (cq->poll_ctx == IB_POLL_SOFTIRQ)
		wait_for_softirq(client);
	else
		while (flush_work(&cq->work))
			;
}

static void trace_pass(struct client *client, int narrivals)
{
	int nhandled = client->nhandled;

	if (narrivals)
		cause_arrivals(client, narrivals);
	mark_trace(client);
	run_pass(client);
	mark_trace(client);
	KUNIT_EXPECT_GE_MSG(client->test, client->nhandled - nhandled, narrivals,
			    "a completion was stranded");
}

static void a_pass_leaves_no_completion_behind(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_WORKQUEUE, NULL), NARRIVALS);
}

static void only_an_event_makes_a_pass_arm_again(struct kunit *test)
{
	struct client *client = open_client(test, IB_POLL_WORKQUEUE, NULL);

	trace_pass(client, 1);
	trace_pass(client, 0);
	trace_pass(client, 1);
	cause_arrivals(client, 1);
}

/* The test's runner has excused the objects that are alive at the reset. */
static void a_reset_makes_a_pass_arm_again(struct kunit *test)
{
	unsigned long timeout = msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	struct client *client = open_client(test, IB_POLL_WORKQUEUE, NULL);
	struct loopback *loop = client->loop;
	struct pci_dev *pdev = to_pci_dev(loop->device->dev.parent);

	trace_pass(client, 1);
	ib_destroy_qp(loop->qp);
	loop->qp = NULL;
	pdev->driver->err_handler->reset_prepare(pdev);
	pdev->driver->err_handler->reset_done(pdev);
	KUNIT_ASSERT_GT(test, wait_for_completion_timeout(&loop->cq_event, timeout), 0);

	loopback_open(test, IB_QPS_RTS);
	trace_pass(client, 0);
	cause_arrivals(client, 1);
}

static void an_event_with_no_completion_is_polled_for(struct kunit *test)
{
	struct client *client = open_client(test, IB_POLL_WORKQUEUE, NULL);

	post_receive(client);
	trace_pass(client, 0);
}

static void write_again(struct client *client)
{
	if (client->nhandled < client->nwrites)
		post(client, IB_WR_RDMA_WRITE, IB_SEND_SIGNALED);
}

/* Each write's completion is in the ring by the time its handler returns. */
static void trace_chain_of_writes(struct client *client, int nwrites)
{
	client->nhandled = 0;
	client->nwrites = nwrites;
	trace_pass(client, 1);
	KUNIT_EXPECT_EQ(client->test, client->nhandled, 1 + nwrites);
}

static void a_cq_with_entries_is_not_armed(struct kunit *test)
{
	trace_chain_of_writes(open_client(test, IB_POLL_WORKQUEUE, write_again), 2);
}

static void only_a_long_pass_asks_for_held_completions(struct kunit *test)
{
	struct client *client = open_client(test, IB_POLL_WORKQUEUE, write_again);

	trace_chain_of_writes(client, 8);
	trace_chain_of_writes(client, 3);
}

static void receives_share_a_doorbell(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_SOFTIRQ, post_receive), NARRIVALS);
}

static void receives_of_an_srq_share_a_doorbell(struct kunit *test)
{
	loopback_add_srq(test);
	trace_pass(open_client(test, IB_POLL_WORKQUEUE, post_receive), NARRIVALS);
}

static void sends_share_a_doorbell(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_WORKQUEUE, post_write), NARRIVALS);
}

static void post_two_receives(struct client *client)
{
	post_receive(client);
	post_receive(client);
}

static void one_arrival_shares_nothing(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_SOFTIRQ, post_two_receives), 1);
}

static void an_unbound_worker_shares_nothing(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_UNBOUND_WORKQUEUE, post_receive), 2);
}

static void a_softirq_batch_is_never_full(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_SOFTIRQ, post_receive), CORE_BATCH);
}

static void receive_then_write(struct client *client)
{
	post_receive(client);
	post_write(client);
}

static void receives_ring_before_a_send_is_published(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_SOFTIRQ, receive_then_write), 2);
}

static void write_from_worker(struct work_struct *work)
{
	post_write(container_of(work, struct client, work));
}

static void receive_then_write_elsewhere(struct client *client)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);

	if (client->nhandled)
		return;

	post_receive(client);
	schedule_work_on(cpumask_any_but(cpu_online_mask, smp_processor_id()), &client->work);
	while (work_busy(&client->work) && time_before(jiffies, deadline))
		cpu_relax();
}

static void receives_ring_before_a_send_on_another_cpu(struct kunit *test)
{
	struct client *client = open_client(test, IB_POLL_SOFTIRQ, receive_then_write_elsewhere);

	INIT_WORK(&client->work, write_from_worker);
	trace_pass(client, 2);
	flush_work(&client->work);
	/* The next case expects receives to share doorbells again. */
	msleep(LONGER_THAN_BACKOFF_MS);
}

static void send_and_sleep(struct client *client)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	u8 *sent = client->loop->buffer, *received = sent + PAGE_SIZE;

	if (client->nhandled)
		return;

	*sent = 37;
	post_receive(client);
	post(client, IB_WR_SEND, 0);
	while (READ_ONCE(*received) != *sent && time_before(jiffies, deadline))
		fsleep(5000);
	KUNIT_EXPECT_EQ_MSG(client->test, *received, *sent, "the send waited for its handler");
}

static void a_handler_may_sleep_for_its_own_post(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_WORKQUEUE, send_and_sleep), 2);
}

static void write_and_poll(struct client *client)
{
	struct ib_wc wc;

	post(client, IB_WR_RDMA_WRITE, IB_SEND_SIGNALED);
	KUNIT_EXPECT_EQ_MSG(client->test, ib_poll_cq(client->loop->cq, 1, &wc), 1,
			    "the write waited for its handler");
}

static void a_handler_may_poll_for_its_own_post(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_SOFTIRQ, write_and_poll), 2);
}

static void write_and_modify(struct client *client)
{
	struct ib_qp_attr attr = { .min_rnr_timer = 1 };

	if (client->nhandled)
		return;

	post_write(client);
	KUNIT_EXPECT_EQ(client->test, ib_modify_qp(client->loop->qp, &attr, IB_QP_MIN_RNR_TIMER),
			0);
}

static void doorbells_ring_before_a_command(struct kunit *test)
{
	trace_pass(open_client(test, IB_POLL_WORKQUEUE, write_and_modify), 2);
}

static struct kunit_case cases[] = { KUNIT_CASE(a_pass_leaves_no_completion_behind),
				     KUNIT_CASE(only_an_event_makes_a_pass_arm_again),
				     KUNIT_CASE(a_reset_makes_a_pass_arm_again),
				     KUNIT_CASE(an_event_with_no_completion_is_polled_for),
				     KUNIT_CASE(a_cq_with_entries_is_not_armed),
				     KUNIT_CASE(only_a_long_pass_asks_for_held_completions),
				     KUNIT_CASE(receives_share_a_doorbell),
				     KUNIT_CASE(receives_of_an_srq_share_a_doorbell),
				     KUNIT_CASE(sends_share_a_doorbell),
				     KUNIT_CASE(one_arrival_shares_nothing),
				     KUNIT_CASE(an_unbound_worker_shares_nothing),
				     KUNIT_CASE(a_softirq_batch_is_never_full),
				     KUNIT_CASE(receives_ring_before_a_send_is_published),
				     KUNIT_CASE(receives_ring_before_a_send_on_another_cpu),
				     KUNIT_CASE(a_handler_may_sleep_for_its_own_post),
				     KUNIT_CASE(a_handler_may_poll_for_its_own_post),
				     KUNIT_CASE(doorbells_ring_before_a_command),
				     {} };

static struct kunit_suite suite = LOOPBACK_SUITE("pvrdma_pass", cases);
kunit_test_suite(suite);
