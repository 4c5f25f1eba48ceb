// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The verbs that only a kernel ULP can reach. */

#include <linux/module.h>
#include <linux/pci.h>

#include "loopback.h"

#define IOVA 0x10000
#define REMOTE_ACCESS                                                             \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ | \
	 IB_ACCESS_REMOTE_ATOMIC)

static const struct ib_send_wr empty_send = { .opcode = IB_WR_SEND,
					      .send_flags = IB_SEND_SIGNALED };
static const struct ib_rdma_wr empty_write = { .wr.opcode = IB_WR_RDMA_WRITE,
					       .wr.send_flags = IB_SEND_SIGNALED };

static void post_receives(struct kunit *test, int count)
{
	struct loopback *loop = test->priv;
	struct ib_sge sge = loopback_sge(loop, PAGE_SIZE, 64);
	struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };

	while (count--)
		KUNIT_ASSERT_EQ(test, loopback_post_recv(loop, &wr), 0);
}

static struct ib_wc expect_wc(struct kunit *test, enum ib_wc_opcode opcode)
{
	struct ib_wc wc = loopback_next_wc(test);

	KUNIT_ASSERT_EQ(test, wc.status, IB_WC_SUCCESS);
	KUNIT_ASSERT_EQ(test, wc.opcode, opcode);
	return wc;
}

static void run(struct kunit *test, struct ib_send_wr *wr, enum ib_wc_opcode opcode)
{
	struct loopback *loop = test->priv;

	wr->send_flags = IB_SEND_SIGNALED;
	wr->wr_id = 0xfeedface00000000ULL | wr->opcode;
	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, wr, NULL), 0);
	KUNIT_ASSERT_EQ(test, expect_wc(test, opcode).wr_id, wr->wr_id);
}

/* Returns the receive's completion. The two may come in either order. */
static struct ib_wc send_and_receive(struct kunit *test, const struct ib_send_wr *wr)
{
	struct loopback *loop = test->priv;
	struct ib_wc first, second;

	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, wr, NULL), 0);
	first = loopback_next_wc(test);
	second = loopback_next_wc(test);
	KUNIT_ASSERT_EQ(test, first.status | second.status, IB_WC_SUCCESS);
	KUNIT_ASSERT_NE(test, first.opcode & IB_WC_RECV, second.opcode & IB_WC_RECV);
	return first.opcode & IB_WC_RECV ? first : second;
}

/* Registers the pages that loop->mr has been given, under a new key, which it returns. */
static u32 register_at(struct kunit *test, u64 iova)
{
	struct loopback *loop = test->priv;
	struct ib_reg_wr wr = { .wr.opcode = IB_WR_REG_MR, .access = REMOTE_ACCESS };

	loop->mr->iova = iova;
	ib_update_fast_reg_key(loop->mr, ib_inc_rkey(loop->mr->rkey));
	wr.mr = loop->mr;
	wr.key = loop->mr->rkey;
	run(test, &wr.wr, IB_WC_REG_MR);
	return wr.key;
}

/* Makes the buffer, from its ninth byte on, a region at IOVA + 8. */
static u32 fast_register(struct kunit *test)
{
	struct loopback *loop = test->priv;
	unsigned int offset = 8;

	if (!loop->mr)
		loop->mr = ib_alloc_mr(loop->pd, IB_MR_TYPE_MEM_REG, 2);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, loop->mr);
	KUNIT_ASSERT_EQ(test, ib_map_mr_sg(loop->mr, &loop->sg, 1, &offset, PAGE_SIZE), 1);
	return register_at(test, IOVA + 8);
}

/* Writes the buffer's first eight bytes to @iova. */
static enum ib_wc_status write_to(struct kunit *test, u32 rkey, u64 iova)
{
	struct loopback *loop = test->priv;
	struct ib_sge sge = loopback_sge(loop, 0, 8);
	struct ib_rdma_wr write = { { .sg_list = &sge, .num_sge = 1 }, iova, rkey };

	write.wr.opcode = IB_WR_RDMA_WRITE;
	write.wr.send_flags = IB_SEND_SIGNALED;
	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &write.wr, NULL), 0);
	return loopback_next_wc(test).status;
}

static void requests_before_a_bad_one_run(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_send_wr wrs[] = { empty_send, empty_send, empty_send };
	const struct ib_send_wr *bad_wr;
	struct ib_wc wc;

	/* The same request runs when it is alone. */
	post_receives(test, 3);
	send_and_receive(test, &empty_send);

	wrs[0].next = &wrs[1];
	wrs[1].next = &wrs[2];
	wrs[2].num_sge = 1000;
	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, wrs, &bad_wr), -EINVAL);
	KUNIT_ASSERT_PTR_EQ(test, bad_wr, &wrs[2]);
	for (int i = 0; i < 4; i++) {
		KUNIT_ASSERT_TRUE_MSG(test, loopback_wait(loop, &wc),
				      "a request before the bad one did not run");
		KUNIT_EXPECT_EQ(test, wc.status, IB_WC_SUCCESS);
	}
}

static void an_opcode_that_the_device_lacks_is_refused(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_ud_wr lso = { .wr.opcode = IB_WR_LSO };

	KUNIT_EXPECT_EQ(test, ib_post_send(loop->qp, &lso.wr, NULL), -EINVAL);
}

static void each_opcode_does_its_job(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_sge sge = loopback_sge(loop, 0, 8);
	struct ib_send_wr base = { .sg_list = &sge, .num_sge = 1 };
	u64 *local = (u64 *)loop->buffer, *remote = (u64 *)(loop->buffer + PAGE_SIZE + 128);
	u32 rkey = fast_register(test);
	struct ib_rdma_wr rdma = { base, IOVA + PAGE_SIZE + 128, rkey };
	struct ib_atomic_wr atomic = { base, rdma.remote_addr, .compare_add = 5, .rkey = rkey };

	*local = 37;
	rdma.wr.opcode = IB_WR_RDMA_WRITE;
	run(test, &rdma.wr, IB_WC_RDMA_WRITE);
	KUNIT_EXPECT_EQ(test, *remote, 37);

	*local = 0;
	atomic.wr.opcode = IB_WR_ATOMIC_FETCH_AND_ADD;
	run(test, &atomic.wr, IB_WC_FETCH_ADD);
	KUNIT_EXPECT_EQ(test, *local, 37);

	atomic.wr.opcode = IB_WR_ATOMIC_CMP_AND_SWP;
	atomic.compare_add = 42;
	atomic.swap = 99;
	run(test, &atomic.wr, IB_WC_COMP_SWAP);
	KUNIT_EXPECT_EQ(test, *local, 42);

	rdma.wr.opcode = IB_WR_RDMA_READ;
	run(test, &rdma.wr, IB_WC_RDMA_READ);
	KUNIT_EXPECT_EQ(test, *local, 99);

	*local = 11;
	post_receives(test, 1);
	rdma.wr.opcode = IB_WR_RDMA_WRITE_WITH_IMM;
	rdma.wr.ex.imm_data = cpu_to_be32(7);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(send_and_receive(test, &rdma.wr).ex.imm_data), 7);
	KUNIT_EXPECT_EQ(test, *remote, 11);
}

static void a_key_invalidated_by_a_send_opens_nothing(struct kunit *test)
{
	struct ib_send_wr wr = empty_send;
	struct ib_wc wc;
	u32 rkey;

	loopback_open(test, IB_QPS_RTS);
	rkey = fast_register(test);
	KUNIT_ASSERT_EQ(test, write_to(test, rkey, IOVA + 8), IB_WC_SUCCESS);

	post_receives(test, 1);
	wr.opcode = IB_WR_SEND_WITH_INV;
	wr.ex.invalidate_rkey = rkey;
	wc = send_and_receive(test, &wr);
	KUNIT_EXPECT_EQ(test, wc.wc_flags, IB_WC_WITH_INVALIDATE);
	KUNIT_EXPECT_EQ(test, wc.ex.invalidate_rkey, rkey);
	KUNIT_EXPECT_EQ(test, write_to(test, rkey, IOVA + 8), IB_WC_REM_ACCESS_ERR);
}

/* Registers twice, to show that an MR takes a new key after its old one is invalidated. */
static void a_key_invalidated_locally_opens_nothing(struct kunit *test)
{
	struct ib_send_wr wr = { .opcode = IB_WR_LOCAL_INV };
	u32 rkey;

	loopback_open(test, IB_QPS_RTS);
	for (int i = 0; i < 2; i++) {
		rkey = fast_register(test);
		KUNIT_ASSERT_EQ(test, write_to(test, rkey, IOVA + 8), IB_WC_SUCCESS);
		wr.ex.invalidate_rkey = rkey;
		run(test, &wr, IB_WC_LOCAL_INV);
	}
	KUNIT_EXPECT_EQ(test, write_to(test, rkey, IOVA + 8), IB_WC_REM_ACCESS_ERR);
}

static void a_dma_region_cannot_be_fast_registered(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_reg_wr reg = { .wr.opcode = IB_WR_REG_MR, .mr = loop->pd->__internal_mr };

	KUNIT_EXPECT_EQ(test, ib_post_send(loop->qp, &reg.wr, NULL), -EINVAL);
}

/* The region's last page is the buffer's second, and all its others are the buffer's first. */
static void the_fast_registration_limit_is_exact(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	u32 limit = loop->device->attrs.max_fast_reg_page_list_len;
	struct scatterlist *pages = kunit_kcalloc(test, limit, sizeof(*pages), GFP_KERNEL);
	u64 *words = (u64 *)loop->buffer;

	KUNIT_ASSERT_GT(test, limit, 0);
	KUNIT_ASSERT_NOT_NULL(test, pages);
	loop->mr = ib_alloc_mr(loop->pd, IB_MR_TYPE_MEM_REG, limit + 1);
	KUNIT_ASSERT_EQ(test, PTR_ERR_OR_ZERO(loop->mr), -EINVAL);
	loop->mr = ib_alloc_mr(loop->pd, IB_MR_TYPE_MEM_REG, limit);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, loop->mr);

	sg_init_table(pages, limit);
	for (u32 i = 0; i < limit; i++) {
		sg_dma_address(&pages[i]) = sg_dma_address(&loop->sg);
		sg_dma_len(&pages[i]) = PAGE_SIZE;
	}
	sg_dma_address(&pages[limit - 1]) += PAGE_SIZE;
	KUNIT_ASSERT_EQ(test, ib_map_mr_sg(loop->mr, pages, limit, NULL, PAGE_SIZE), limit);

	words[0] = 37;
	KUNIT_EXPECT_EQ(test, write_to(test, register_at(test, IOVA), IOVA + limit * PAGE_SIZE - 8),
			IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, words[LOOPBACK_BUFFER_SIZE / sizeof(*words) - 1], 37);
}

static void masked_atomics_are_not_advertised(struct kunit *test)
{
	struct loopback *loop = test->priv;

	KUNIT_EXPECT_EQ(test, loop->device->attrs.masked_atomic_cap, IB_ATOMIC_NONE);
}

static void queries_tell_the_truth_in_every_state(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RESET);
	static const enum ib_qp_state states[] = { IB_QPS_RESET, IB_QPS_INIT, IB_QPS_RTR,
						   IB_QPS_RTS,	 IB_QPS_ERR,  IB_QPS_RESET };
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	for (int i = 0; i < ARRAY_SIZE(states); i++) {
		/* Otherwise a field that the query leaves alone would keep its last value. */
		memset(&attr, 0xff, sizeof(attr));
		memset(&init, 0xff, sizeof(init));
		KUNIT_ASSERT_EQ(test, loopback_modify(loop, states[i]), 0);
		KUNIT_ASSERT_EQ(test, ib_query_qp(loop->qp, &attr, IB_QP_STATE | IB_QP_CAP, &init),
				0);
		KUNIT_EXPECT_EQ(test, attr.qp_state, states[i]);
		KUNIT_EXPECT_EQ(test, attr.cap.max_send_wr, LOOPBACK_DEPTH);
		KUNIT_EXPECT_EQ(test, attr.cap.max_send_sge, 3);
		KUNIT_EXPECT_EQ(test, init.sq_sig_type, IB_SIGNAL_REQ_WR);
	}
}

static void a_reset_qp_starts_afresh(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_wc wc;

	post_receives(test, LOOPBACK_DEPTH);
	KUNIT_EXPECT_EQ(test, ib_post_recv(loop->qp, &(struct ib_recv_wr){}, NULL), -ENOMEM);
	for (int i = 0; i < 2; i++)
		KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &empty_send, NULL), 0);
	/* This shows that completions are coming, and leaves three for the reset to remove. */
	KUNIT_ASSERT_EQ(test, loopback_next_wc(test).status, IB_WC_SUCCESS);
	for (enum ib_qp_state state = IB_QPS_RESET; state <= IB_QPS_RTS; state++)
		KUNIT_ASSERT_EQ(test, loopback_modify(loop, state), 0);

	KUNIT_EXPECT_EQ(test, ib_poll_cq(loop->cq, 1, &wc), 0);
	post_receives(test, LOOPBACK_DEPTH);
	KUNIT_EXPECT_EQ(test, send_and_receive(test, &empty_send).opcode, IB_WC_RECV);
}

/* The awkward device gives the second QP the handle of the first. */
static void a_completion_names_the_qp_that_has_the_handle_now(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);

	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &empty_write.wr, NULL), 0);
	expect_wc(test, IB_WC_RDMA_WRITE);
	ib_destroy_qp(loop->qp);

	loopback_open(test, IB_QPS_RTS);
	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &empty_write.wr, NULL), 0);
	KUNIT_EXPECT_PTR_EQ(test, loopback_next_wc(test).qp, loop->qp);
}

/* The device frees a slot when it reads it, but a request counts until it has been polled. */
static void a_queue_is_full_until_it_is_polled(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);

	for (int i = 0; i < LOOPBACK_DEPTH; i++)
		KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &empty_write.wr, NULL), 0);
	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &empty_write.wr, NULL), -ENOMEM);
	expect_wc(test, IB_WC_RDMA_WRITE);
	KUNIT_EXPECT_EQ(test, ib_post_send(loop->qp, &empty_write.wr, NULL), 0);
}

/* The first poll may leave some CQEs in the ring, while the host holds the newest completions. */
static void a_short_poll_means_an_empty_cq(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_wc *wcs = kunit_kcalloc(test, LOOPBACK_DEPTH, sizeof(*wcs), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, wcs);
	for (int i = 0; i < 6; i++) {
		KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &empty_write.wr, NULL), 0);
		if (i == 2)
			expect_wc(test, IB_WC_RDMA_WRITE);
	}
	KUNIT_EXPECT_EQ(test, ib_poll_cq(loop->cq, LOOPBACK_DEPTH, wcs), 5);
}

static void arming_hides_no_completion(struct kunit *test)
{
	const int flags = IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS;
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_wc *wcs = kunit_kcalloc(test, LOOPBACK_DEPTH, sizeof(*wcs), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, wcs);
	/* The first completion raises an event, so it reaches the ring. The others may be held. */
	KUNIT_ASSERT_EQ(test, ib_req_notify_cq(loop->cq, flags), 0);
	for (int i = 0; i < 3; i++)
		KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &empty_write.wr, NULL), 0);

	KUNIT_EXPECT_EQ(test, ib_req_notify_cq(loop->cq, flags), 1);
	KUNIT_EXPECT_EQ(test, ib_poll_cq(loop->cq, LOOPBACK_DEPTH, wcs), 3);
	KUNIT_EXPECT_EQ(test, ib_req_notify_cq(loop->cq, flags), 0);
}

static void a_solicited_send_wakes_a_solicited_arm(struct kunit *test)
{
	unsigned long timeout = msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_send_wr wr = empty_send;

	post_receives(test, 2);
	KUNIT_ASSERT_EQ(test, ib_req_notify_cq(loop->cq, IB_CQ_SOLICITED), 0);
	send_and_receive(test, &wr);
	KUNIT_ASSERT_FALSE(test, completion_done(&loop->cq_event));

	wr.send_flags |= IB_SEND_SOLICITED;
	KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &wr, NULL), 0);
	KUNIT_EXPECT_GT(test, wait_for_completion_timeout(&loop->cq_event, timeout), 0);
}

/* An SRQ's owner reposts only completed receives, so the driver must repost the purged ones. */
static void an_srq_keeps_the_receives_of_a_qp_that_ends(struct kunit *test)
{
	const struct ib_send_wr unsignalled = { .opcode = IB_WR_SEND };
	struct loopback *loop = test->priv;

	loopback_add_srq(test);
	post_receives(test, LOOPBACK_DEPTH);
	for (int by_reset = 0; by_reset <= 1; by_reset++) {
		loopback_open(test, IB_QPS_RTS);
		for (int i = 0; i < 3; i++)
			KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &unsignalled, NULL), 0);
		if (by_reset)
			KUNIT_ASSERT_EQ(test, loopback_modify(loop, IB_QPS_RESET), 0);
		ib_destroy_qp(loop->qp);
	}

	loopback_open(test, IB_QPS_RTS);
	for (int i = 0; i < LOOPBACK_DEPTH; i++)
		send_and_receive(test, &empty_send);
}

static void an_srq_receives_and_reports_its_limit(struct kunit *test)
{
	unsigned long timeout = msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	struct ib_srq_attr limit = { .srq_limit = 2 };
	struct loopback *loop;

	loopback_add_srq(test);
	loop = loopback_open(test, IB_QPS_RTS);
	post_receives(test, 2);
	KUNIT_ASSERT_EQ(test, ib_modify_srq(loop->srq, &limit, IB_SRQ_LIMIT), 0);
	for (int i = 0; i < 3 * LOOPBACK_DEPTH; i++) {
		KUNIT_EXPECT_PTR_EQ(test, send_and_receive(test, &empty_send).qp, loop->qp);
		post_receives(test, 1);
	}
	KUNIT_EXPECT_GT(test, wait_for_completion_timeout(&loop->srq_limit_reached, timeout), 0);

	ib_drain_qp(loop->qp);
	KUNIT_EXPECT_FALSE(test, completion_done(&loop->srq_limit_reached));
}

static void a_failed_qp_flushes_everything(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);

	post_receives(test, 3);
	KUNIT_ASSERT_EQ(test, loopback_modify(loop, IB_QPS_ERR), 0);
	for (int i = 0; i < 3; i++)
		KUNIT_EXPECT_EQ(test, loopback_next_wc(test).status, IB_WC_WR_FLUSH_ERR);

	KUNIT_ASSERT_EQ(test,
			ib_post_send(loop->qp, &(struct ib_send_wr){ .opcode = IB_WR_SEND }, NULL),
			0);
	KUNIT_EXPECT_EQ(test, loopback_next_wc(test).status, IB_WC_WR_FLUSH_ERR);
	ib_drain_qp(loop->qp);
}

/* The test's runner has told the device to refuse the third modify. */
static void a_refused_modify_changes_nothing(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTR);

	KUNIT_ASSERT_NE(test, loopback_modify(loop, IB_QPS_RTS), 0);
	KUNIT_ASSERT_EQ_MSG(test, ib_post_send(loop->qp, &empty_send, NULL), -EINVAL,
			    "the QP takes sends after the refusal");

	/* Nothing was wrong with the request itself, and the QP is still in RTR. */
	KUNIT_ASSERT_EQ(test, loopback_modify(loop, IB_QPS_RTS), 0);
	post_receives(test, 1);
	send_and_receive(test, &empty_send);
}

/* Calls the handlers as the PCI core would: the model cannot report an error. */
static void a_pci_error_flushes_queues_and_is_recovered_from(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct pci_dev *pdev = to_pci_dev(loop->device->dev.parent);
	const struct pci_error_handlers *handlers = pdev->driver->err_handler;

	KUNIT_ASSERT_NOT_NULL(test, handlers);
	post_receives(test, 1);
	KUNIT_EXPECT_TRUE(test, handlers->error_detected(pdev, pci_channel_io_frozen) ==
					PCI_ERS_RESULT_NEED_RESET);
	KUNIT_EXPECT_EQ(test, loopback_next_wc(test).status, IB_WC_WR_FLUSH_ERR);
	ib_drain_qp(loop->qp);
	KUNIT_EXPECT_EQ(test, ib_destroy_qp(loop->qp), 0);
	loop->qp = NULL;

	KUNIT_EXPECT_TRUE(test, handlers->slot_reset(pdev) == PCI_ERS_RESULT_RECOVERED);
	handlers->resume(pdev);
	loopback_open(test, IB_QPS_RTS);
	post_receives(test, 1);
	KUNIT_EXPECT_EQ(test, send_and_receive(test, &empty_send).opcode, IB_WC_RECV);
}

/* NFS reconnects after EHOSTUNREACH and ENOBUFS, but gives most other errors to its caller. */
static void expect_every_verb_to_be_unreachable(struct kunit *test)
{
	struct ib_srq_init_attr srq = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct loopback *loop = test->priv;

	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(ib_alloc_pd(loop->device, 0)), -EHOSTUNREACH);
	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(ib_alloc_mr(loop->pd, IB_MR_TYPE_MEM_REG, 1)),
			-EHOSTUNREACH);
	KUNIT_EXPECT_EQ(test,
			PTR_ERR_OR_ZERO(ib_alloc_cq(loop->device, NULL, 1, 0, IB_POLL_DIRECT)),
			-EHOSTUNREACH);
	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(ib_create_srq(loop->pd, &srq)), -EHOSTUNREACH);
	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(loopback_create_qp(loop)), -EHOSTUNREACH);
	KUNIT_EXPECT_EQ(test, loopback_modify(loop, IB_QPS_INIT), -EHOSTUNREACH);
}

/* The test's runner has told the device to refuse each command once the QP exists. */
static void a_refusal_is_an_error_that_clients_retry(struct kunit *test)
{
	loopback_open(test, IB_QPS_RESET);
	expect_every_verb_to_be_unreachable(test);
}

static void a_halt_is_an_error_that_clients_retry(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RESET);
	struct pci_dev *pdev = to_pci_dev(loop->device->dev.parent);

	pdev->driver->err_handler->reset_prepare(pdev);
	expect_every_verb_to_be_unreachable(test);
	pdev->driver->err_handler->reset_done(pdev);
}

/* The test's runner has given the device few regions. A PD needs one too. */
static void exhaustion_is_an_error_that_clients_retry(struct kunit *test)
{
	struct loopback *loop = test->priv;
	int limit = 2 * loop->device->attrs.max_mr, count = 0; /* more than the reserve adds */
	struct ib_mr **mrs = kunit_kcalloc(test, limit, sizeof(*mrs), GFP_KERNEL);
	struct ib_mr *mr;

	KUNIT_ASSERT_NOT_NULL(test, mrs);
	while (!IS_ERR(mr = ib_alloc_mr(loop->pd, IB_MR_TYPE_MEM_REG, 1)) && count < limit)
		mrs[count++] = mr;
	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(mr), -ENOBUFS);
	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(ib_alloc_pd(loop->device, 0)), -ENOBUFS);
	while (count--)
		ib_dereg_mr(mrs[count]);
}

/* Expects the completions of WRs 0, 1 and 2. The test's runner has postponed the CQE of WR 0. */
static void expect_first_two_swapped(struct kunit *test, enum ib_wc_opcode opcode)
{
	struct loopback *loop = test->priv;
	struct ib_wc wc;

	KUNIT_EXPECT_EQ(test, expect_wc(test, opcode).wr_id, 1);
	KUNIT_EXPECT_EQ(test, expect_wc(test, opcode).wr_id, 0);
	KUNIT_EXPECT_EQ(test, expect_wc(test, opcode).wr_id, 2);
	KUNIT_EXPECT_EQ(test, ib_poll_cq(loop->cq, 1, &wc), 0);
}

static void sends_may_complete_out_of_order(struct kunit *test)
{
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);
	struct ib_rdma_wr write = empty_write;

	for (write.wr.wr_id = 0; write.wr.wr_id < 3; write.wr.wr_id++)
		KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &write.wr, NULL), 0);
	expect_first_two_swapped(test, IB_WC_RDMA_WRITE);

	/* Every slot is free again. */
	for (int i = 0; i < LOOPBACK_DEPTH; i++)
		KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &write.wr, NULL), 0);
}

static void receives_may_complete_out_of_order(struct kunit *test)
{
	const struct ib_send_wr unsignalled = { .opcode = IB_WR_SEND };
	struct loopback *loop = loopback_open(test, IB_QPS_RTS);

	for (struct ib_recv_wr wr = {}; wr.wr_id < 3; wr.wr_id++) {
		KUNIT_ASSERT_EQ(test, ib_post_recv(loop->qp, &wr, NULL), 0);
		KUNIT_ASSERT_EQ(test, ib_post_send(loop->qp, &unsignalled, NULL), 0);
	}
	expect_first_two_swapped(test, IB_WC_RECV);
	post_receives(test, LOOPBACK_DEPTH);
}

/*
 * A kernel ULP may call a verb under a lock that its handler takes (core_locking.rst). The test's
 * runner has told the device to refuse this modify, so LAST_WQE_REACHED comes from the driver.
 */
static void no_event_handler_runs_inside_modify(struct kunit *test)
{
	unsigned long timeout = msecs_to_jiffies(LOOPBACK_TIMEOUT_MS);
	struct loopback *loop;

	loopback_add_srq(test);
	loop = loopback_open(test, IB_QPS_RTS);
	KUNIT_ASSERT_EQ(test, loopback_modify(loop, IB_QPS_ERR), 0);
	KUNIT_ASSERT_GT(test, wait_for_completion_timeout(&loop->qp_event, timeout), 0);
	KUNIT_EXPECT_FALSE(test, loop->qp_event_was_in_verb);
}

/* The test's runner holds the interrupt back, so LAST_WQE_REACHED is still in the event ring. */
static void no_event_handler_runs_inside_destroy(struct kunit *test)
{
	struct loopback *loop;

	loopback_add_srq(test);
	loop = loopback_open(test, IB_QPS_RTS);
	KUNIT_ASSERT_EQ(test, loopback_modify(loop, IB_QPS_ERR), 0);
	KUNIT_EXPECT_EQ(test, ib_destroy_qp(loop->qp), 0);
	loop->qp = NULL;
	KUNIT_EXPECT_FALSE(test, loop->qp_event_was_in_verb);
}

static struct kunit_case cases[] = { KUNIT_CASE(requests_before_a_bad_one_run),
				     KUNIT_CASE(an_opcode_that_the_device_lacks_is_refused),
				     KUNIT_CASE(each_opcode_does_its_job),
				     KUNIT_CASE(a_key_invalidated_by_a_send_opens_nothing),
				     KUNIT_CASE(a_key_invalidated_locally_opens_nothing),
				     KUNIT_CASE(a_dma_region_cannot_be_fast_registered),
				     KUNIT_CASE(the_fast_registration_limit_is_exact),
				     KUNIT_CASE(masked_atomics_are_not_advertised),
				     KUNIT_CASE(queries_tell_the_truth_in_every_state),
				     KUNIT_CASE(a_reset_qp_starts_afresh),
				     KUNIT_CASE(a_completion_names_the_qp_that_has_the_handle_now),
				     KUNIT_CASE(a_queue_is_full_until_it_is_polled),
				     KUNIT_CASE(a_short_poll_means_an_empty_cq),
				     KUNIT_CASE(arming_hides_no_completion),
				     KUNIT_CASE(a_solicited_send_wakes_a_solicited_arm),
				     KUNIT_CASE(an_srq_receives_and_reports_its_limit),
				     KUNIT_CASE(an_srq_keeps_the_receives_of_a_qp_that_ends),
				     KUNIT_CASE(a_failed_qp_flushes_everything),
				     KUNIT_CASE(a_refused_modify_changes_nothing),
				     KUNIT_CASE(a_pci_error_flushes_queues_and_is_recovered_from),
				     KUNIT_CASE(a_refusal_is_an_error_that_clients_retry),
				     KUNIT_CASE(a_halt_is_an_error_that_clients_retry),
				     KUNIT_CASE(exhaustion_is_an_error_that_clients_retry),
				     KUNIT_CASE(sends_may_complete_out_of_order),
				     KUNIT_CASE(receives_may_complete_out_of_order),
				     KUNIT_CASE(no_event_handler_runs_inside_modify),
				     KUNIT_CASE(no_event_handler_runs_inside_destroy),
				     {} };

static struct kunit_suite suite = LOOPBACK_SUITE("pvrdma_client", cases);
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of vmw_pvrdma as a kernel ULP sees it");
MODULE_LICENSE("Dual BSD/GPL");
