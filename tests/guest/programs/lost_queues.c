// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* How a program learns that a reset has destroyed its queues, wherever it is waiting. */

#include <poll.h>

#include "lib/check.h"
#include "lib/cue.h"
#include "lib/loopback.h"
#include "lib/queues.h"

#define NPOSTS 3
#define FIRST_RECEIVE_ID 100

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_comp_channel *channel;
static struct ibv_cq *cq;

static struct ibv_qp_init_attr qp_attributes(struct ibv_cq *its_cq)
{
	return (struct ibv_qp_init_attr){
		.send_cq = its_cq,
		.recv_cq = its_cq,
		.qp_type = IBV_QPT_RC,
		.cap = { 2 * NPOSTS, 2 * NPOSTS, 1, 1, 0 },
	};
}

static struct ibv_qp *create_qp(void)
{
	struct ibv_qp_init_attr attr = qp_attributes(cq);

	return MUST(ibv_create_qp(pd, &attr));
}

static int try_move(struct ibv_qp *qp, enum ibv_qp_state state)
{
	return ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE);
}

/* Only the last send is signalled, but a flush reports them all. */
static void post_requests(struct ibv_qp *qp)
{
	for (int i = 0; i < NPOSTS; i++) {
		struct ibv_recv_wr receive = { .wr_id = FIRST_RECEIVE_ID + i }, *bad_receive;
		struct ibv_send_wr send = { .wr_id = i, .opcode = IBV_WR_SEND }, *bad_send;

		send.send_flags = i == NPOSTS - 1 ? IBV_SEND_SIGNALED : 0;
		CHECK_EQ(ibv_post_recv(qp, &receive, &bad_receive), 0);
		CHECK_EQ(ibv_post_send(qp, &send, &bad_send), 0);
	}
}

/* Its peer posts nothing and RNR retries never run out, so its requests stay outstanding. */
static struct ibv_qp *create_stalled_qp(void)
{
	struct ibv_ah_attr route = route_to_self(context);
	struct ibv_qp *qp = create_qp(), *peer = create_qp();
	struct ibv_wc wc;

	qp_to_init(qp);
	qp_to_init(peer);
	qp_to_rts(qp, &route, peer->qp_num);
	qp_to_rts(peer, &route, qp->qp_num);
	post_requests(qp);
	CHECK_EQ(ibv_poll_cq(cq, 1, &wc), 0);
	return qp;
}

/* Each request of post_requests() once, in the order of its queue, and nothing else. */
static void expect_flush(const struct ibv_qp *qp)
{
	uint64_t send_id = 0, receive_id = FIRST_RECEIVE_ID;
	struct ibv_wc wc;

	for (int i = 0; i < 2 * NPOSTS; i++) {
		wc = next_completion(cq);
		CHECK_EQ(wc.status, IBV_WC_WR_FLUSH_ERR);
		CHECK_EQ(wc.qp_num, qp->qp_num);
		CHECK_EQ(wc.wr_id, wc.wr_id < FIRST_RECEIVE_ID ? send_id++ : receive_id++);
	}
	CHECK_EQ(send_id, NPOSTS);
	CHECK_EQ(ibv_poll_cq(cq, 1, &wc), 0);
}

static void await_completion_event(void)
{
	struct ibv_cq *woken;
	void *cq_context;

	CHECK(!ibv_get_cq_event(channel, &woken, &cq_context));
	CHECK(woken == cq);
	ibv_ack_cq_events(cq, 1);
}

static bool is_readable(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0);
}

static void poll_for_flush(void)
{
	struct ibv_qp *qp = create_stalled_qp();

	say_ready();
	expect_flush(qp);
	post_requests(qp);
	expect_flush(qp);
}

static void sleep_until_event(void)
{
	create_stalled_qp();
	CHECK_EQ(ibv_req_notify_cq(cq, 0), 0);
	say_ready();
	await_completion_event();
}

/* The second event cannot come from the device, which has forgotten the CQ. */
static void sleep_for_flush(void)
{
	struct ibv_qp *qp = create_stalled_qp();

	CHECK_EQ(ibv_req_notify_cq(cq, 0), 0);
	say_ready();
	await_completion_event();
	expect_flush(qp);

	await_cue();
	CHECK_EQ(ibv_req_notify_cq(cq, 0), 0);
	CHECK(!is_readable(channel->fd));
	post_requests(qp);
	await_completion_event();
	expect_flush(qp);
}

struct expected_event {
	enum ibv_event_type type;
	const struct ibv_qp *qp;
	int times_seen;
};

/* Each once, in any order, and no other but those of the port. */
static void expect_events(struct expected_event *expected, size_t count)
{
	while (is_readable(context->async_fd)) {
		struct ibv_async_event event;
		size_t i = 0;

		CHECK(!ibv_get_async_event(context, &event));
		ibv_ack_async_event(&event);
		if (event.event_type == IBV_EVENT_PORT_ERR ||
		    event.event_type == IBV_EVENT_PORT_ACTIVE)
			continue;
		while (i < count && (expected[i].type != event.event_type ||
				     (expected[i].qp && expected[i].qp != event.element.qp)))
			i++;
		if (i == count)
			error(1, 0, "an event too many: %s", ibv_event_type_str(event.event_type));
		expected[i].times_seen++;
	}
	for (size_t i = 0; i < count; i++)
		CHECK_EQ(expected[i].times_seen, 1);
}

static void read_async_events(void)
{
	struct queues with_srq = queues_create(pd, IBV_QPT_RC);
	struct ibv_qp *in_init = create_qp(), *in_error = create_qp();
	struct expected_event expected[] = {
		{ .type = IBV_EVENT_DEVICE_FATAL },
		{ .type = IBV_EVENT_QP_FATAL, .qp = in_init },
		{ .type = IBV_EVENT_QP_FATAL, .qp = with_srq.qp },
		{ .type = IBV_EVENT_QP_LAST_WQE_REACHED, .qp = with_srq.qp },
	};

	create_qp(); /* This one stays in RESET. */
	qp_to_init(in_init);
	qp_to_init(in_error);
	CHECK_EQ(try_move(in_error, IBV_QPS_ERR), 0);
	say_ready();
	await_cue();
	expect_events(expected, ARRAY_SIZE(expected));
}

static void call_verbs_on_them(void)
{
	struct queues old = queues_create(pd, IBV_QPT_RC);
	struct ibv_qp_init_attr on_old_cq = qp_attributes(old.cq), on_old_srq;
	struct ibv_srq_attr limit = { .srq_limit = 1 };

	say_ready();
	await_cue();
	CHECK_EQ(qp_state(old.qp), IBV_QPS_ERR);
	CHECK_EQ(try_move(old.qp, IBV_QPS_ERR), 0);
	CHECK_EQ(try_move(old.qp, IBV_QPS_RESET), EIO);
	CHECK_EQ(ibv_modify_srq(old.srq, &limit, IBV_SRQ_LIMIT), EIO);
	CHECK_REFUSED(ibv_create_qp(pd, &on_old_cq), EIO);

	on_old_srq = qp_attributes(MUST(ibv_create_cq(context, 1, NULL, NULL, 0)));
	on_old_srq.srq = old.srq;
	CHECK_REFUSED(ibv_create_qp(pd, &on_old_srq), EIO);
	queues_destroy(&old);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "poll_for_flush", poll_for_flush },
		{ "sleep_until_event", sleep_until_event },
		{ "sleep_for_flush", sleep_for_flush },
		{ "read_async_events", read_async_events },
		{ "call_verbs_on_them", call_verbs_on_them },
		{},
	};

	context = open_device();
	pd = MUST(ibv_alloc_pd(context));
	channel = MUST(ibv_create_comp_channel(context));
	cq = MUST(ibv_create_cq(context, 4 * NPOSTS, NULL, channel, 0));
	run_case(argc, argv, cases);
	return 0;
}
