// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Bad requests, failing commands, and a device that writes nonsense. */

#include <netinet/in.h>
#include <sys/mman.h>

#include "support.h"

/* Posts the bad WR between two good ones. The first good one runs, and the second does not. */
static void expect_refused(struct ibv_send_wr good, struct ibv_send_wr bad)
{
	struct ibv_send_wr after = good, *bad_wr = NULL;
	unsigned int nfetched = fake_sends_fetched(bench.qp);

	good.send_flags = IBV_SEND_SIGNALED;
	good.next = &bad;
	bad.next = &after;
	assert_int_equal(ibv_post_send(bench.qp, &good, &bad_wr), EINVAL);
	assert_ptr_equal(bad_wr, &bad);
	assert_int_equal(fake_sends_fetched(bench.qp), nfetched + 1);
	expect_completion(bench.cq, good.wr_id);
	expect_empty(bench.cq);
}

static void test_bad_sends_are_refused(void **state)
{
	struct ibv_sge sges[FAKE_MAX_SGE + 1] = { bench_sge(0, 200), bench_sge(0, 57) };
	const struct ibv_send_wr bad[] = {
		{ .opcode = IBV_WR_LOCAL_INV },
		{ .opcode = IBV_WR_BIND_MW },
		{ .opcode = IBV_WR_SEND_WITH_INV },
		{ .opcode = IBV_WR_TSO },
		{ .opcode = -1 },
		{ .send_flags = IBV_SEND_IP_CSUM },
		{ .sg_list = sges, .num_sge = -1 },
		{ .sg_list = sges, .num_sge = FAKE_MAX_SGE + 1 },
		{ .sg_list = sges, .num_sge = 2, .send_flags = IBV_SEND_INLINE },
		{ .sg_list = sges,
		  .num_sge = 1,
		  .send_flags = IBV_SEND_INLINE,
		  .opcode = IBV_WR_RDMA_READ },
		{ .sg_list = sges, .num_sge = 1, .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD },
	};

	bench_qp(4, 1);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		expect_refused((struct ibv_send_wr){ .wr_id = i }, bad[i]);
}

static void test_too_many_sges_are_invalid_on_a_full_queue(void **state)
{
	struct ibv_sge sges[FAKE_MAX_SGE + 1] = {};
	struct ibv_send_wr wr = { .sg_list = sges }, *bad_wr;
	struct ibv_qp *qp = bench_qp(1, 1);

	assert_int_equal(ibv_post_send(qp, &wr, &bad_wr), 0);
	assert_int_equal(ibv_post_send(qp, &wr, &bad_wr), ENOMEM);
	wr.num_sge = ARRAY_SIZE(sges);
	assert_int_equal(ibv_post_send(qp, &wr, &bad_wr), EINVAL);
}

static void add_foreign_flags(struct pvrdma_cqe *cqe)
{
	cqe->wc_flags = htole32(PVRDMA_WC_WITH_INVALIDATE | PVRDMA_WC_WITH_SMAC |
				PVRDMA_WC_WITH_VLAN | PVRDMA_WC_WITH_NETWORK_HDR_TYPE);
	cqe->vendor_err = htole32(77);
}

static void test_flags_are_translated(void **state)
{
	unsigned int flags = IBV_SEND_FENCE | IBV_SEND_SOLICITED | IBV_SEND_INLINE;
	struct ibv_qp *qp = bench_qp(1, 1);
	struct ibv_wc wc;

	fake.edit_cqe = add_foreign_flags;
	assert_int_equal(post_receive(qp, 1, bench_sge(0, 1)), 0);
	assert_int_equal(post(qp, IBV_WR_SEND, 0, flags), 0);
	assert_int_equal(le32toh(fake_last_send().send_flags),
			 PVRDMA_SEND_FENCE | PVRDMA_SEND_SOLICITED);
	wc = expect_completion(bench.cq, 1);
	assert_int_equal(wc.wc_flags, IBV_WC_WITH_INV);
	assert_int_equal(wc.vendor_err, 77);
}

static void test_a_bad_wr_voids_its_batch(void **state)
{
	struct ibv_qp_ex *qpx = ibv_qp_to_qp_ex(bench_qp(4, 1));

	qpx->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_start(qpx);
	ibv_wr_rdma_write(qpx, 0, 0);
	ibv_wr_rdma_write(qpx, 0, 0);
	ibv_wr_set_inline_data(qpx, bench.buffer, 257);
	ibv_wr_rdma_write(qpx, 0, 0);
	assert_int_equal(ibv_wr_complete(qpx), EINVAL);
	ibv_wr_start(qpx);
	ibv_wr_set_sge(qpx, 0, 0, 0);
	assert_int_equal(ibv_wr_complete(qpx), EINVAL);
	expect_empty(bench.cq);
	assert_int_equal(fake_sends_fetched(bench.qp), 0);
}

static void test_a_datagram_needs_its_own_pds_address(void **state)
{
	const uint8_t mac[] = { 0x00, 0x50, 0x56, 1, 2, 3 };
	struct ibv_pd *other_pd = ibv_alloc_pd(bench.context);
	struct ibv_ah *ah = make_ah(bench.pd), *other_ah = make_ah(other_pd);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud = { ah, 1, 1U << 31 } }, *bad_wr;
	struct pvrdma_sq_wqe_hdr sent;

	bench.qp = make_qp(qp_attr(IBV_QPT_UD, 4, 1));
	assert_int_equal(ibv_modify_qp(bench.qp, &(struct ibv_qp_attr){ .qkey = 77 }, IBV_QP_QKEY),
			 0);
	assert_int_equal(post_receive(bench.qp, 0, bench_sge(0, 64)), 0);
	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), 0);
	sent = fake_last_send();
	assert_int_equal(le32toh(sent.wr.ud.remote_qkey), 77);
	assert_memory_equal(sent.wr.ud.av.dmac, mac, sizeof(mac));

	wr.wr.ud.ah = other_ah;
	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), EINVAL);
	assert_int_equal(post(bench.qp, IBV_WR_SEND, 0, 0), EINVAL);
	/* In the WQE the key lies where the address would, so only the opcode is wrong. */
	wr = (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE, .wr.rdma.rkey = 1 };
	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), EINVAL);
	assert_int_equal(ibv_dealloc_pd(other_pd), EBUSY);
	assert_int_equal(ibv_destroy_ah(ah) | ibv_destroy_ah(other_ah), 0);
	assert_int_equal(ibv_dealloc_pd(other_pd), 0);
}

static void test_only_unicast_has_address_handles(void **state)
{
	const union ibv_gid gids[] = { {},
				       { { 0xff, 2 } },
				       { { [10] = 0xff, 0xff, 233, 252, 0, 1 } } };

	for (size_t i = 0; i < ARRAY_SIZE(gids); i++) {
		struct ibv_ah_attr attr = { .grh.dgid = gids[i], .is_global = 1, .port_num = 1 };

		assert_null(ibv_create_ah(bench.pd, &attr));
		assert_int_equal(errno, EINVAL);
	}
}

static uint8_t packet_type_of(struct ibv_ah *ah, struct ibv_sge sge)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud.ah = ah }, *bad_wr;

	assert_int_equal(post_receive(bench.qp, 0, sge), 0);
	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), 0);
	return expect_completion(bench.cq, 0).sl;
}

static void test_packet_type_comes_from_the_grh(void **state)
{
	/* From 192.0.2.1 to 192.0.2.2, with its checksum. */
	const uint8_t ipv4[] = { 0x45, 0,    0,	  52, 0, 0, 0x40, 0, 64, 17,
				 0xb6, 0xb5, 192, 0,  2, 1, 192,  0, 2,	 2 };
	struct ibv_mr *mr = ibv_reg_mr_iova(bench.pd, bench.buffer, 64, 0x10, 0);
	struct ibv_sge sge = { 0x10, 64, mr->lkey };
	struct ibv_grh *grh = (void *)bench.buffer;
	struct ibv_ah *ah = make_ah(bench.pd);

	bench.qp = make_qp(qp_attr(IBV_QPT_UD, 8, 1));
	*grh = (struct ibv_grh){ .version_tclass_flow = htobe32(6 << 28), .next_hdr = 0x1b };
	assert_int_equal(packet_type_of(ah, sge), 0);
	grh->next_hdr = IPPROTO_UDP;
	assert_int_equal(packet_type_of(ah, sge), 1);
	memcpy(bench.buffer + 20, ipv4, sizeof(ipv4));
	assert_int_equal(packet_type_of(ah, sge), 2);
	bench.buffer[39]++;
	assert_int_equal(packet_type_of(ah, sge), 1);
	grh->version_tclass_flow = 0;
	assert_int_equal(packet_type_of(ah, sge), 2);
	assert_int_equal(ibv_destroy_ah(ah) | ibv_dereg_mr(mr), 0);
}

/* Returns the type of an IPv6 datagram whose buffer has @protection when it is polled. */
static uint8_t packet_type_in_buffer(int protection)
{
	uint8_t *buffer = mmap(NULL, 64, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			       0);
	struct ibv_mr *mr = ibv_reg_mr(bench.pd, buffer, 64, IBV_ACCESS_LOCAL_WRITE);
	struct ibv_qp *qp = make_qp(qp_attr(IBV_QPT_UD, 1, 1));
	struct ibv_ah *ah = make_ah(bench.pd);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud.ah = ah }, *bad_wr;
	uint8_t type;

	((struct ibv_grh *)buffer)->next_hdr = IPPROTO_UDP;
	assert_int_equal(post_receive(qp, 0, (struct ibv_sge){ (uintptr_t)buffer, 64, mr->lkey }),
			 0);
	assert_int_equal(ibv_post_send(qp, &wr, &bad_wr), 0);
	assert_int_equal(mprotect(buffer, 64, protection), 0);
	type = expect_completion(bench.cq, 0).sl;
	assert_int_equal(ibv_destroy_qp(qp) | ibv_destroy_ah(ah) | ibv_dereg_mr(mr), 0);
	assert_int_equal(munmap(buffer, 64), 0);
	return type;
}

static void test_a_grh_is_read_only_if_it_can_and_must_be(void **state)
{
	assert_int_equal(packet_type_in_buffer(PROT_READ), 1);
	assert_int_equal(packet_type_in_buffer(PROT_NONE), 2);
	fake.speaks_roce_v1 = true;
	assert_int_equal(packet_type_in_buffer(PROT_READ), 0);
}

static struct pvrdma_cqe seen_cqe;

static void remember_cqe(struct pvrdma_cqe *cqe)
{
	seen_cqe = *cqe;
}

static void test_false_cqes_are_discarded(void **state)
{
	struct ibv_qp *qp = bench_qp(4, 4);

	fake.edit_cqe = remember_cqe;
	for (int signalled = 0; signalled <= 1; signalled++) {
		assert_int_equal(post_receive(qp, 1, bench_sge(0, 1)), 0);
		assert_int_equal(post(qp, IBV_WR_SEND, 2, signalled * IBV_SEND_SIGNALED), 0);
		expect_completion(bench.cq, 1);
		fake_write_cqe(bench.cq, seen_cqe);
		if (signalled)
			expect_completion(bench.cq, 2);
		expect_empty(bench.cq);
	}

	/* The first of these has the cookie of the outstanding send: only its QP is wrong. */
	fake.stalled = true;
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 3, IBV_SEND_SIGNALED), 0);
	fake_write_cqe(bench.cq, (struct pvrdma_cqe){ .wr_id = htole64(2), .qp = htole64(0xffff) });
	fake_write_cqe(bench.cq, (struct pvrdma_cqe){ .wr_id = htole64(1000) });
	fake_write_cqe(bench.cq, (struct pvrdma_cqe){ .wr_id = htole64(UINT64_MAX) });
	expect_empty(bench.cq);
	assert_int_equal(fake_run(qp, 1), 1);
	assert_int_equal(le64toh(seen_cqe.wr_id), 2);
	expect_completion(bench.cq, 3);
}

static void test_corrupt_indices_are_errors(void **state)
{
	struct ibv_qp *qp = bench_qp(1, 1);
	struct ibv_wc wc;

	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 1, IBV_SEND_SIGNALED), 0);
	expect_completion(bench.cq, 1);
	fake_sq_indices(qp)->cons_head = htole32(2);
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 0, 0), EIO);
	assert_int_equal(errno, EIO);
	fake_cq_indices(bench.cq)->prod_tail = htole32(UINT32_MAX);
	errno = 0;
	assert_int_equal(ibv_poll_cq(bench.cq, 1, &wc), -EIO);
	assert_int_equal(errno, EIO);
}

static void create_the_successor(void)
{
	fake.after_destroy_qp = NULL;
	fake.stalled = true;
	assert_int_equal(post(bench_qp(1, 1), IBV_WR_RDMA_WRITE, 2, IBV_SEND_SIGNALED), 0);
}

static void test_a_handle_is_reused_during_destroy(void **state)
{
	struct ibv_qp *old = make_qp(qp_attr(IBV_QPT_RC, 1, 1));
	uint32_t handle = old->handle;

	assert_int_equal(post(old, IBV_WR_RDMA_READ, 1, IBV_SEND_SIGNALED), 0);
	fake.after_destroy_qp = create_the_successor;
	assert_int_equal(ibv_destroy_qp(old), 0);
	assert_int_equal(bench.qp->handle, handle);
	expect_empty(bench.cq);
	fake_run(bench.qp, 1);
	expect_completion(bench.cq, 2);
	expect_empty(bench.cq);
}

/* Destroying takes the CQ's lock inside the table's, so a poll must not keep the CQ's. */
static void test_a_qp_can_be_destroyed_in_the_middle_of_a_poll(void **state)
{
	struct ibv_qp *idle = make_qp(qp_attr(IBV_QPT_RC, 1, 1));
	struct ibv_qp *busy = bench_qp(1, 1);
	struct ibv_cq_ex *cqx = (struct ibv_cq_ex *)bench.cq;

	assert_int_equal(post(busy, IBV_WR_RDMA_READ, 1, IBV_SEND_SIGNALED), 0);
	assert_int_equal(ibv_start_poll(cqx, &(struct ibv_poll_cq_attr){}), 0);
	assert_int_equal(ibv_destroy_qp(idle), 0);
	assert_int_equal(cqx->wr_id, 1);
	assert_int_equal(ibv_next_poll(cqx), ENOENT);
	ibv_end_poll(cqx);
}

struct pool {
	int nallocated;
	int nleft;
};

static void *pool_alloc(struct ibv_pd *pd, void *arg, size_t size, size_t alignment, uint64_t type)
{
	struct pool *pool = arg;

	if (!pool->nleft--)
		return NULL;
	pool->nallocated++;
	return aligned_alloc(alignment, size);
}

static void pool_free(struct ibv_pd *pd, void *arg, void *memory, uint64_t type)
{
	((struct pool *)arg)->nallocated--;
	free(memory);
}

static void test_a_failed_create_leaves_nothing(void **state)
{
	struct pool pool = {};
	struct ibv_parent_domain_init_attr parent = {
		.pd = bench.pd,
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
		.alloc = pool_alloc,
		.free = pool_free,
		.pd_context = &pool,
	};
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, 1, 1000);
	struct ibv_cq_init_attr_ex cq_attr = { .cqe = 1, .comp_mask = IBV_CQ_INIT_ATTR_MASK_PD };

	attr.pd = ibv_alloc_parent_domain(bench.context, &parent);
	cq_attr.parent_domain = attr.pd;
	for (int nbuffers = 0; nbuffers < 2; nbuffers++) {
		pool.nleft = nbuffers;
		assert_null(ibv_create_qp_ex(bench.context, &attr));
		assert_int_equal(errno, ENOMEM);
	}
	fake.failing_command = 1;
	assert_null(ibv_create_qp_ex(bench.context, &attr));
	assert_int_equal(errno, ENOSPC);
	fake.failing_command = 1;
	assert_null(ibv_create_cq_ex(bench.context, &cq_attr));
	assert_int_equal(errno, ENOSPC);
	fake.failing_command = 1;
	assert_null(ibv_create_srq(attr.pd, &(struct ibv_srq_init_attr){ .attr.max_wr = 1000 }));
	assert_int_equal(errno, ENOSPC);
	assert_int_equal(fake.failing_command, 0);
	assert_int_equal(pool.nallocated, 0);
	assert_int_equal(ibv_dealloc_pd(attr.pd), 0);
}

static void test_a_qp_does_without_an_inline_buffer(void **state)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC, 1, 1);
	struct ibv_sge sge = bench_sge(0, 8);
	struct ibv_send_wr *bad_wr, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_INLINE,
	};

	fake.failing_command = 2;
	bench.qp = ibv_create_qp_ex(bench.context, &attr);
	assert_non_null(bench.qp);
	assert_int_equal(attr.cap.max_inline_data, 0);

	/* An application that does not check what it was granted can still send. */
	assert_int_equal(move_qp(bench.qp, IBV_QPS_RTS), 0);
	assert_int_equal(post_receive(bench.qp, 1, bench_sge(8, 8)), 0);
	assert_int_equal(ibv_post_send(bench.qp, &wr, &bad_wr), 0);
	assert_int_equal(expect_completion(bench.cq, 1).byte_len, 8);
}

static void test_a_failed_change_changes_nothing(void **state)
{
	struct ibv_qp *qp = bench_qp(4, 1);
	uint32_t lkey = bench.mr->lkey;

	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 1, IBV_SEND_SIGNALED), 0);
	fake.failing_command = 1;
	assert_int_equal(move_qp(qp, IBV_QPS_RESET), ENOSPC);
	fake.failing_command = 1;
	assert_int_equal(ibv_destroy_qp(qp), ENOSPC);
	assert_int_equal(post(qp, IBV_WR_RDMA_WRITE, 2, IBV_SEND_SIGNALED), 0);
	expect_completion(bench.cq, 1);
	expect_completion(bench.cq, 2);

	for (int command = 1; command <= 2; command++) {
		fake.failing_command = command;
		assert_int_equal(ibv_rereg_mr(bench.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
					      0),
				 IBV_REREG_MR_ERR_CMD);
		assert_int_equal(fake.failing_command, 0);
		assert_int_equal(bench.mr->lkey, lkey);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(test_bad_sends_are_refused),
		BENCH_TEST(test_too_many_sges_are_invalid_on_a_full_queue),
		BENCH_TEST(test_flags_are_translated),
		BENCH_TEST(test_a_bad_wr_voids_its_batch),
		BENCH_TEST(test_a_datagram_needs_its_own_pds_address),
		BENCH_TEST(test_only_unicast_has_address_handles),
		BENCH_TEST(test_packet_type_comes_from_the_grh),
		BENCH_TEST(test_a_grh_is_read_only_if_it_can_and_must_be),
		BENCH_TEST(test_false_cqes_are_discarded),
		BENCH_TEST(test_corrupt_indices_are_errors),
		BENCH_TEST(test_a_handle_is_reused_during_destroy),
		BENCH_TEST(test_a_qp_can_be_destroyed_in_the_middle_of_a_poll),
		BENCH_TEST(test_a_failed_create_leaves_nothing),
		BENCH_TEST(test_a_qp_does_without_an_inline_buffer),
		BENCH_TEST(test_a_failed_change_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
