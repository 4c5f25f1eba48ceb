// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Two reads of 1000 bytes and a write of 400, for test_port_counters.py to find counted. */

#include <stdlib.h>
#include <sys/mman.h>

#include "../../../include/uapi/pvrdma/abi.h"
#include "lib/check.h"
#include "lib/loopback.h"

#define READ_SIZE 1000
#define WRITE_SIZE 400
#define WILD (1ULL << 60)

static struct endpoint self;

static void transfer(enum ibv_wr_opcode opcode, uint32_t size)
{
	struct ibv_send_wr wr = { .opcode = opcode,
				  .wr.rdma = { (uintptr_t)self.buffer, self.mr->rkey } };
	struct ibv_sge sge = { (uintptr_t)self.buffer + READ_SIZE, size, self.mr->lkey };

	CHECK_EQ(perform(self.qp, wr, sge), IBV_WC_SUCCESS);
}

static void post_send(void)
{
	transfer(IBV_WR_RDMA_READ, READ_SIZE);
	transfer(IBV_WR_RDMA_READ, READ_SIZE);
	transfer(IBV_WR_RDMA_WRITE, WRITE_SIZE);
}

static void build_two_reads(struct ibv_qp_ex *qp)
{
	ibv_wr_start(qp);
	for (int i = 0; i < 2; i++) {
		qp->wr_flags = i ? IBV_SEND_SIGNALED : 0;
		ibv_wr_rdma_read(qp, self.mr->rkey, (uintptr_t)self.buffer);
		ibv_wr_set_sge(qp, self.mr->lkey, (uintptr_t)self.buffer + READ_SIZE, READ_SIZE);
	}
}

static void wr(void)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = self.cq,
		.recv_cq = self.cq,
		.cap = { 2, 1, 1, 1, 0 },
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = self.pd,
		.send_ops_flags = IBV_QP_EX_WITH_RDMA_READ,
	};
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(MUST(ibv_create_qp_ex(self.context, &attr)));

	qp_loop_back(&qp->qp_base);
	build_two_reads(qp);
	ibv_wr_abort(qp);
	build_two_reads(qp);
	CHECK_EQ(ibv_wr_complete(qp), 0);
	CHECK_EQ(next_completion(self.cq).status, IBV_WC_SUCCESS);
	transfer(IBV_WR_RDMA_WRITE, WRITE_SIZE);
}

static void wild_count(void)
{
	uint64_t *counters = mmap(NULL, PVRDMA_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				  self.context->cmd_fd, PVRDMA_MMAP_COUNTERS * PVRDMA_PAGE_SIZE);

	CHECK(counters != MAP_FAILED);
	counters[PVRDMA_COUNTER_TX_BYTES] += WILD;
	CHECK_EQ(system("cat /sys/class/infiniband/*/ports/1/counters/port_xmit_data"), 0);
	counters[PVRDMA_COUNTER_TX_BYTES] -= WILD;
	post_send();
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "post_send", post_send },
		{ "wr", wr },
		{ "wild_count", wild_count },
		{},
	};

	self = loopback_open(IBV_QPT_RC, 2 * READ_SIZE);
	run_case(argc, argv, cases);
	return 0;
}
