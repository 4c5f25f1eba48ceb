// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Completion events and asynchronous events. */

#include <poll.h>

#include "actions.h"
#include "process.h"

/* A QP in the error state, which completes any receive at once, and its CQ. */
static struct ibv_qp *fence_qp;
static struct ibv_cq *fence_cq;

void play_arm(const struct step *step)
{
	CHECK_EQ(ibv_req_notify_cq(self.cqs[step->arg.cq], step->arg.solicited), 0);
}

struct ibv_cq *next_event(void)
{
	struct ibv_cq *cq;
	void *number;

	CHECK(!ibv_get_cq_event(self.channel, &cq, &number));
	ibv_ack_cq_events(cq, 1);
	return cq;
}

/* By CQ, because the order between them depends on when the doorbells were rung. */
static void record_events(const struct step *step, const int *counts)
{
	for (int cq = 0; cq < MAX_OBJECTS; cq++)
		if (counts[cq])
			record(step, "cq %d events: %d", cq, counts[cq]);
}

/* Sleeps until @count completion events have come, with no other verbs call. */
void play_await_events(const struct step *step)
{
	int counts[MAX_OBJECTS] = {};

	for (; board->progress[step->index] < step->arg.count; board->progress[step->index]++)
		counts[(intptr_t)next_event()->cq_context]++;
	record_events(step, counts);
}

static void open_fence(void)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 } };
	struct ibv_qp_attr to_error = { .qp_state = IBV_QPS_ERR };

	fence_cq = MUST(ibv_create_cq(self.context, 1, NULL, self.channel, 0));
	attr.send_cq = fence_cq;
	attr.recv_cq = fence_cq;
	fence_qp = MUST(ibv_create_qp(self.pd, &attr));
	qp_to_init(fence_qp);
	CHECK_EQ(ibv_modify_qp(fence_qp, &to_error, IBV_QP_STATE), 0);
}

void events_close(void)
{
	if (!fence_qp)
		return;
	CHECK_EQ(ibv_destroy_qp(fence_qp), 0);
	CHECK_EQ(ibv_destroy_cq(fence_cq), 0);
}

/*
 * Records all completion events so far. No wait could show that there are no more, so this causes
 * one more and reads up to it: the device reports them through one ring, in order.
 */
void play_list_events(const struct step *step)
{
	struct ibv_recv_wr wr = {}, *bad_wr;
	int counts[MAX_OBJECTS] = {};
	struct ibv_cq *cq;
	struct ibv_wc wc;

	if (!fence_qp)
		open_fence();
	CHECK_EQ(ibv_req_notify_cq(fence_cq, 0), 0);
	CHECK_EQ(ibv_post_recv(fence_qp, &wr, &bad_wr), 0);
	while ((cq = next_event()) != fence_cq)
		counts[(intptr_t)cq->cq_context]++;
	poll_some(fence_cq, 1, &wc);
	record_events(step, counts);
}

/* The script's number for the object that an event is about, or 0. */
static intptr_t subject_of(const struct ibv_async_event *event)
{
	if (event->event_type == IBV_EVENT_SRQ_LIMIT_REACHED)
		return (intptr_t)event->element.srq->srq_context;
	if (event->event_type == IBV_EVENT_QP_LAST_WQE_REACHED)
		return (intptr_t)event->element.qp->qp_context;
	return 0;
}

/* Sleeps until @count asynchronous events have come, and also takes any that are there besides. */
void play_await_async(const struct step *step)
{
	struct pollfd more = { .fd = self.context->async_fd, .events = POLLIN };
	struct ibv_async_event event;

	for (int i = 0; i < step->arg.count || poll(&more, 1, 0) > 0; i++) {
		CHECK(!ibv_get_async_event(self.context, &event));
		record(step, "%s: %td", ibv_event_type_str(event.event_type), subject_of(&event));
		ibv_ack_async_event(&event);
	}
}
