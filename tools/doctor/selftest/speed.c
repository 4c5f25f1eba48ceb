// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Message rate and latency. A true argument turns batching on. No figure is too low to pass. */

#include <stdlib.h>
#include <sys/param.h>

#include "trial.h"

#define MEASURE_SECONDS 0.25
#define MESSAGE_SIZE 8
#define BURST 128

/* A ping of this length is the last, and gets no answer. */
#define FAREWELL_SIZE 1

/* The provider reads its setting when a context is opened. */
static bool connect_for_speed(struct trial *trial, struct shape shape)
{
	if (trial->argument && trial->side->adapter->provider.state != PROVIDER_OURS)
		return trial_pass_over(trial, "the stock provider does not batch");
	if (trial->argument && !adapter_has_backstop(trial->side->adapter))
		return trial_pass_over(trial, "this driver has no backstop, so nothing is batched");
	if (setenv("PVRDMA_BATCH", trial->argument ? "send" : "off", true))
		out_of_memory();
	return endpoint_connect(trial, shape);
}

/* One request for each call, as most programs post them. */
static bool write_burst(struct trial *trial, uint32_t count)
{
	struct request request = { .opcode = IBV_WR_RDMA_WRITE, .length = MESSAGE_SIZE };
	struct ibv_wc wc;

	for (uint32_t i = 1; i <= count; i++) {
		request.unsignalled = i < count;
		if (!post_request(trial, request))
			return false;
	}
	return await(trial, IBV_WC_RDMA_WRITE, &wc);
}

bool try_rate(struct trial *trial)
{
	struct shape shape = { .depth = MIN(BURST, trial->limits->max_qp_wr) };
	double start, elapsed, messages = 0;

	if (!connect_for_speed(trial, shape))
		return false;
	if (!trial->initiator)
		return trial_meet(trial) && pattern_check(trial, 0, MESSAGE_SIZE);

	pattern_fill(trial, MESSAGE_SIZE);
	start = seconds_now();
	do {
		if (!write_burst(trial, shape.depth))
			return false;
		messages += shape.depth;
		elapsed = seconds_now() - start;
	} while (elapsed < MEASURE_SECONDS);

	return trial_meet(trial) && trial_note(trial, "%.0f writes of %d bytes a second",
					       messages / elapsed, MESSAGE_SIZE);
}

static struct request ping_of(uint32_t length)
{
	return (struct request){ .opcode = IBV_WR_SEND, .length = length };
}

/* Waits for this many completions, of sends and receives in any order. Notes the last arrival. */
static bool await_pings(struct trial *trial, int count, uint32_t *length)
{
	struct ibv_wc wc;

	for (int i = 0; i < count; i++) {
		if (!await_any(trial, &wc))
			return false;
		if (wc.status != IBV_WC_SUCCESS)
			return trial_fail(trial, "it completed with \"%s\"",
					  ibv_wc_status_str(wc.status));
		if (wc.opcode == IBV_WC_RECV)
			*length = wc.byte_len;
	}
	return true;
}

static bool answer_pings(struct trial *trial)
{
	double deadline = seconds_now() + MEASURE_SECONDS + 2 * WAIT_SECONDS;
	struct request ping = ping_of(MESSAGE_SIZE);
	uint32_t length = 0;

	if (!post_receive(trial, ping) || !trial_meet(trial) || !await_pings(trial, 1, &length))
		return false;
	while (length != FAREWELL_SIZE) {
		if (seconds_now() > deadline)
			return trial_fail(trial, "the pings did not end");
		if (!post_receive(trial, ping) || !post_request(trial, ping) ||
		    !await_pings(trial, 2, &length))
			return false;
	}
	return true;
}

bool try_latency(struct trial *trial)
{
	struct request ping = ping_of(MESSAGE_SIZE);
	double start, elapsed, trips = 0;
	uint32_t length;

	if (!connect_for_speed(trial, (struct shape){}))
		return false;
	if (!trial->initiator)
		return answer_pings(trial);
	if (!trial_meet(trial))
		return false;

	start = seconds_now();
	do {
		if (!post_receive(trial, ping) || !post_request(trial, ping) ||
		    !await_pings(trial, 2, &length))
			return false;
		trips++;
		elapsed = seconds_now() - start;
	} while (elapsed < MEASURE_SECONDS);

	return post_request(trial, ping_of(FAREWELL_SIZE)) && await_pings(trial, 1, &length) &&
	       trial_note(trial, "%.1f us one way, the mean of %.0f round trips",
			  elapsed / trips / 2 * 1e6, trips);
}
