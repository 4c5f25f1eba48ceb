// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The kinds of memory region, each proved by an RDMA write into it. */

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/loopback.h"
#include "lib/stopped_clock.h"

#define PAGE 4096
#define MESSAGE (2 * PAGE + 3)
#define REGION (4 << 20)
#define IOVA 0x7000000000ULL

static struct endpoint self;

static uint8_t *map(int flags, int fd)
{
	void *memory = mmap(NULL, REGION, PROT_READ | PROT_WRITE, flags, fd, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

static uint8_t *map_anonymous(void)
{
	return map(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static enum ibv_wc_status write_to(uint32_t rkey, uint64_t iova)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .wr.rdma = { iova, rkey } };

	for (int i = 0; i < MESSAGE; i++)
		self.buffer[i] = rand();
	return perform(self.qp, wr, endpoint_sge(&self, 0, MESSAGE));
}

/* At the start, across the middle and at the end. */
static void check_region(const struct ibv_mr *mr, uint64_t iova, const uint8_t *memory)
{
	const size_t offsets[] = { 0, mr->length / 2 - PAGE, mr->length - MESSAGE };

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		CHECK_EQ(write_to(mr->rkey, iova + offsets[i]), IBV_WC_SUCCESS);
		CHECK(!memcmp(memory + offsets[i], self.buffer, MESSAGE));
	}
}

static void check_plain_region(uint8_t *memory, int access)
{
	struct ibv_mr *mr = MUST(ibv_reg_mr(self.pd, memory, REGION, ENDPOINT_ACCESS | access));

	check_region(mr, (uintptr_t)memory, memory);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

static void relaxed_ordering(void)
{
	check_plain_region(map_anonymous(), IBV_ACCESS_RELAXED_ORDERING);
}

static void huge_pages(void)
{
	check_plain_region(map(MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1), IBV_ACCESS_HUGETLB);
}

static struct ibv_mr *register_at_iova(uint8_t *memory)
{
	return ibv_reg_mr_iova(self.pd, memory + 5, REGION - 5, IOVA + 5, ENDPOINT_ACCESS);
}

static void iova(void)
{
	uint8_t *memory = map_anonymous();
	struct ibv_mr *mr = MUST(register_at_iova(memory));

	check_region(mr, IOVA + 5, memory + 5);
	CHECK_EQ(write_to(mr->rkey, (uintptr_t)mr->addr), IBV_WC_REM_ACCESS_ERR);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

static void iova_refused(void)
{
	CHECK_REFUSED(register_at_iova(map_anonymous()), EOPNOTSUPP);
}

static struct ibv_mr *register_dmabuf(uint8_t **memory)
{
	/* Linking with it would keep the program from starting on release 33. */
	typeof(ibv_reg_dmabuf_mr) *reg_dmabuf_mr = MUST(dlsym(RTLD_DEFAULT, "ibv_reg_dmabuf_mr"));
	int file = memfd_create("dmabuf", MFD_ALLOW_SEALING), device = open("/dev/udmabuf", O_RDWR);
	int dmabuf;

	CHECK(file >= 0 && device >= 0);
	CHECK(!ftruncate(file, REGION) && !fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK));
	dmabuf = ioctl(device, UDMABUF_CREATE,
		       &(struct udmabuf_create){ .memfd = file, .size = REGION });
	CHECK(dmabuf >= 0);
	*memory = map(MAP_SHARED, file) + PAGE;
	return reg_dmabuf_mr(self.pd, PAGE, REGION - PAGE, IOVA, dmabuf, ENDPOINT_ACCESS);
}

static void dmabuf(void)
{
	uint8_t *memory;
	struct ibv_mr *mr = MUST(register_dmabuf(&memory));

	check_region(mr, IOVA, memory);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

static void dmabuf_refused(void)
{
	uint8_t *memory;

	CHECK_REFUSED(register_dmabuf(&memory), EOPNOTSUPP);
}

static void reregistration(void)
{
	uint8_t *first = map_anonymous(), *second = map_anonymous();
	struct ibv_mr *mr = MUST(ibv_reg_mr(self.pd, first, REGION, IBV_ACCESS_LOCAL_WRITE));
	uint32_t old_rkey;

	CHECK_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ENDPOINT_ACCESS), 0);
	check_region(mr, (uintptr_t)first, first);

	CHECK_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
			      IBV_ACCESS_REMOTE_WRITE),
		 IBV_REREG_MR_ERR_CMD);
	check_region(mr, (uintptr_t)first, first);

	old_rkey = mr->rkey;
	CHECK_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, second, REGION / 2, 0), 0);
	check_region(mr, (uintptr_t)second, second);
	CHECK_EQ(write_to(old_rkey, (uintptr_t)first), IBV_WC_REM_ACCESS_ERR);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

/* A region pins its pages, which another mapping can still read. */
static void unmapped(void)
{
	struct ibv_qp_init_attr attr = { .send_cq = self.cq,
					 .recv_cq = self.cq,
					 .cap = { 1, 1, 1, 1, 0 },
					 .qp_type = IBV_QPT_UD };
	struct ibv_qp *qp = MUST(ibv_create_qp(self.pd, &attr));
	struct ibv_ah_attr route = route_to_self(self.context);
	struct ibv_sge sge = endpoint_sge(&self, 0, 1);
	struct ibv_send_wr *bad_wr, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.wr.ud = { MUST(ibv_create_ah(self.pd, &route)), qp->qp_num, ENDPOINT_QKEY },
	};
	uint8_t *memory = map(MAP_SHARED | MAP_ANONYMOUS, -1);
	uint8_t *view = mremap(memory, 0, REGION, MREMAP_MAYMOVE);
	struct ibv_mr *mr = MUST(ibv_reg_mr(self.pd, memory, PAGE, ENDPOINT_ACCESS));

	qp_loop_back(qp);
	CHECK(view != MAP_FAILED && !munmap(memory, REGION));
	self.buffer[0] = 42;
	CHECK_EQ(try_receive(qp, 0, (struct ibv_sge){ (uintptr_t)memory, PAGE, mr->lkey }), 0);
	CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
	CHECK_EQ(next_completion(self.cq).status, IBV_WC_SUCCESS);
	CHECK_EQ(view[sizeof(struct ibv_grh)], 42);
	CHECK(!ibv_destroy_qp(qp) && !ibv_destroy_ah(wr.wr.ud.ah) && !ibv_dereg_mr(mr));
}

/* The parent keeps its pages and its queues, while the child uses a context of its own. */
static void forking(void)
{
	uint8_t *memory = map_anonymous();
	struct ibv_mr *mr = MUST(ibv_reg_mr(self.pd, memory, REGION, ENDPOINT_ACCESS));
	pid_t child;
	int status;

	stop_clock();
	post_burst(self.qp);
	child = fork();
	CHECK(child >= 0);
	if (!child) {
		CHECK_EQ(ibv_close_device(self.context), 0);
		self = loopback_open(IBV_QPT_RC, MESSAGE);
		post_burst(self.qp);
		start_clock();
		check_plain_region(map_anonymous(), 0);
		endpoint_close(&self);
		exit(0);
	}
	start_clock();
	memset(memory, 1, REGION);
	check_region(mr, (uintptr_t)memory, memory);
	CHECK_EQ(waitpid(child, &status, 0), child);
	CHECK_EQ(status, 0);
	check_region(mr, (uintptr_t)memory, memory);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "relaxed_ordering", relaxed_ordering },
		{ "huge_pages", huge_pages },
		{ "iova", iova },
		{ "iova_refused", iova_refused },
		{ "dmabuf", dmabuf },
		{ "dmabuf_refused", dmabuf_refused },
		{ "reregistration", reregistration },
		{ "unmapped", unmapped },
		{ "fork", forking },
		{},
	};

	self = loopback_open(IBV_QPT_RC, MESSAGE);
	print_libraries(self.context);
	run_case(argc, argv, cases);
	endpoint_close(&self);
	return 0;
}
