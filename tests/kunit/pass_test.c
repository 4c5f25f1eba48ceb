// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The RDMA core's passes over a CQ. A case keeps the CQ's events from the core, and starts each
 * pass itself once the completions are there. Its runner checks the doorbells that the device saw.
 */

#include <linux/delay.h>
#include <linux/pci.h>

#include "loopback.h"

#define NARRIVALS 4
#define CORE_POLL_SIZE 16 /* IB_POLL_BATCH */
#define LONGER_THAN_BACKOFF_MS 200

struct ulp {
	struct kunit *test;
	struct loopback *loop;
	ib_comp_handler start_pass;
	struct ib_cqe cqe;
	void (*handle)(struct ulp *ulp);
	int nhandled;
	int nwrites;
	struct work_struct work;
};

static void on_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	struct ulp *ulp = container_of(wc->wr_cqe, struct ulp, cqe);

	KUNIT_EXPECT_EQ(ulp->test, wc->status, IB_WC_SUCCESS);
	if (ulp->handle)
		ulp->handle(ulp);
	ulp->nhandled++;
}

static struct ulp *open_ulp(struct kunit *test, enum ib_poll_context context,
			    void (*handle)(struct ulp *))
{
	struct ulp *ulp = kunit_kzalloc(test, sizeof(*ulp), GFP_KERNEL);
	struct loopback *loop = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, ulp);
	*ulp = (struct ulp){ .test = test, .loop = loop, .handle = handle };
	ulp->cqe.done = on_completion;
	loop->depth = 2 * CORE_POLL_SIZE;
	ib_free_cq(loop->cq);
	ulp->start_pass = loopback_add_cq(test, context);
	loopback_open(test, IB_QPS_RTS);
	return ulp;
}

static void post_receive(struct ulp *ulp)
{
	struct loopback *loop = ulp->loop;
	struct ib_sge sge = loopback_sge(loop, PAGE_SIZE, 1);
	struct ib_recv_wr wr = { .wr_cqe = &ulp->cqe, .sg_list = &sge, .num_sge = 1 };

	KUNIT_EXPECT_EQ(ulp->test, loopback_post_recv(loop, &wr), 0);
}

static void post(struct ulp *ulp, enum ib_wr_opcode opcode, int flags)
{
	struct ib_sge sge = loopback_sge(ulp->loop, 0, 1);
	struct ib_rdma_wr wr = { { .wr_cqe = &ulp->cqe, .sg_list = &sge } };

	wr.wr.opcode = opcode;
	wr.wr.send_flags = flags;
	wr.wr.num_sge = opcode == IB_WR_SEND;
	KUNIT_EXPECT_EQ(ulp->test, ib_post_send(ulp->loop->qp, &wr.wr, NULL), 0);
}

/* Posts an unsignalled RDMA write, which gives no completion. */
static void post_write(struct ulp *ulp)
{
	post(ulp, IB_WR_RDMA_WRITE, 0);
}

static void cause_arrivals(struct ulp *ulp, int count)
{
	unsigned long timeout = msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);

	while (count--) {
		post_receive(ulp);
		post(ulp, IB_WR_SEND, 0);
	}
	KUNIT_ASSERT_GT_MSG(ulp->test, wait_for_completion_timeout(&ulp->loop->cq_event, timeout),
			    0, "the CQ was not armed");
}

/* Issues QUERY_QP as a mark. The runner checks the doorbells that come between two marks. */
static void mark_trace(struct ulp *ulp)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	KUNIT_ASSERT_EQ(ulp->test, ib_query_qp(ulp->loop->qp, &attr, IB_QP_STATE, &init), 0);
}

/* irq_poll is idle for a moment at each arm, and a grace period waits for a running softirq. */
static void wait_for_softirq(struct ulp *ulp)
{
	int nhandled;

	do {
		nhandled = READ_ONCE(ulp->nhandled);
		synchronize_rcu();
	} while (test_bit(IRQ_POLL_F_SCHED, &ulp->loop->cq->iop.state) ||
		 nhandled != READ_ONCE(ulp->nhandled));
	synchronize_rcu();
}

static void run_pass(struct ulp *ulp)
{
	struct ib_cq *cq = ulp->loop->cq;

	local_bh_disable();
	ulp->start_pass(cq, cq->cq_context);
	local_bh_enable();

	if (cq->poll_ctx == IB_POLL_SOFTIRQ)
		wait_for_softirq(ulp);
	else
		while (flush_work(&cq->work))
			;
}

static void trace_pass(struct ulp *ulp, int narrivals)
{
	int nhandled = ulp->nhandled;

	if (narrivals)
		cause_arrivals(ulp, narrivals);
	mark_trace(ulp);
	run_pass(ulp);
	mark_trace(ulp);
	KUNIT_EXPECT_GE_MSG(ulp->test, ulp->nhandled - nhandled, narrivals,
			    "a completion was stranded");
}

static void a_pass_leaves_no_completion_behind(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_WORKQUEUE, NULL), NARRIVALS);
}

static void only_an_event_makes_a_pass_arm_again(struct kunit *test)
{
	struct ulp *ulp = open_ulp(test, IB_POLL_WORKQUEUE, NULL);

	trace_pass(ulp, 1);
	trace_pass(ulp, 0);
	trace_pass(ulp, 1);
	cause_arrivals(ulp, 1);
}

/* The test's runner has excused the objects that are alive at the reset. */
static void a_reset_makes_a_pass_arm_again(struct kunit *test)
{
	unsigned long timeout = msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	struct ulp *ulp = open_ulp(test, IB_POLL_WORKQUEUE, NULL);
	struct loopback *loop = ulp->loop;
	struct pci_dev *pdev = to_pci_dev(loop->device->dev.parent);

	trace_pass(ulp, 1);
	ib_destroy_qp(loop->qp);
	loop->qp = NULL;
	pdev->driver->err_handler->reset_prepare(pdev);
	pdev->driver->err_handler->reset_done(pdev);
	KUNIT_ASSERT_GT(test, wait_for_completion_timeout(&loop->cq_event, timeout), 0);

	loopback_open(test, IB_QPS_RTS);
	trace_pass(ulp, 0);
	cause_arrivals(ulp, 1);
}

static void an_event_with_no_completion_is_polled_for(struct kunit *test)
{
	struct ulp *ulp = open_ulp(test, IB_POLL_WORKQUEUE, NULL);

	post_receive(ulp);
	trace_pass(ulp, 0);
}

static void write_again(struct ulp *ulp)
{
	if (ulp->nhandled < ulp->nwrites)
		post(ulp, IB_WR_RDMA_WRITE, IB_SEND_SIGNALED);
}

/* Each write's completion is in the ring by the time its handler returns. */
static void trace_chain_of_writes(struct ulp *ulp, int nwrites)
{
	ulp->nhandled = 0;
	ulp->nwrites = nwrites;
	trace_pass(ulp, 1);
	KUNIT_EXPECT_EQ(ulp->test, ulp->nhandled, 1 + nwrites);
}

static void a_cq_with_entries_is_not_armed(struct kunit *test)
{
	trace_chain_of_writes(open_ulp(test, IB_POLL_WORKQUEUE, write_again), 2);
}

static void only_a_long_pass_asks_for_held_completions(struct kunit *test)
{
	struct ulp *ulp = open_ulp(test, IB_POLL_WORKQUEUE, write_again);

	trace_chain_of_writes(ulp, 8);
	trace_chain_of_writes(ulp, 3);
}

static void receives_share_a_doorbell(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_SOFTIRQ, post_receive), NARRIVALS);
}

static void receives_of_an_srq_share_a_doorbell(struct kunit *test)
{
	loopback_add_srq(test);
	trace_pass(open_ulp(test, IB_POLL_WORKQUEUE, post_receive), NARRIVALS);
}

static void sends_share_a_doorbell(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_WORKQUEUE, post_write), NARRIVALS);
}

static void post_two_receives(struct ulp *ulp)
{
	post_receive(ulp);
	post_receive(ulp);
}

static void one_arrival_shares_nothing(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_SOFTIRQ, post_two_receives), 1);
}

static void an_unbound_worker_shares_nothing(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_UNBOUND_WORKQUEUE, post_receive), 2);
}

static void a_softirq_batch_is_never_full(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_SOFTIRQ, post_receive), CORE_POLL_SIZE);
}

static void receive_then_write(struct ulp *ulp)
{
	post_receive(ulp);
	post_write(ulp);
}

static void receives_ring_before_a_send_is_published(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_SOFTIRQ, receive_then_write), 2);
}

static void write_from_worker(struct work_struct *work)
{
	post_write(container_of(work, struct ulp, work));
}

static void receive_then_write_elsewhere(struct ulp *ulp)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);

	if (ulp->nhandled)
		return;

	post_receive(ulp);
	schedule_work_on(cpumask_any_but(cpu_online_mask, smp_processor_id()), &ulp->work);
	while (work_busy(&ulp->work) && time_before(jiffies, deadline))
		cpu_relax();
}

static void receives_ring_before_a_send_on_another_cpu(struct kunit *test)
{
	struct ulp *ulp = open_ulp(test, IB_POLL_SOFTIRQ, receive_then_write_elsewhere);

	INIT_WORK(&ulp->work, write_from_worker);
	trace_pass(ulp, 2);
	flush_work(&ulp->work);
	/* The next case expects receives to share doorbells again. */
	msleep(LONGER_THAN_BACKOFF_MS);
}

static void send_and_sleep(struct ulp *ulp)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	u8 *sent = ulp->loop->buffer, *received = sent + PAGE_SIZE;

	if (ulp->nhandled)
		return;

	*sent = 37;
	post_receive(ulp);
	post(ulp, IB_WR_SEND, 0);
	while (READ_ONCE(*received) != *sent && time_before(jiffies, deadline))
		fsleep(5000);
	KUNIT_EXPECT_EQ_MSG(ulp->test, *received, *sent, "the send waited for its handler");
}

static void a_handler_may_sleep_for_its_own_post(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_WORKQUEUE, send_and_sleep), 2);
}

static void write_and_poll(struct ulp *ulp)
{
	struct ib_wc wc;

	post(ulp, IB_WR_RDMA_WRITE, IB_SEND_SIGNALED);
	KUNIT_EXPECT_EQ_MSG(ulp->test, ib_poll_cq(ulp->loop->cq, 1, &wc), 1,
			    "the write waited for its handler");
}

static void a_handler_may_poll_for_its_own_post(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_SOFTIRQ, write_and_poll), 2);
}

static void write_and_modify(struct ulp *ulp)
{
	struct ib_qp_attr attr = { .min_rnr_timer = 1 };

	if (ulp->nhandled)
		return;

	post_write(ulp);
	KUNIT_EXPECT_EQ(ulp->test, ib_modify_qp(ulp->loop->qp, &attr, IB_QP_MIN_RNR_TIMER), 0);
}

static void doorbells_ring_before_a_command(struct kunit *test)
{
	trace_pass(open_ulp(test, IB_POLL_WORKQUEUE, write_and_modify), 2);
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
