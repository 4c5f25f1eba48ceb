// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Short scenes in loopback that put the device model to the test. Usage: model_scenario NAME */

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "../../../include/uapi/pvrdma/queue.h"
#include "lib/check.h"
#include "lib/endpoint.h"

#define DEPTH 4
#define LENGTH 64
#define TARGET 1024
#define GSI_HANDLE 1
#define IDLE_POLLS 100

/* Each scenario gets an RC QP that is in INIT. */
static struct endpoint end;

static void connect_to_self(void)
{
	endpoint_connect(&end, endpoint_address(&end));
}

static void post_to(struct ibv_qp *qp, struct ibv_send_wr wr)
{
	struct ibv_sge sge = endpoint_sge(&end, 0, LENGTH);
	struct ibv_send_wr *bad;

	wr.sg_list = &sge;
	wr.num_sge = 1;
	wr.send_flags = IBV_SEND_SIGNALED;
	CHECK_EQ(ibv_post_send(qp, &wr, &bad), 0);
}

static void post_send(void)
{
	post_to(end.qp, (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
}

static void post_write(uint64_t offset, uint32_t rkey)
{
	post_to(end.qp, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE,
					      .wr.rdma = { end.remote.buffer + offset, rkey } });
}

static void post_recv(uint32_t length)
{
	struct ibv_sge sge = endpoint_sge(&end, TARGET, length);
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	CHECK_EQ(ibv_post_recv(end.qp, &wr, &bad), 0);
}

static void expect_status(enum ibv_wc_status status)
{
	CHECK_EQ(next_completion(end.cq).status, status);
}

static enum ibv_event_type next_event(void)
{
	struct ibv_async_event event;

	CHECK(!ibv_get_async_event(end.context, &event));
	ibv_ack_async_event(&event);
	return event.event_type;
}

static void ring(uint32_t value)
{
	uint32_t *page = mmap(NULL, PVRDMA_PAGE_SIZE, PROT_WRITE, MAP_SHARED, end.context->cmd_fd,
			      0);

	CHECK(page != MAP_FAILED);
	*page = value;
	CHECK(!munmap(page, PVRDMA_PAGE_SIZE));
}

static void foreign_doorbell(void)
{
	ring(PVRDMA_UAR_QP_SEND | GSI_HANDLE);
}

static void early_doorbell(void)
{
	ring(PVRDMA_UAR_QP_SEND | end.qp->qp_num);
}

static void double_doorbell(void)
{
	ring(PVRDMA_UAR_QP_SEND | PVRDMA_UAR_QP_RECV | end.qp->qp_num);
}

static void idle_polls(void)
{
	struct ibv_wc wc;

	for (int i = 0; i < IDLE_POLLS; i++)
		CHECK_EQ(ibv_poll_cq(end.cq, 1, &wc), 0);
}

static void checked_write(void)
{
	connect_to_self();
	memset(end.buffer, 'x', LENGTH);
	post_write(TARGET, end.remote.rkey);
	expect_status(IBV_WC_SUCCESS);
	CHECK(!memcmp(end.buffer, end.buffer + TARGET, LENGTH));
}

static void expect_access_error(void)
{
	expect_status(IBV_WC_REM_ACCESS_ERR);
	CHECK_EQ(next_event(), IBV_EVENT_QP_ACCESS_ERR);
	CHECK_EQ(qp_state(end.qp), IBV_QPS_ERR);
}

static void wrong_key(void)
{
	connect_to_self();
	post_recv(LENGTH);
	post_write(TARGET, end.remote.rkey ^ 1);
	expect_access_error();
	expect_status(IBV_WC_WR_FLUSH_ERR);
}

static void out_of_bounds(void)
{
	connect_to_self();
	post_write(end.mr->length - LENGTH, end.remote.rkey);
	expect_status(IBV_WC_SUCCESS);
	post_write(end.mr->length - LENGTH + 1, end.remote.rkey);
	expect_access_error();
}

static void no_right(void)
{
	struct ibv_mr *mr = MUST(ibv_reg_mr(end.pd, end.buffer, LENGTH, IBV_ACCESS_REMOTE_READ));

	connect_to_self();
	post_write(0, mr->rkey);
	expect_access_error();
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

static void short_receive(void)
{
	connect_to_self();
	post_recv(LENGTH - 1);
	post_send();
	expect_status(IBV_WC_LOC_LEN_ERR);
	expect_status(IBV_WC_REM_INV_REQ_ERR);
}

static void late_receive(void)
{
	connect_to_self();
	post_send();
	idle_polls();
	post_recv(LENGTH);
	CHECK_EQ(next_completion(end.cq).byte_len, LENGTH);
	expect_status(IBV_WC_SUCCESS);
}

static void no_receive(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_SQD, .rnr_retry = 2 };

	connect_to_self();
	CHECK_EQ(ibv_modify_qp(end.qp, &attr, IBV_QP_STATE), 0);
	CHECK_EQ(ibv_modify_qp(end.qp, &attr, IBV_QP_STATE | IBV_QP_RNR_RETRY), 0);
	attr.qp_state = IBV_QPS_RTS;
	CHECK_EQ(ibv_modify_qp(end.qp, &attr, IBV_QP_STATE), 0);
	post_send();
	expect_status(IBV_WC_RNR_RETRY_EXC_ERR);
}

static void no_responder(void)
{
	struct address nobody = endpoint_address(&end);

	nobody.qpn++;
	endpoint_connect(&end, nobody);
	post_send();
	expect_status(IBV_WC_RETRY_EXC_ERR);
}

static void cq_overflow(void)
{
	connect_to_self();
	for (int i = 0; i <= end.cq->cqe; i++)
		post_write(TARGET, end.remote.rkey);
	CHECK_EQ(next_event(), IBV_EVENT_CQ_ERR);
}

static void srq_events(void)
{
	struct ibv_srq_init_attr srq_attr = { .attr = { DEPTH, 1, 1 } };
	struct ibv_srq *srq = MUST(ibv_create_srq(end.pd, &srq_attr));
	struct ibv_qp_init_attr attr = {
		NULL, end.cq, end.cq, srq, { 1, 0, 1, 0, 0 }, IBV_QPT_RC, 0
	};
	struct ibv_sge sge = endpoint_sge(&end, TARGET, LENGTH);
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	CHECK_EQ(ibv_destroy_qp(end.qp), 0);
	end.qp = MUST(ibv_create_qp(end.pd, &attr));
	qp_to_init(end.qp);
	connect_to_self();
	CHECK_EQ(ibv_post_srq_recv(srq, &wr, &bad), 0);
	CHECK_EQ(ibv_modify_srq(srq, &srq_attr.attr, IBV_SRQ_LIMIT), 0);
	post_send();
	CHECK_EQ(next_event(), IBV_EVENT_SRQ_LIMIT_REACHED);
	CHECK_EQ(ibv_modify_qp(end.qp, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_ERR },
			       IBV_QP_STATE),
		 0);
	CHECK_EQ(next_event(), IBV_EVENT_QP_LAST_WQE_REACHED);
}

/* libibverbs checks the header, its checksum included, when it derives the way back. */
static void datagram_header(void)
{
	struct ibv_ah_attr route, back;
	struct address self;
	struct ibv_wc wc;

	end = endpoint_open(IBV_QPT_UD, DEPTH, 1, PVRDMA_PAGE_SIZE);
	connect_to_self();
	self = end.remote;
	route = route_to(end.context, &self.gid);
	route.grh.traffic_class = 0x68;
	post_recv(sizeof(struct ibv_grh) + LENGTH);
	post_to(end.qp, (struct ibv_send_wr){ .opcode = IBV_WR_SEND,
					      .wr.ud = { MUST(ibv_create_ah(end.pd, &route)),
							 self.qpn, ENDPOINT_QKEY } });
	wc = next_completion(end.cq);
	CHECK_EQ(wc.byte_len, sizeof(struct ibv_grh) + LENGTH);
	CHECK_EQ(wc.src_qp, self.qpn);
	CHECK(!ibv_init_ah_from_wc(end.context, ENDPOINT_PORT, &wc, (void *)(end.buffer + TARGET),
				   &back));
	CHECK(!memcmp(&back.grh.dgid, &self.gid, sizeof(self.gid)));
	CHECK_EQ(back.grh.traffic_class, route.grh.traffic_class);
}

static void await_event(void)
{
	puts(ibv_event_type_str(next_event()));
}

#define SCENARIO(name) { #name, name }

static const struct {
	const char *name;
	void (*run)(void);
} scenarios[] = {
	SCENARIO(foreign_doorbell), SCENARIO(early_doorbell), SCENARIO(double_doorbell),
	SCENARIO(idle_polls),	    SCENARIO(checked_write),  SCENARIO(wrong_key),
	SCENARIO(out_of_bounds),    SCENARIO(no_right),	      SCENARIO(short_receive),
	SCENARIO(late_receive),	    SCENARIO(no_receive),     SCENARIO(no_responder),
	SCENARIO(cq_overflow),	    SCENARIO(srq_events),     SCENARIO(datagram_header),
	SCENARIO(await_event),
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(scenarios); i++) {
		if (strcmp(argv[1], scenarios[i].name))
			continue;
		end = endpoint_open(IBV_QPT_RC, DEPTH, 1, PVRDMA_PAGE_SIZE);
		scenarios[i].run();
		return EXIT_SUCCESS;
	}
	error(EXIT_FAILURE, 0, "name one scenario");
}
