// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Prints, as JSON, the instructions and the locked instructions of each verb of a ping-pong in
 * loopback. A count includes the caller's work of building the request and checking the result.
 */

#include <stdio.h>

#include "lib/check.h"
#include "lib/loopback.h"
#include "lib/stepper.h"
#include "lib/timing.h"

#define MESSAGE_SIZE TIMING_INLINE
#define WARM_UP_ROUNDS 4

static struct endpoint self;
static struct ibv_qp *qp;
static struct ibv_qp_ex *qpx; /* NULL if the provider has no ibv_wr_*() */

static struct ibv_sge message(void)
{
	return (struct ibv_sge){ (uintptr_t)self.buffer, MESSAGE_SIZE, self.mr->lkey };
}

static void post_recv(void)
{
	struct ibv_sge sge = message();
	struct ibv_recv_wr *bad_wr, wr = { .wr_id = 1, .sg_list = &sge, .num_sge = 1 };

	CHECK_EQ(ibv_post_recv(qp, &wr, &bad_wr), 0);
}

static void post_with_flags(unsigned int flags)
{
	struct ibv_sge sge = message();
	struct ibv_send_wr *bad_wr, wr = {
		.wr_id = 1,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED | flags,
	};

	CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
}

static void post_send(void)
{
	post_with_flags(0);
}

static void post_inline(void)
{
	post_with_flags(IBV_SEND_INLINE);
}

static void wr_send(void)
{
	ibv_wr_start(qpx);
	qpx->wr_id = 1;
	qpx->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_send(qpx);
	ibv_wr_set_sge(qpx, self.mr->lkey, (uintptr_t)self.buffer, MESSAGE_SIZE);
	CHECK_EQ(ibv_wr_complete(qpx), 0);
}

static void poll_one(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	CHECK_EQ(ibv_poll_cq(cq, 1, &wc), 1);
	CHECK_EQ(wc.status, IBV_WC_SUCCESS);
	CHECK_EQ(wc.wr_id, 1);
}

static void poll_send(void)
{
	poll_one(qp->send_cq);
}

static void poll_recv(void)
{
	poll_one(qp->recv_cq);
}

static void report(const char *name, void (*verb)(void))
{
	static const char *separator = "{";
	struct steps steps = count_steps(verb);

	printf("%s\"%s\": [%u, %u]", separator, name, steps.instructions, steps.locked);
	separator = ",\n";
}

/* The first rounds bind symbols, and show the provider that this is a ping-pong. */
static void warm_up(void (*send)(void))
{
	for (int round = 0; round < WARM_UP_ROUNDS; round++) {
		post_recv();
		send();
		poll_send();
		poll_recv();
	}
}

static void report_send(const char *name, void (*send)(void))
{
	warm_up(send);
	post_recv();
	report(name, send);
	poll_send();
	poll_recv();
}

static struct ibv_cq *create_cq(void)
{
	return MUST(ibv_create_cq(self.context, TIMING_DEPTH, NULL, NULL, 0));
}

int main(void)
{
	self = loopback_open(IBV_QPT_RC, 4096);
	qp = timing_modern_qp(&self, create_cq(), create_cq(), &qpx);
	timing_connect(&self, qp, qp);

	/* As a program does, keep the receive queue full but for the one that is replaced. */
	for (int i = 1; i < TIMING_RECV_DEPTH; i++)
		post_recv();
	warm_up(post_send);
	report("post_recv", post_recv);
	report("post_send", post_send);
	report("poll_send", poll_send);
	report("poll_recv", poll_recv);
	report_send("post_inline", post_inline);
	if (qpx)
		report_send("wr_send", wr_send);
	puts("}");
	return 0;
}
