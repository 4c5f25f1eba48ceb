// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sends the driver uverbs requests that no provider would, and checks each errno. */

#include <rdma/ib_user_verbs.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../../include/uapi/pvrdma/abi.h"
#include "lib/check.h"
#include "lib/endpoint.h"

#define PAGE PVRDMA_PAGE_SIZE
#define BUFFER_SIZE (16 * PAGE)

static struct endpoint endpoint;
static uint64_t writable_reply[16];
static void *reply = writable_reply;

/* Returns the errno. @body starts with the address of its reply. */
static int submit(uint32_t command, const void *body, size_t size, const void *driver_data,
		  size_t driver_size)
{
	struct ib_uverbs_cmd_hdr hdr = {
		.command = command,
		.in_words = (sizeof(hdr) + size + driver_size) / 4,
		.out_words = sizeof(writable_reply) / 4,
	};
	uint8_t message[256];

	mempcpy(mempcpy(mempcpy(message, &hdr, sizeof(hdr)), body, size), driver_data, driver_size);
	return write(endpoint.context->cmd_fd, message, hdr.in_words * 4) < 0 ? errno : 0;
}

static int create_cq(uint32_t cqe, const void *req, size_t size)
{
	struct ib_uverbs_create_cq body = { .response = (uintptr_t)reply,
					    .cqe = cqe,
					    .comp_channel = -1 };

	return submit(IB_USER_VERBS_CMD_CREATE_CQ, &body, sizeof(body), req, size);
}

static void bad_cqs(uint64_t buffer)
{
	struct {
		struct pvrdma_create_cq known;
		uint64_t unknown;
	} longer = { { buffer, BUFFER_SIZE, 0 }, 1 };
	struct pvrdma_create_cq misaligned = { buffer + 64, BUFFER_SIZE, 0 };
	struct pvrdma_create_cq unmapped = { PAGE, BUFFER_SIZE, 0 };
	struct pvrdma_create_cq two_pages = { buffer, 2 * PAGE, 0 };

	CHECK_EQ(create_cq(64, &misaligned, sizeof(misaligned)), EINVAL);
	CHECK_EQ(create_cq(64, &unmapped, sizeof(unmapped)), EFAULT);
	CHECK_EQ(create_cq(65, &two_pages, sizeof(two_pages)), EINVAL);
	CHECK_EQ(create_cq(0, &two_pages, sizeof(two_pages)), EINVAL);
	CHECK_EQ(create_cq(UINT32_MAX, &two_pages, sizeof(two_pages)), EINVAL);
	CHECK_EQ(create_cq(64, &two_pages, sizeof(uint64_t)), EINVAL);
	CHECK_EQ(create_cq(64, &longer, sizeof(longer)), EOPNOTSUPP);
}

static int create_qp(uint8_t type, struct ibv_qp_cap cap, struct pvrdma_create_qp req)
{
	struct ib_uverbs_create_qp body = {
		.response = (uintptr_t)reply,
		.pd_handle = endpoint.pd->handle,
		.send_cq_handle = endpoint.cq->handle,
		.recv_cq_handle = endpoint.cq->handle,
		.max_send_wr = cap.max_send_wr,
		.max_recv_wr = cap.max_recv_wr,
		.max_send_sge = cap.max_send_sge,
		.max_recv_sge = cap.max_recv_sge,
		.qp_type = type,
	};

	return submit(IB_USER_VERBS_CMD_CREATE_QP, &body, sizeof(body), &req, sizeof(req));
}

static void bad_qps(uint64_t buffer)
{
	const struct pvrdma_create_qp good = { buffer + 2 * PAGE, buffer, PAGE, 2 * PAGE, 0 };
	const struct ibv_qp_cap fits = { 32, 128, 1, 1, 0 };
	const struct ibv_qp_cap misfits[] = {
		{ 64, 128, 1, 1, 0 },	  { 32, 256, 1, 1, 0 },	    { 32, 128, 4, 1, 0 },
		{ 31, 128, 1, 1, 0 },	  { 0, 128, 1, 1, 0 },	    { 32, 128, 0, 1, 0 },
		{ 1u << 31, 1, 1, 1, 0 }, { 1, 1, 1u << 28, 1, 0 },
	};
	struct pvrdma_create_qp misaligned = good, unmapped = good;

	for (size_t i = 0; i < ARRAY_SIZE(misfits); i++)
		CHECK_EQ(create_qp(IBV_QPT_RC, misfits[i], good), EINVAL);
	misaligned.sbuf_addr += 8;
	CHECK_EQ(create_qp(IBV_QPT_RC, fits, misaligned), EINVAL);
	unmapped.rbuf_addr = PAGE;
	CHECK_EQ(create_qp(IBV_QPT_RC, fits, unmapped), EFAULT);
	CHECK_EQ(create_qp(IBV_QPT_UC, fits, good), EOPNOTSUPP);
}

static int create_srq(uint32_t max_wr, uint32_t max_sge, struct pvrdma_create_srq req)
{
	struct ib_uverbs_create_srq body = {
		.response = (uintptr_t)reply,
		.pd_handle = endpoint.pd->handle,
		.max_wr = max_wr,
		.max_sge = max_sge,
	};

	return submit(IB_USER_VERBS_CMD_CREATE_SRQ, &body, sizeof(body), &req, sizeof(req));
}

static void bad_srqs(uint64_t buffer)
{
	const struct pvrdma_create_srq three_pages = { buffer, 3 * PAGE, 0 };
	const struct pvrdma_create_srq unmapped = { PAGE, 3 * PAGE, 0 };

	/* This gets past the checks of the size, so the others are not simply malformed. */
	CHECK_EQ(create_srq(128, 1, unmapped), EFAULT);
	CHECK_EQ(create_srq(256, 1, three_pages), EINVAL);
	CHECK_EQ(create_srq(100, 1, three_pages), EINVAL);
	CHECK_EQ(create_srq(0, 1, three_pages), EINVAL);
	CHECK_EQ(create_srq(1, UINT32_MAX, three_pages), EINVAL);
}

/* The device has made each of these by the time that the driver fails to reply. */
static void unwritable_replies(uint64_t buffer)
{
	const struct pvrdma_create_qp qp = { buffer + 2 * PAGE, buffer, PAGE, 2 * PAGE, 0 };
	const struct pvrdma_create_srq srq = { buffer, 3 * PAGE, 0 };
	const struct pvrdma_create_cq cq = { buffer, 2 * PAGE, 0 };
	struct ib_uverbs_alloc_pd pd;

	reply = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(reply != MAP_FAILED);
	pd.response = (uintptr_t)reply;
	CHECK_EQ(submit(IB_USER_VERBS_CMD_ALLOC_PD, &pd, sizeof(pd), "", 0), EFAULT);
	CHECK_EQ(create_cq(64, &cq, sizeof(cq)), EFAULT);
	CHECK_EQ(create_srq(128, 1, srq), EFAULT);
	CHECK_EQ(create_qp(IBV_QPT_RC, (struct ibv_qp_cap){ 32, 128, 1, 1, 0 }, qp), EFAULT);
}

static int map(size_t npages, int flags, off_t page)
{
	void *at = mmap(NULL, npages * PAGE, PROT_WRITE, flags, endpoint.context->cmd_fd,
			page * PAGE);

	return at == MAP_FAILED ? errno : munmap(at, npages * PAGE);
}

static void bad_mappings(void)
{
	const off_t counters_end = PVRDMA_MMAP_MORE_COUNTERS + PVRDMA_MAX_MORE_COUNTER_PAGES;

	CHECK_EQ(map(1, MAP_SHARED, PVRDMA_MMAP_DOORBELLS), 0);
	CHECK_EQ(map(2, MAP_SHARED, PVRDMA_MMAP_DOORBELLS), EINVAL);
	CHECK_EQ(map(1, MAP_PRIVATE, PVRDMA_MMAP_DOORBELLS), EINVAL);
	CHECK_EQ(map(1, MAP_SHARED, PVRDMA_MMAP_BACKSTOP + 1), EINVAL);
	CHECK_EQ(map(1, MAP_SHARED, PVRDMA_MMAP_MORE_COUNTERS - 1), EINVAL);
	for (int again = 0; again <= 1; again++)
		CHECK_EQ(map(1, MAP_SHARED, counters_end - 1), 0);
	CHECK_EQ(map(1, MAP_SHARED, counters_end), EINVAL);
}

int main(void)
{
	endpoint = endpoint_open(IBV_QPT_RC, 1, 1, BUFFER_SIZE);
	bad_cqs((uintptr_t)endpoint.buffer);
	bad_qps((uintptr_t)endpoint.buffer);
	bad_srqs((uintptr_t)endpoint.buffer);
	unwritable_replies((uintptr_t)endpoint.buffer);
	bad_mappings();
	endpoint_close(&endpoint);
	return 0;
}
