// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Registers the largest regions that there can be, in each way, and sends from their ends. */

#include <fcntl.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/loopback.h"

#define PAGE 4096
#define GIB (1UL << 30)
#define MAPPED (GIB + PAGE)
#define LAST_OFFSET (PAGE - 1)
#define IOVA (0x7000000000ULL + LAST_OFFSET)

static struct endpoint self;
static size_t advertised;
static uint8_t *memory;
static int file;

/* @mr has @length bytes, of which the first is memory[@offset] and is called @iova. */
static void check_last_byte(struct ibv_mr *mr, uint64_t iova, size_t offset, size_t length)
{
	struct ibv_send_wr write = { .opcode = IBV_WR_RDMA_WRITE,
				     .wr.rdma = { (uintptr_t)self.buffer, self.mr->rkey } };
	struct ibv_sge last = { iova + length - 1, 1, mr->lkey };
	uint8_t value = self.buffer[0] + 1;

	memory[offset + length - 1] = value;
	CHECK_EQ(perform(self.qp, write, last), IBV_WC_SUCCESS);
	CHECK_EQ(self.buffer[0], value);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

static void check_plain(size_t offset, size_t length)
{
	uint8_t *start = memory + offset;

	check_last_byte(MUST(ibv_reg_mr(self.pd, start, length, 0)), (uintptr_t)start, offset,
			length);
}

static void unaligned(void)
{
	check_plain(LAST_OFFSET, advertised);
}

static void whole_pages(void)
{
	check_plain(0, GIB);
}

static void iova(void)
{
	check_last_byte(MUST(ibv_reg_mr_iova(self.pd, memory + LAST_OFFSET, advertised, IOVA, 0)),
			IOVA, LAST_OFFSET, advertised);
}

static void reregistered(void)
{
	struct ibv_mr *mr = MUST(ibv_reg_mr(self.pd, memory, PAGE, 0));
	uint8_t *start = memory + LAST_OFFSET;

	CHECK_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, start, advertised, 0), 0);
	check_last_byte(mr, (uintptr_t)start, LAST_OFFSET, advertised);
}

static void dmabuf(void)
{
	struct udmabuf_create request = { .memfd = file, .size = GIB };
	int buffer = ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &request);

	CHECK(buffer >= 0);
	check_last_byte(MUST(ibv_reg_dmabuf_mr(self.pd, LAST_OFFSET, advertised, IOVA, buffer, 0)),
			IOVA, LAST_OFFSET, advertised);
}

static void too_long(void)
{
	CHECK_REFUSED(ibv_reg_mr(self.pd, memory + 16, GIB, 0), EINVAL);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "unaligned", unaligned },
		{ "whole_pages", whole_pages },
		{ "iova", iova },
		{ "reregistered", reregistered },
		{ "dmabuf", dmabuf },
		{ "too_long", too_long },
		{},
	};
	struct ibv_device_attr limits;

	self = loopback_open(IBV_QPT_RC, PAGE);
	CHECK_EQ(ibv_query_device(self.context, &limits), 0);
	advertised = limits.max_mr_size;
	CHECK(advertised >= GIB - PAGE);

	file = memfd_create("region", MFD_ALLOW_SEALING);
	CHECK(!ftruncate(file, MAPPED) && !fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK));
	memory = mmap(NULL, MAPPED, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	CHECK(memory != MAP_FAILED);
	run_case(argc, argv, cases);
	return 0;
}
