// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Random posts, polls and resets, against a reference that is a few counters.
 *
 * Send n carries a message made from n, and must land in receive n. Inline data is
 * overwritten as soon as it is posted, while the device reads it much later.
 */

#include <limits.h>

#include "support.h"

#define STEPS 600
#define MAX_CHAIN 40
#define MAX_DEPTH 1024
#define MESSAGE_SIZE 256
#define RECV_BIT (1ULL << 40)

struct model {
	uint32_t send_depth, recv_depth;
	uint32_t signal_period; /* on average */
	uint32_t sends_posted, sends_retired;
	uint32_t recvs_posted, recvs_retired, recvs_before_reset;
	bool signalled[MAX_DEPTH];
};

static struct model model;

static uint32_t message_length(uint32_t number)
{
	return number * 37 % (MESSAGE_SIZE + 1);
}

static void write_message(uint8_t *to, uint32_t number)
{
	for (uint32_t i = 0; i < message_length(number); i++)
		to[i] = number * 7 + i;
}

static struct ibv_sge receive_buffer(uint32_t number)
{
	return bench_sge(number % MAX_DEPTH * MESSAGE_SIZE, MESSAGE_SIZE);
}

struct send {
	struct ibv_send_wr wr;
	struct ibv_sge sges[2];
	uint8_t data[MESSAGE_SIZE];
};

static void build_send(struct send *send, uint32_t number)
{
	uint32_t length = message_length(number), cut = random_below(length + 1);
	/* There is room for every send that can be outstanding or in a chain. */
	struct ibv_sge whole = bench_sge((MAX_DEPTH + number % (2 * MAX_DEPTH)) * MESSAGE_SIZE,
					 length);

	send->wr = (struct ibv_send_wr){
		.wr_id = number,
		.sg_list = send->sges,
		.num_sge = 2,
		.opcode = IBV_WR_SEND,
	};
	if (!random_below(model.signal_period) || number % model.send_depth == 0)
		send->wr.send_flags |= IBV_SEND_SIGNALED;
	if (random_below(2)) {
		send->wr.send_flags |= IBV_SEND_INLINE;
		whole = (struct ibv_sge){ (uintptr_t)send->data, length, UINT32_MAX };
	}
	write_message((uint8_t *)whole.addr, number);
	send->sges[0] = (struct ibv_sge){ whole.addr, cut, whole.lkey };
	send->sges[1] = (struct ibv_sge){ whole.addr + cut, length - cut, whole.lkey };
}

/* post_as_list() and post_as_batch() return the number of sends that were accepted. */

static uint32_t post_as_list(struct send *sends, uint32_t count, uint32_t room)
{
	struct ibv_send_wr *bad_wr = NULL;

	for (uint32_t i = 1; i < count; i++)
		sends[i - 1].wr.next = &sends[i].wr;
	assert_int_equal(ibv_post_send(bench.qp, &sends->wr, &bad_wr), count > room ? ENOMEM : 0);
	assert_ptr_equal(bad_wr, count > room ? &sends[room].wr : NULL);
	return min(count, room);
}

static uint32_t post_as_batch(struct send *sends, uint32_t count, uint32_t room)
{
	struct ibv_qp_ex *qpx = ibv_qp_to_qp_ex(bench.qp);

	ibv_wr_start(qpx);
	for (struct send *send = sends; send < sends + count; send++) {
		const struct ibv_data_buf parts[] = {
			{ (void *)send->sges[0].addr, send->sges[0].length },
			{ (void *)send->sges[1].addr, send->sges[1].length },
		};

		qpx->wr_id = send->wr.wr_id;
		qpx->wr_flags = send->wr.send_flags & IBV_SEND_SIGNALED;
		ibv_wr_send(qpx);
		if (send->wr.send_flags & IBV_SEND_INLINE)
			ibv_wr_set_inline_data_list(qpx, 2, parts);
		else
			ibv_wr_set_sge_list(qpx, 2, send->sges);
	}
	if (!random_below(8)) {
		ibv_wr_abort(qpx);
		return 0;
	}
	assert_int_equal(ibv_wr_complete(qpx), count > room ? ENOMEM : 0);
	return count > room ? 0 : count;
}

static void post_sends(void)
{
	uint32_t room = model.send_depth - (model.sends_posted - model.sends_retired);
	uint32_t count = random_below(4) ? 1 : 1 + random_below(MAX_CHAIN);
	static struct send sends[MAX_CHAIN];

	for (uint32_t i = 0; i < count; i++)
		build_send(&sends[i], model.sends_posted + i);
	count = (random_below(2) ? post_as_list : post_as_batch)(sends, count, room);
	for (uint32_t i = 0; i < count; i++)
		model.signalled[model.sends_posted++ % MAX_DEPTH] = sends[i].wr.send_flags &
								    IBV_SEND_SIGNALED;
	memset(sends, 0xee, sizeof(sends));
}

/* Posts enough sends to give a deep queue a backlog. */
static void post_many_sends(void)
{
	for (unsigned int n = random_below(model.send_depth / 8 + 1); n; n--)
		post_sends();
}

static void post_receives(uint32_t count)
{
	while (count--) {
		uint32_t number = model.recvs_posted;
		bool is_full = number - (fake_receives_used(bench.qp) - model.recvs_before_reset) ==
			       model.recv_depth;

		/* If slots are freed early, only a deep queue can tell that it is full. */
		if (is_full && !fake.keeps_receive_slots && model.recv_depth <= FAKE_MAX_WR)
			return;
		if (!is_full && number - model.recvs_retired == MAX_DEPTH)
			return;
		assert_int_equal(post_receive(bench.qp, RECV_BIT | number, receive_buffer(number)),
				 is_full ? ENOMEM : 0);
		model.recvs_posted += !is_full;
	}
}

static void check_completion(const struct ibv_wc *wc)
{
	uint8_t message[MESSAGE_SIZE];

	assert_int_equal(wc->status, IBV_WC_SUCCESS);
	assert_int_equal(wc->qp_num, bench.qp->qp_num);
	if (wc->opcode == IBV_WC_SEND) {
		while (model.sends_retired < model.sends_posted &&
		       !model.signalled[model.sends_retired % MAX_DEPTH])
			model.sends_retired++;
		assert_true(model.sends_retired < model.sends_posted);
		assert_int_equal(wc->wr_id, model.sends_retired++);
		return;
	}
	assert_int_equal(wc->wr_id, RECV_BIT | model.recvs_retired);
	assert_int_equal(wc->byte_len, message_length(model.recvs_retired));
	write_message(message, model.recvs_retired);
	assert_memory_equal((void *)receive_buffer(model.recvs_retired++).addr, message,
			    wc->byte_len);
}

static int poll_one_by_one(struct ibv_wc *wcs, int limit)
{
	struct ibv_cq_ex *cqx = (struct ibv_cq_ex *)bench.cq;
	int count = 0, err = ibv_start_poll(cqx, &(struct ibv_poll_cq_attr){});

	if (err) {
		assert_int_equal(err, ENOENT);
		return 0;
	}
	do {
		wcs[count++] = (struct ibv_wc){
			.wr_id = cqx->wr_id,
			.status = cqx->status,
			.opcode = ibv_wc_read_opcode(cqx),
			.byte_len = ibv_wc_read_byte_len(cqx),
			.qp_num = ibv_wc_read_qp_num(cqx),
		};
	} while (count < limit && !(err = ibv_next_poll(cqx)));
	ibv_end_poll(cqx);
	assert_int_equal(err, count < limit ? ENOENT : 0);
	return count;
}

static int poll_some(void)
{
	bool is_idle = model.sends_posted == model.sends_retired &&
		       model.recvs_posted == model.recvs_retired && !bench.srq;
	int limit = 1 + random_below(MAX_CHAIN), count;
	struct ibv_wc wcs[MAX_CHAIN];
	unsigned int npolls;

	fake_take_doorbells();
	count = random_below(2) ? ibv_poll_cq(bench.cq, limit, wcs) : poll_one_by_one(wcs, limit);
	npolls = fake_take_doorbells().poll;
	assert_in_range(count, 0, limit);
	/* A deep send queue's marker is worth a POLL too. One at most is outstanding. */
	assert_in_range(npolls, !count && !is_idle && fake.holds_completions,
			is_idle ? 0 : count + 1 + (model.send_depth > FAKE_MAX_WR));
	if (count < limit)
		assert_int_equal(fake_count_completions(bench.cq), 0);
	for (int i = 0; i < count; i++)
		check_completion(&wcs[i]);
	return count;
}

/* Whatever has been posted gets done, with no help from the backstop. */
static void settle(void)
{
	while (poll_some() || fake_run(bench.qp, UINT_MAX))
		continue;
	assert_int_equal(model.recvs_retired, min(model.recvs_posted, model.sends_posted));
	for (uint32_t number = model.sends_retired; number < model.recvs_retired; number++)
		assert_false(model.signalled[number % MAX_DEPTH]);
}

/* Not for a QP with an SRQ, whose receives would survive the QP's RESET. */
static void reset(void)
{
	assert_int_equal(move_qp(bench.qp, IBV_QPS_RESET), 0);
	assert_int_equal(move_qp(bench.qp, IBV_QPS_RTS), 0);
	model = (struct model){
		.send_depth = model.send_depth,
		.recv_depth = model.recv_depth,
		.signal_period = model.signal_period,
	};
	model.recvs_before_reset = fake_receives_used(bench.qp);
}

static void step(void)
{
	unsigned int choice = random_below(200);

	if (choice < 105)
		post_sends();
	else if (choice < 110)
		post_many_sends();
	else if (choice < 130)
		post_receives(random_below(8) ? random_below(16) :
						random_below(model.recv_depth + 2));
	else if (choice < 160)
		fake_run(bench.qp, random_below(2 * MAX_CHAIN));
	else if (choice < 195)
		poll_some();
	else if (choice < 199 || bench.srq)
		settle();
	else
		reset();
}

static void queues_property(void)
{
	static const char *const settings[] = { "off", "send", "all" };

	bench_restart(settings[random_below(ARRAY_SIZE(settings))]);
	fake.stalled = true;
	fake.holds_completions = random_below(2);
	fake.poll_limit = random_below(4);
	fake.keeps_receive_slots = random_below(2);
	model = (struct model){
		.send_depth = MAX_DEPTH >> random_below(random_below(2) ? 3 : 11),
		.signal_period = random_below(2) ? 4 : 2 * FAKE_MAX_WR,
		.recv_depth = MAX_DEPTH >> random_below(random_below(2) ? 3 : 11),
	};
	if (random_below(2))
		bench_srq(model.recv_depth);
	bench_qp(model.send_depth, model.recv_depth);

	for (int i = 0; i < STEPS; i++)
		step();
	settle();
}

static void test_queues_match_counters(void **state)
{
	run_seeded(150, queues_property);
}

int main(void)
{
	const struct CMUnitTest tests[] = { BENCH_TEST(test_queues_match_counters) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
