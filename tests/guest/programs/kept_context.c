// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a program can do after a reset with the context and the PD that it had before. */

#include "lib/check.h"
#include "lib/cue.h"
#include "lib/loopback.h"
#include "lib/notes.h"
#include "lib/queues.h"

#define MANY_CQS 260

static struct ibv_pd *pd;

static void await_reset(void)
{
	say_ready();
	await_cue();
}

static void check_new_queues(struct ibv_pd *in_pd, enum ibv_qp_type type, struct ibv_ah *ah)
{
	struct queues queues = queues_create(in_pd, type);

	queues_check_traffic(&queues, ah);
	queues_destroy(&queues);
}

static void connect_again(void)
{
	struct queues old = queues_create(pd, IBV_QPT_RC);

	queues_check_traffic(&old, NULL);
	await_reset();
	check_new_queues(pd, IBV_QPT_RC, NULL);
	check_new_queues(MUST(ibv_alloc_pd(pd->context)), IBV_QPT_RC, NULL);
	queues_destroy(&old);
}

/*
 * An address vector holds its PD's handle, which the device checks. The PDs are used in the
 * opposite order after the reset, so at least one of them has a new handle.
 */
static void send_datagrams_again(void)
{
	struct ibv_pd *pds[] = { pd, MUST(ibv_alloc_pd(pd->context)) };
	struct ibv_ah_attr route = route_to_self(pd->context);
	struct ibv_ah *old_ahs[ARRAY_SIZE(pds)];

	for (size_t i = 0; i < ARRAY_SIZE(pds); i++)
		old_ahs[i] = MUST(ibv_create_ah(pds[i], &route));
	await_reset();
	for (size_t i = ARRAY_SIZE(pds); i--;) {
		check_new_queues(pds[i], IBV_QPT_UD, old_ahs[i]);
		check_new_queues(pds[i], IBV_QPT_UD, MUST(ibv_create_ah(pds[i], &route)));
	}
}

/*
 * After a reset the device knows no context for the doorbell page, so the first arm must not reach
 * it. New queues bring the page back, and with it the old queues' doorbells.
 */
static void use_old_queues(void)
{
	struct ibv_send_wr send = { .opcode = IBV_WR_RDMA_WRITE }, *bad_wr;
	struct queues old = queues_create(pd, IBV_QPT_RC), new;
	struct ibv_wc wc;

	await_reset();
	CHECK_EQ(ibv_req_notify_cq(old.cq, 0), 0);
	new = queues_create(pd, IBV_QPT_RC);
	CHECK_EQ(try_receive(old.qp, 0, (struct ibv_sge){}), 0);
	CHECK_EQ(ibv_post_send(old.qp, &send, &bad_wr), 0);
	CHECK_EQ(ibv_req_notify_cq(old.cq, 0), 0);
	while (ibv_poll_cq(old.cq, 1, &wc))
		CHECK_EQ(wc.status, IBV_WC_WR_FLUSH_ERR);
	queues_check_traffic(&new, NULL);
	queues_destroy(&old);
	queues_check_traffic(&new, NULL);
}

static void keep_many_cqs(void)
{
	for (int i = 0; i < MANY_CQS; i++)
		MUST(ibv_create_cq(pd->context, 1, NULL, NULL, 0));
	await_reset();
	check_new_queues(pd, IBV_QPT_RC, NULL);
}

static void register_again(void)
{
	static char buffer[1];
	struct ibv_mr *old = MUST(ibv_reg_mr(pd, buffer, sizeof(buffer), ENDPOINT_ACCESS)), *new;

	await_reset();
	new = MUST(ibv_reg_mr(pd, buffer, sizeof(buffer), ENDPOINT_ACCESS));
	CHECK(new->lkey != old->lkey);
	CHECK(new->rkey != old->rkey);
}

/* The page of notes was mapped before the reset. The default device's QP numbers are handles. */
static void leave_doorbell_to_timer(void)
{
	struct pvrdma_backstop_page *page = map_notes(pd->context);
	struct queues new;

	await_reset();
	new = queues_create(pd, IBV_QPT_RC);
	page->slots[0].note = pvrdma_note_for(PVRDMA_NOTE_SQ, new.qp->qp_num);
	CHECK_EQ(start_backstop(pd->context), 0);
	await_notes(page);
}

/* The test cues it while the device is still down. */
static void create_too_soon(void)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 1, .max_sge = 1 } };

	await_reset();
	CHECK_REFUSED(ibv_alloc_pd(pd->context), EIO);
	CHECK_REFUSED(ibv_reg_mr(pd, &srq, sizeof(srq), 0), EIO);
	CHECK_REFUSED(ibv_create_cq(pd->context, 1, NULL, NULL, 0), EIO);
	CHECK_REFUSED(ibv_create_srq(pd, &srq), EIO);
	await_reset();
	check_new_queues(pd, IBV_QPT_RC, NULL);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "connect_again", connect_again },
		{ "send_datagrams_again", send_datagrams_again },
		{ "use_old_queues", use_old_queues },
		{ "keep_many_cqs", keep_many_cqs },
		{ "register_again", register_again },
		{ "leave_doorbell_to_timer", leave_doorbell_to_timer },
		{ "create_too_soon", create_too_soon },
		{},
	};

	pd = MUST(ibv_alloc_pd(open_device()));
	run_case(argc, argv, cases);
	return 0;
}
