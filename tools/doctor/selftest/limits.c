// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The advertised sizes. Where a trial can be of a QP or of an SRQ, a true argument picks the SRQ.
 */

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "trial.h"

/* Upper bounds on what the queues lock, for one SGE. */
#define BYTES_PER_CQE 64
#define BYTES_PER_SLOT 512

/* No page directory can describe more, whatever the in-tree driver advertises. */
#define LARGEST_REGION (1024 * MIB)
#define REGION_PIECE (2 * MIB)

static struct request byte_at(enum ibv_wr_opcode opcode, uint32_t offset)
{
	return (struct request){ .opcode = opcode, .offset = offset, .length = 1 };
}

static bool await_in_order(struct trial *trial, enum ibv_wc_opcode opcode, uint32_t first,
			   uint32_t stop)
{
	struct ibv_wc wc;

	for (uint32_t i = first; i < stop; i++) {
		if (!await(trial, opcode, &wc))
			return false;
		if (wc.wr_id != i)
			return trial_fail(trial, "request %u completed out of order", i);
	}
	return true;
}

/* Posts count requests of a byte each, as many at once as the send queue holds. */
static bool post_bytes(struct trial *trial, enum ibv_wr_opcode opcode, uint32_t count)
{
	enum ibv_wc_opcode completion = opcode == IBV_WR_SEND ? IBV_WC_SEND : IBV_WC_RDMA_READ;

	for (uint32_t first = 0, stop; first < count; first = stop) {
		stop = MIN(count, first + trial->limits->max_qp_wr);
		for (uint32_t i = first; i < stop; i++)
			if (!post_request(trial, byte_at(opcode, i)))
				return false;
		if (!await_in_order(trial, completion, first, stop))
			return false;
	}
	return true;
}

bool try_depth(struct trial *trial)
{
	const struct ibv_device_attr *limits = trial->limits;
	struct shape shape = { .shared = trial->argument };
	uint32_t depth = shape.shared ? limits->max_srq_wr : limits->max_qp_wr;

	depth = MIN(MIN(depth, BUFFER_SIZE), (uint32_t)limits->max_cqe);
	if (!trial_agree(trial, &depth) || !trial_may_take(trial, (uint64_t)depth * BYTES_PER_SLOT))
		return false;
	shape.depth = depth;
	if (!endpoint_connect(trial, shape))
		return false;

	if (trial->initiator) {
		pattern_fill(trial, depth);
		return trial_meet(trial) && post_bytes(trial, IBV_WR_SEND, depth) &&
		       trial_note(trial, "%u", depth);
	}
	for (uint32_t i = 0; i < depth; i++)
		if (!post_receive(trial, byte_at(IBV_WR_SEND, i)))
			return false;
	return trial_meet(trial) && await_in_order(trial, IBV_WC_RECV, 0, depth) &&
	       pattern_check(trial, 0, depth);
}

bool try_sges(struct trial *trial)
{
	bool shared = trial->argument;
	uint32_t sges = shared ? trial->limits->max_srq_sge : trial->limits->max_sge;
	struct request request = { .opcode = IBV_WR_SEND };

	if (!trial_agree(trial, &sges))
		return false;
	request.sges = shared && trial->initiator ? 1 : sges;
	return endpoint_connect(trial, (struct shape){ .sges = sges, .shared = shared }) &&
	       transfer(trial, request) && trial_note(trial, "%u", sges);
}

bool try_read_sges(struct trial *trial)
{
	uint32_t sges = MIN(trial->limits->max_sge_rd, trial->limits->max_sge);

	return endpoint_connect(trial, (struct shape){ .sges = sges }) &&
	       transfer(trial, (struct request){ .opcode = IBV_WR_RDMA_READ, .sges = sges }) &&
	       trial_note(trial, "%u", sges);
}

bool try_read_depth(struct trial *trial)
{
	const struct ibv_device_attr *limits = trial->limits;
	struct shape shape = { .depth = MIN(limits->max_qp_init_rd_atom, limits->max_qp_wr) };
	uint32_t count;

	if (!endpoint_connect(trial, shape))
		return false;
	count = trial->end.read_depth;
	if (!count)
		return trial_pass_over(trial, "the device allows no reads");

	if (!trial->initiator) {
		pattern_fill(trial, count);
		return trial_meet(trial);
	}
	return trial_meet(trial) && post_bytes(trial, IBV_WR_RDMA_READ, count) &&
	       pattern_check(trial, 0, count) && trial_note(trial, "%u", count);
}

bool try_cq_size(struct trial *trial)
{
	int size = trial->limits->max_cqe;

	if (!trial_may_take(trial, (uint64_t)size * BYTES_PER_CQE) || !endpoint_open(trial))
		return false;
	trial->end.cq = ibv_create_cq(trial->end.context, size, NULL, NULL, 0);
	if (!trial->end.cq)
		return trial_fail_pinning(trial, "ibv_create_cq", cq_bytes(size));
	return trial_note(trial, "%d", size);
}

/* The same piece again and again, so that the largest region takes little real memory. */
static bool map_pieces(uint8_t *area, size_t size)
{
	int fd = memfd_create("pvrdma-doctor", MFD_CLOEXEC);
	bool mapped = fd >= 0 && !ftruncate(fd, REGION_PIECE);

	for (size_t offset = 0; mapped && offset < size; offset += REGION_PIECE)
		mapped = mmap(area + offset, MIN(REGION_PIECE, size - offset),
			      PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd,
			      0) != MAP_FAILED;
	if (fd >= 0)
		close(fd);
	return mapped;
}

static bool register_region(struct trial *trial, uint8_t *area, size_t size)
{
	struct ibv_mr *mr;
	int error;

	if (!map_pieces(area, size))
		return trial_pass_over(trial, "there is no memory to map for it");
	mr = ibv_reg_mr(trial->end.pd, area, size, IBV_ACCESS_LOCAL_WRITE);
	if (!mr)
		return trial_fail_pinning(trial, "ibv_reg_mr", size);
	error = ibv_dereg_mr(mr);
	return !error || trial_fail_call(trial, "ibv_dereg_mr", error);
}

bool try_region_size(struct trial *trial)
{
	size_t size = MIN(trial->limits->max_mr_size, LARGEST_REGION);
	uint8_t *area;
	bool passed;

	/* The kernel charges every mapping of the piece to the locked-memory limit. */
	if (!trial_may_lock(trial, size) || !endpoint_open(trial))
		return false;
	area = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (area == MAP_FAILED)
		return trial_pass_over(trial, "there is no address space for it");

	passed = register_region(trial, area, size);
	munmap(area, size);
	return passed && trial_note(trial, "%s", size_text(size));
}
