// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Stands in for the kernel, so that real commands can pass through libibverbs with no device.
 *
 * The command file is a memfd, which the provider can map as its doorbell page. It has no ioctls,
 * so libibverbs falls back to write(), and this program's write() takes the place of libc's.
 */

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"

static int command_fd = -1;

/* The last request. The longest that the provider makes has 120 bytes. */
static struct {
	struct ib_uverbs_cmd_hdr header;
	uint64_t body[32];
} request;
static size_t request_size;

int check_kernel_open(void)
{
	command_fd = memfd_create("uverbs", MFD_CLOEXEC);
	if (command_fd < 0 || ftruncate(command_fd, getpagesize()))
		check_fail("cannot make a command file: %m");
	return command_fd;
}

const void *check_kernel_request(uint32_t command, size_t size)
{
	if (request.header.command != command || request_size != sizeof(request.header) + size)
		check_fail("libibverbs sent command %u of %zu bytes, not command %u of %zu",
			   request.header.command, request_size, command,
			   sizeof(request.header) + size);
	return request.body;
}

union reply {
	struct ib_uverbs_get_context_resp context;
	struct ib_uverbs_query_device_resp device;
	struct ib_uverbs_query_port_resp port;
	struct ib_uverbs_alloc_pd_resp pd;
	struct ib_uverbs_reg_mr_resp mr;
	struct ib_uverbs_create_cq_resp cq;
	struct ib_uverbs_create_srq_resp srq;
	struct ib_uverbs_query_srq_resp srq_attr;
	struct ib_uverbs_create_qp_resp qp;
	struct ib_uverbs_query_qp_resp qp_attr;
};

static void describe_device(struct ib_uverbs_query_device_resp *device)
{
	device->max_mr_size = UINT32_MAX;
	device->max_qp_wr = CHECK_QUEUE_LIMIT;
	device->max_cqe = CHECK_QUEUE_LIMIT;
	device->max_srq = 1;
	device->max_srq_wr = CHECK_QUEUE_LIMIT;
	device->max_sge = CHECK_MAX_SGE;
	device->max_srq_sge = CHECK_MAX_SGE;
}

/* The driver's part of each reply stays zero: no features, and 0 for each device handle. */
static void fill_reply(union reply *reply)
{
	struct ib_uverbs_create_cq create_cq;

	switch (request.header.command) {
	case IB_USER_VERBS_CMD_GET_CONTEXT:
		reply->context.async_fd = dup(command_fd);
		reply->context.num_comp_vectors = 1;
		break;
	case IB_USER_VERBS_CMD_QUERY_DEVICE:
		describe_device(&reply->device);
		break;
	case IB_USER_VERBS_CMD_QUERY_PORT:
		reply->port.gid_tbl_len = CHECK_GID_TABLE_LENGTH;
		break;
	case IB_USER_VERBS_CMD_ALLOC_PD:
		reply->pd.pd_handle = CHECK_PD_HANDLE;
		break;
	case IB_USER_VERBS_CMD_REG_MR:
		reply->mr.mr_handle = CHECK_MR_HANDLE;
		reply->mr.lkey = CHECK_LKEY;
		reply->mr.rkey = CHECK_RKEY;
		break;
	case IB_USER_VERBS_CMD_CREATE_CQ:
		memcpy(&create_cq, request.body, sizeof(create_cq));
		reply->cq.cq_handle = CHECK_CQ_HANDLE;
		reply->cq.cqe = create_cq.cqe;
		break;
	case IB_USER_VERBS_CMD_CREATE_SRQ:
		reply->srq.srq_handle = CHECK_SRQ_HANDLE;
		break;
	case IB_USER_VERBS_CMD_QUERY_SRQ:
		reply->srq_attr.srq_limit = CHECK_SRQ_LIMIT;
		break;
	case IB_USER_VERBS_CMD_CREATE_QP:
		reply->qp.qp_handle = CHECK_QP_HANDLE;
		reply->qp.qpn = CHECK_QPN;
		break;
	case IB_USER_VERBS_CMD_QUERY_QP:
		reply->qp_attr.qkey = CHECK_QKEY;
		break;
	}
}

/* If a request expects a reply, its body begins with the address to write the reply to. */
static void answer(void)
{
	size_t size = request.header.out_words * sizeof(uint32_t);
	union reply reply;

	if (!size)
		return;
	EXPECT(size <= sizeof(reply));
	memset(&reply, 0, sizeof(reply));
	fill_reply(&reply);
	memcpy((void *)(uintptr_t)request.body[0], &reply, size);
}

ssize_t write(int fd, const void *data, size_t size)
{
	if (fd != command_fd)
		return syscall(SYS_write, fd, data, size);

	EXPECT(size >= sizeof(request.header) && size <= sizeof(request));
	memcpy(&request, data, size);
	request_size = size;
	EXPECT(request.header.in_words * sizeof(uint32_t) == size);
	answer();
	return size;
}
