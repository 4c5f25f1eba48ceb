// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the provider adds to the device's queues, and what it must say of them. */

#include <sys/resource.h>
#include <time.h>

#include "lib/check.h"
#include "lib/events.h"
#include "lib/loopback.h"
#include "lib/stopped_clock.h"

#define DEEP 32768
#define INLINE 1024
#define NOBODY 65534
#define MIB (1 << 20)
#define SEND_DEPTH 64
#define BUFFER_SIZE (DEEP * sizeof(uint32_t))
#define TIMEOUT_S 30

static struct endpoint self;
static struct ibv_device_attr limits;

/* Receives complete on a CQ of their own. */
static struct ibv_qp_init_attr_ex qp_attr(uint32_t recv_wr, struct ibv_srq *srq)
{
	return (struct ibv_qp_init_attr_ex){
		.send_cq = self.cq,
		.recv_cq = MUST(ibv_create_cq(self.context, recv_wr, NULL, NULL, 0)),
		.srq = srq,
		.cap = { SEND_DEPTH, recv_wr, 1, 1, INLINE },
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = self.pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_WRITE,
	};
}

static struct ibv_qp *qp_open(struct ibv_qp_init_attr_ex attr)
{
	struct ibv_qp *qp = MUST(ibv_create_qp_ex(self.context, &attr));

	qp_loop_back(qp);
	return qp;
}

static void qp_close(struct ibv_qp *qp)
{
	struct ibv_cq *recv_cq = qp->recv_cq;
	struct ibv_srq *srq = qp->srq;

	CHECK_EQ(ibv_destroy_qp(qp), 0);
	CHECK_EQ(ibv_destroy_cq(recv_cq), 0);
	CHECK(!srq || !ibv_destroy_srq(srq));
}

static struct ibv_srq *srq_open(uint32_t max_wr)
{
	return ibv_create_srq(self.pd, &(struct ibv_srq_init_attr){ .attr = { max_wr, 1, 0 } });
}

static struct ibv_sge word(uint32_t index)
{
	return endpoint_sge(&self, index * sizeof(uint32_t), sizeof(uint32_t));
}

/* Sends each number inline, from a variable that changes at once. */
static void send_numbers(struct ibv_qp *qp, uint32_t first, uint32_t count)
{
	struct ibv_qp_ex *qpx = ibv_qp_to_qp_ex(qp);

	ibv_wr_start(qpx);
	for (uint32_t number = first; number < first + count; number++) {
		qpx->wr_flags = number == first + count - 1 ? IBV_SEND_SIGNALED : 0;
		ibv_wr_send(qpx);
		ibv_wr_set_inline_data(qpx, &number, sizeof(number));
	}
	CHECK_EQ(ibv_wr_complete(qpx), 0);
	CHECK_EQ(next_completion(qp->send_cq).status, IBV_WC_SUCCESS);
}

static void post_receives(struct ibv_qp *qp, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		CHECK_EQ(try_receive(qp, i, word(i)), 0);
}

static void check_deep_queue(struct ibv_qp *qp)
{
	const uint32_t *words = (uint32_t *)self.buffer;

	memset(self.buffer, 0xff, BUFFER_SIZE);
	post_receives(qp, DEEP);
	CHECK_EQ(try_receive(qp, DEEP, word(0)), ENOMEM);
	for (uint32_t i = 0; i < DEEP; i++) {
		if (i % SEND_DEPTH == 0)
			send_numbers(qp, i, SEND_DEPTH);
		CHECK_EQ(next_completion(qp->recv_cq).wr_id, i);
		CHECK_EQ(words[i], i);
	}
	qp_close(qp);
}

static void deep_receive_queue(void)
{
	CHECK(limits.max_qp_wr < DEEP);
	check_deep_queue(qp_open(qp_attr(DEEP, NULL)));
}

static void deep_srq(void)
{
	CHECK(limits.max_srq_wr < DEEP);
	CHECK_REFUSED(srq_open(DEEP + 1), EINVAL);
	check_deep_queue(qp_open(qp_attr(DEEP, MUST(srq_open(DEEP)))));
}

static void drain_to_marker(struct ibv_qp *qp, uint32_t depth)
{
	CHECK_EQ(try_receive(qp, depth - 1, word(0)), 0);
	for (uint32_t i = 0; i < depth; i++)
		CHECK_EQ(next_completion(qp->recv_cq).wr_id, i);
}

/* The usual way: the error state, a marker, and polls until the marker comes. */
static void deep_drain(void)
{
	const uint32_t depth = 4 * limits.max_qp_wr;
	struct ibv_qp *qp = qp_open(qp_attr(depth, NULL));
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };

	post_receives(qp, depth - 1);
	CHECK_EQ(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
	drain_to_marker(qp, depth);
	qp_close(qp);
}

/* Its peer breaks the QP, so that only an event can tell the provider. */
static void deep_drain_after_event(void)
{
	const uint32_t depth = 4 * limits.max_qp_wr;
	struct ibv_qp_init_attr_ex attr = qp_attr(depth, NULL), peer_attr = qp_attr(1, NULL);
	struct ibv_qp *qp = MUST(ibv_create_qp_ex(self.context, &attr));
	struct ibv_qp *peer = MUST(ibv_create_qp_ex(self.context, &peer_attr));
	struct ibv_send_wr stray = { .opcode = IBV_WR_RDMA_WRITE, .wr.rdma.rkey = self.mr->rkey };
	struct ibv_async_event event;

	qp_connect_pair(qp, peer);
	post_receives(qp, depth - 1);

	CHECK_EQ(perform(peer, stray, word(0)), IBV_WC_REM_ACCESS_ERR);
	event = next_async_event(self.context);
	CHECK(event.event_type == IBV_EVENT_QP_ACCESS_ERR && event.element.qp == qp);
	drain_to_marker(qp, depth);
	qp_close(peer);
	qp_close(qp);
}

/* The receiver sleeps, and the solicited message is the first to need the backlog. */
static void deep_solicited(void)
{
	struct ibv_comp_channel *channel = MUST(ibv_create_comp_channel(self.context));
	const uint32_t depth = 2 * limits.max_qp_wr;
	struct ibv_qp_init_attr_ex attr = qp_attr(1, NULL);
	struct ibv_send_wr last = { .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SOLICITED },
			   *bad_wr;
	struct ibv_qp *qp;

	CHECK_EQ(ibv_destroy_cq(attr.recv_cq), 0);
	attr.recv_cq = MUST(ibv_create_cq(self.context, depth, NULL, channel, 0));
	attr.cap.max_recv_wr = depth;
	qp = qp_open(attr);
	CHECK_EQ(ibv_req_notify_cq(qp->recv_cq, true), 0);
	post_receives(qp, depth);
	for (int i = 0; i < limits.max_qp_wr; i += SEND_DEPTH)
		send_numbers(qp, i, SEND_DEPTH);
	CHECK_EQ(ibv_post_send(qp, &last, &bad_wr), 0);

	await_cq_event(qp->recv_cq);
	for (int i = 0; i <= limits.max_qp_wr; i++)
		CHECK_EQ(next_completion(qp->recv_cq).wr_id, i);
	qp_close(qp);
}

/* The receives are known to have completed, since their sends have. */
static void short_poll(void)
{
	struct ibv_qp *qp = qp_open(qp_attr(16, NULL));
	struct ibv_wc wcs[16];

	post_receives(qp, 16);
	send_numbers(qp, 0, 2);
	next_completion(qp->recv_cq);
	send_numbers(qp, 2, 6);
	CHECK_EQ(ibv_poll_cq(qp->recv_cq, ARRAY_SIZE(wcs), wcs), 7);
	qp_close(qp);
}

/* With no receive posted, the device reads the data long after the post. */
static void inline_data(void)
{
	struct ibv_qp *qp = qp_open(qp_attr(SEND_DEPTH, NULL));
	uint8_t data[INLINE + 1];
	struct ibv_sge sge = { .addr = (uintptr_t)data, .length = INLINE + 1 };
	struct ibv_send_wr wr = { .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad_wr;

	wr.send_flags = IBV_SEND_INLINE;
	CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), EINVAL);
	sge.length = INLINE;
	for (int i = 0; i <= SEND_DEPTH; i++) {
		memset(data, i + 1, sizeof(data));
		CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), i < SEND_DEPTH ? 0 : ENOMEM);
	}
	for (int i = 0; i < SEND_DEPTH; i++) {
		CHECK_EQ(try_receive(qp, i, endpoint_sge(&self, 0, INLINE)), 0);
		CHECK_EQ(next_completion(qp->recv_cq).byte_len, INLINE);
		memset(data, i + 1, sizeof(data));
		CHECK(!memcmp(self.buffer, data, INLINE));
	}
	qp_close(qp);
}

/* Asks for a QP whose inline buffer takes a MiB, and returns what it is granted. */
static uint32_t send_inline_on_new_qp(void)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_INLINE };
	struct ibv_qp_init_attr_ex attr = qp_attr(1, NULL);
	struct ibv_qp *qp;

	attr.cap.max_send_wr = MIB / INLINE;
	qp = MUST(ibv_create_qp_ex(self.context, &attr));
	qp_loop_back(qp);
	post_receives(qp, 1);
	CHECK_EQ(perform(qp, wr, word(1)), IBV_WC_SUCCESS);
	return attr.cap.max_inline_data;
}

/* Inline buffers leave half of the limit, and a QP does without one that does not fit. */
static void inline_beyond_memlock(void)
{
	struct ibv_mr *mr;

	CHECK(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 5 * MIB, 5 * MIB }) && !setuid(NOBODY));
	mr = MUST(ibv_reg_mr(self.pd, MUST(malloc(4 * MIB)), 4 * MIB, 0));
	CHECK_EQ(send_inline_on_new_qp(), 0);
	CHECK_EQ(ibv_dereg_mr(mr), 0);

	CHECK_EQ(send_inline_on_new_qp(), INLINE);
	CHECK_EQ(send_inline_on_new_qp(), INLINE);
	CHECK_EQ(send_inline_on_new_qp(), 0);
	MUST(ibv_reg_mr(self.pd, MUST(malloc(2 * MIB)), 2 * MIB, 0));
	exit(0);
}

static void write_number(struct ibv_qp_ex *qpx, uint32_t index, uint32_t number)
{
	ibv_wr_rdma_write(qpx, self.mr->rkey, word(index).addr);
	ibv_wr_set_inline_data(qpx, &number, sizeof(number));
}

static void whole_batches(void)
{
	struct ibv_qp_ex *qpx = ibv_qp_to_qp_ex(qp_open(qp_attr(1, NULL)));
	const uint32_t *words = (uint32_t *)self.buffer;

	qpx->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_start(qpx);
	write_number(qpx, 0, 1);
	ibv_wr_abort(qpx);
	ibv_wr_start(qpx);
	for (int i = 0; i <= SEND_DEPTH; i++)
		write_number(qpx, 1, 1);
	CHECK_EQ(ibv_wr_complete(qpx), ENOMEM);
	ibv_wr_start(qpx);
	qpx->wr_id = 7;
	write_number(qpx, 2, 1);
	CHECK_EQ(ibv_wr_complete(qpx), 0);

	CHECK_EQ(next_completion(self.cq).wr_id, 7);
	CHECK(!words[0] && !words[1] && words[2]);
	qp_close(&qpx->qp_base);
}

static uint32_t first_word(void)
{
	return __atomic_load_n((uint32_t *)self.buffer, __ATOMIC_ACQUIRE);
}

/* With no lock to take, the last doorbell must still be rung for an application that only spins. */
static void thread_domain(void)
{
	struct ibv_td *td = MUST(ibv_alloc_td(self.context, &(struct ibv_td_init_attr){}));
	struct ibv_parent_domain_init_attr parent = { .pd = self.pd, .td = td };
	struct ibv_qp_init_attr_ex attr = qp_attr(1, NULL);
	const uint32_t last = SEND_DEPTH / 2 - 1;
	struct ibv_qp_ex *qpx;
	time_t deadline;

	attr.pd = MUST(ibv_alloc_parent_domain(self.context, &parent));
	qpx = ibv_qp_to_qp_ex(qp_open(attr));
	stop_clock();
	for (uint32_t i = 1; i <= last; i++) {
		ibv_wr_start(qpx);
		write_number(qpx, 0, i);
		CHECK_EQ(ibv_wr_complete(qpx), 0);
	}
	deadline = time(NULL) + TIMEOUT_S;
	while (first_word() != last)
		CHECK(time(NULL) < deadline);

	CHECK_EQ(ibv_dealloc_pd(attr.pd), EBUSY);
	CHECK_EQ(ibv_dealloc_td(td), EBUSY);
	qp_close(&qpx->qp_base);
	CHECK_EQ(ibv_dealloc_pd(attr.pd), 0);
	CHECK_EQ(ibv_dealloc_td(td), 0);
}

static void cq_resize(void)
{
	struct ibv_qp *qp = qp_open(qp_attr(100, NULL));
	struct ibv_cq *cq = qp->recv_cq;

	post_receives(qp, 10);
	send_numbers(qp, 0, 10);
	CHECK_EQ(ibv_resize_cq(cq, 9), EINVAL);
	CHECK_EQ(ibv_resize_cq(cq, 10), 0);
	CHECK_EQ(ibv_resize_cq(cq, 128), 0);
	CHECK_EQ(cq->cqe, 128);
	for (int i = 0; i < 10; i++)
		CHECK_EQ(next_completion(cq).wr_id, i);
	qp_close(qp);
}

/* Uses 13 of the 16 receives, and polls for none. */
static struct ibv_qp *reach_srq_limit(void)
{
	struct ibv_qp *qp = qp_open(qp_attr(16, MUST(srq_open(16))));
	struct ibv_srq_attr attr = { .srq_limit = 4 };
	struct ibv_async_event event;

	post_receives(qp, 16);
	CHECK_EQ(ibv_modify_srq(qp->srq, &attr, IBV_SRQ_LIMIT), 0);
	send_numbers(qp, 0, 12);
	CHECK_EQ(ibv_query_srq(qp->srq, &attr), 0);
	CHECK_EQ(attr.srq_limit, 4);

	send_numbers(qp, 12, 1);
	event = next_async_event(self.context);
	CHECK(event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED && event.element.srq == qp->srq);
	return qp;
}

static void srq_limit(void)
{
	qp_close(reach_srq_limit());
}

static void srq_refill(void)
{
	struct ibv_qp *qp = reach_srq_limit();

	post_receives(qp, 13);
	CHECK_EQ(try_receive(qp, 0, word(0)), ENOMEM);
	qp_close(qp);
}

/* Ten sends of four bytes, a batch that is taken back, and six receives that are flushed. */
static void counted_traffic(void)
{
	struct ibv_qp *qp = qp_open(qp_attr(16, NULL));
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };

	post_receives(qp, 16);
	ibv_wr_start(ibv_qp_to_qp_ex(qp));
	for (int i = 0; i < 3; i++)
		write_number(ibv_qp_to_qp_ex(qp), 0, 0);
	ibv_wr_abort(ibv_qp_to_qp_ex(qp));
	send_numbers(qp, 0, 10);
	CHECK_EQ(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
	for (int i = 0; i < 16; i++)
		CHECK_EQ(next_completion(qp->recv_cq).status,
			 i < 10 ? IBV_WC_SUCCESS : IBV_WC_WR_FLUSH_ERR);
	qp_close(qp);
}

static void check_qp_query(struct ibv_qp *qp, const struct ibv_qp_init_attr_ex *created)
{
	struct ibv_qp_init_attr init_attr;
	struct ibv_qp_attr attr;

	CHECK_EQ(ibv_query_qp(qp, &attr, IBV_QP_CAP, &init_attr), 0);
	CHECK(!memcmp(&attr.cap, &created->cap, sizeof(attr.cap)));
	CHECK(!memcmp(&init_attr.cap, &created->cap, sizeof(attr.cap)));
	CHECK_EQ(init_attr.sq_sig_all, created->sq_sig_all);
}

static void truthful_queries(void)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(5000, NULL);
	struct ibv_device_attr_ex extended;
	struct ibv_qp *qp;

	CHECK_EQ(ibv_query_device_ex(self.context, NULL, &extended), 0);
	CHECK_EQ(extended.orig_attr.max_mr_size, (1 << 30) - 4096);
	CHECK(!((extended.device_cap_flags_ex | extended.orig_attr.device_cap_flags) &
		IBV_DEVICE_MEM_MGT_EXTENSIONS));
	CHECK(!strcmp(extended.orig_attr.fw_ver, "3.0.0"));

	attr.send_ops_flags |= IBV_QP_EX_WITH_SEND_WITH_INV;
	CHECK_REFUSED(ibv_create_qp_ex(self.context, &attr), EOPNOTSUPP);
	attr.send_ops_flags = IBV_QP_EX_WITH_SEND;
	attr.cap = (struct ibv_qp_cap){ limits.max_qp_wr, 5000, limits.max_sge, 3, 200 };
	qp = MUST(ibv_create_qp_ex(self.context, &attr));
	CHECK(attr.cap.max_recv_wr >= 5000 && attr.cap.max_inline_data >= 200);
	check_qp_query(qp, &attr);
	qp_loop_back(qp);
	check_qp_query(qp, &attr);
	CHECK_EQ(ibv_destroy_qp(qp), 0);

	attr.sq_sig_all = 1;
	qp = qp_open(attr);
	check_qp_query(qp, &attr);
	qp_close(qp);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "deep_receive_queue", deep_receive_queue },
		{ "deep_srq", deep_srq },
		{ "deep_drain", deep_drain },
		{ "deep_drain_after_event", deep_drain_after_event },
		{ "deep_solicited", deep_solicited },
		{ "short_poll", short_poll },
		{ "inline_data", inline_data },
		{ "inline_beyond_memlock", inline_beyond_memlock },
		{ "whole_batches", whole_batches },
		{ "thread_domain", thread_domain },
		{ "cq_resize", cq_resize },
		{ "srq_limit", srq_limit },
		{ "srq_refill", srq_refill },
		{ "counted_traffic", counted_traffic },
		{ "truthful_queries", truthful_queries },
		{},
	};

	self = loopback_open(IBV_QPT_RC, BUFFER_SIZE);
	CHECK_EQ(ibv_query_device(self.context, &limits), 0);
	print_libraries(self.context);
	run_case(argc, argv, cases);
	endpoint_close(&self);
	return 0;
}
