// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Completion events, shared receive queues, and the flush after an error. */

#include <errno.h>
#include <poll.h>

#include "trial.h"

#define MESSAGE_SIZE 64
#define FLUSHED_RECEIVES 4

static const struct request small_send = { .opcode = IBV_WR_SEND, .length = MESSAGE_SIZE };
static const struct shape with_srq = { .shared = true };

static bool becomes_readable(int fd, int seconds)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 1000 * seconds) == 1;
}

/* The target sleeps and does not poll, so only an interrupt can wake it. */
static bool sleep_until_received(struct trial *trial, bool solicited_only)
{
	struct endpoint *end = &trial->end;
	int error = ibv_req_notify_cq(end->cq, solicited_only);
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *cookie;

	if (error)
		return trial_fail_call(trial, "ibv_req_notify_cq", error);
	if (!post_receive(trial, small_send) || !trial_meet(trial))
		return false;
	if (!becomes_readable(end->channel->fd, WAIT_SECONDS))
		return trial_fail(trial, "no event came in %d s", WAIT_SECONDS);
	if (ibv_get_cq_event(end->channel, &cq, &cookie))
		return trial_fail_call(trial, "ibv_get_cq_event", errno);

	ibv_ack_cq_events(cq, 1);
	return await(trial, IBV_WC_RECV, &wc) && pattern_check(trial, 0, MESSAGE_SIZE);
}

bool try_completion_event(struct trial *trial)
{
	struct request request = small_send;
	struct ibv_wc wc;

	request.flags = trial->argument;
	if (!endpoint_connect(trial, (struct shape){}))
		return false;
	if (!trial->initiator)
		return sleep_until_received(trial, request.flags & IBV_SEND_SOLICITED);

	pattern_fill(trial, MESSAGE_SIZE);
	return trial_meet(trial) && post_request(trial, request) && await(trial, IBV_WC_SEND, &wc);
}

bool try_srq(struct trial *trial)
{
	return endpoint_connect(trial, with_srq) &&
	       transfer(trial, (struct request){ .opcode = IBV_WR_SEND });
}

/* With the one that transfer() adds, two receives wait: the message then leaves too few. */
static bool arm_srq(struct trial *trial)
{
	struct ibv_srq_attr attr = { .srq_limit = 2 };
	int error;

	if (!post_receive(trial, small_send))
		return false;
	error = ibv_modify_srq(trial->end.srq, &attr, IBV_SRQ_LIMIT);
	return !error || trial_fail_call(trial, "ibv_modify_srq", error);
}

static bool await_srq_event(struct trial *trial)
{
	struct ibv_context *context = trial->end.context;
	struct ibv_async_event event;

	while (becomes_readable(context->async_fd, WAIT_SECONDS)) {
		if (ibv_get_async_event(context, &event))
			return trial_fail_call(trial, "ibv_get_async_event", errno);
		ibv_ack_async_event(&event);
		if (event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED)
			return true;
	}
	return trial_fail(trial, "no event came in %d s", WAIT_SECONDS);
}

bool try_srq_limit_event(struct trial *trial)
{
	if (!endpoint_connect(trial, with_srq))
		return false;
	if (trial->initiator)
		return transfer(trial, small_send);
	return arm_srq(trial) && transfer(trial, small_send) && await_srq_event(trial);
}

static bool await_flushes(struct trial *trial, int count)
{
	struct ibv_wc wc;

	for (int i = 0; i < count; i++) {
		if (!await_any(trial, &wc))
			return false;
		if (wc.status != IBV_WC_WR_FLUSH_ERR)
			return trial_fail(trial, "a request ended with \"%s\", not with a flush",
					  ibv_wc_status_str(wc.status));
	}
	return true;
}

/* Work from before the error must be flushed, and so must work from after it, as a drain posts. */
bool try_flush(struct trial *trial)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };
	int error;

	if (!endpoint_connect(trial, (struct shape){}))
		return false;
	for (int i = 1; i < FLUSHED_RECEIVES; i++)
		if (!post_receive(trial, small_send))
			return false;

	error = ibv_modify_qp(trial->end.qp, &attr, IBV_QP_STATE);
	if (error)
		return trial_fail_call(trial, "ibv_modify_qp", error);
	return post_receive(trial, small_send) && post_request(trial, small_send) &&
	       await_flushes(trial, FLUSHED_RECEIVES + 1);
}
