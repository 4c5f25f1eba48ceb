// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Posts runs of WRs. A run is built first and then posted in a tight loop, because only posts that
 * are microseconds apart share a doorbell.
 */

#include <sys/param.h>
#include <time.h>

#include "actions.h"
#include "process.h"

#define MAX_SGES 3

struct send {
	struct ibv_send_wr wr;
	struct ibv_sge sges[MAX_SGES];
};

static const enum ibv_wr_opcode opcodes[] = {
	[OP_SEND] = IBV_WR_SEND,
	[OP_SEND_IMM] = IBV_WR_SEND_WITH_IMM,
	[OP_WRITE] = IBV_WR_RDMA_WRITE,
	[OP_WRITE_IMM] = IBV_WR_RDMA_WRITE_WITH_IMM,
	[OP_READ] = IBV_WR_RDMA_READ,
	[OP_FETCH_ADD] = IBV_WR_ATOMIC_FETCH_AND_ADD,
	[OP_COMPARE_SWAP] = IBV_WR_ATOMIC_CMP_AND_SWP,
};

/* Cuts a buffer into at most @sges pieces, none of them empty, and returns how many. */
static int scatter(struct ibv_sge *list, const struct arguments *arg, const void *buffer,
		   uint32_t lkey)
{
	int count = MIN(arg->sges, arg->length);

	CHECK(count <= MAX_SGES);
	for (int i = 0; i < count; i++) {
		int start = arg->length * i / count, end = arg->length * (i + 1) / count;

		list[i] = (struct ibv_sge){ (uintptr_t)buffer + start, end - start, lkey };
	}
	return count;
}

static bool ends_chain(const struct arguments *arg, int i)
{
	return (i + 1) % arg->chain == 0 || i + 1 == arg->count;
}

static int pattern_offset(int id)
{
	return id * 13 % (PATTERN_BYTES / 2);
}

static unsigned int send_flags(const struct arguments *arg, int i)
{
	bool is_last = i + 1 == arg->count;
	bool is_signalled = (arg->signal_every && (i + 1) % arg->signal_every == 0) ||
			    (arg->signal_last && is_last);

	return (is_signalled ? IBV_SEND_SIGNALED : 0) |
	       (arg->solicited && is_last ? IBV_SEND_SOLICITED : 0);
}

/* The atomics of one run all count on the word at @remote, from 0. */
static void aim(struct ibv_send_wr *wr, const struct arguments *arg, int i)
{
	uint64_t address = board->processes[board->qps[arg->peer].process].address;
	uint32_t rkey = board->processes[board->qps[arg->peer].process].rkey;

	if (self.qps[arg->qp]->qp_type == IBV_QPT_UD)
		wr->wr.ud = (typeof(wr->wr.ud)){ self.ah, board->qps[arg->peer].qpn,
						 ENDPOINT_QKEY };
	else if (arg->op == OP_FETCH_ADD)
		wr->wr.atomic = (typeof(wr->wr.atomic)){ address + arg->remote, 1, 0, rkey };
	else if (arg->op == OP_COMPARE_SWAP)
		wr->wr.atomic = (typeof(wr->wr.atomic)){ address + arg->remote, i, i + 1, rkey };
	else if (arg->op == OP_READ)
		wr->wr.rdma = (typeof(wr->wr.rdma)){ address + pattern_offset(arg->id + i), rkey };
	else
		wr->wr.rdma = (typeof(wr->wr.rdma)){ address + arg->remote + i * arg->length,
						     rkey };
}

/* @inline_data is NULL, or unregistered memory with room for the whole run. */
static void build_send(struct send *send, const struct arguments *arg, int i, uint8_t *inline_data)
{
	int offset = arg->local ? arg->local + i * arg->length : pattern_offset(arg->id + i);
	const struct ibv_mr *mr = arg->borrowed ? self.borrowed_mr : self.mr;
	const void *buffer = (uint8_t *)mr->addr + offset;

	if (inline_data)
		buffer = memcpy(inline_data + i * arg->length, self.memory + offset, arg->length);
	send->wr = (struct ibv_send_wr){
		.wr_id = (uint64_t)(arg->id + i) << WR_ID_SHIFT | offset,
		.next = ends_chain(arg, i) ? NULL : &send[1].wr,
		.sg_list = send->sges,
		.num_sge = scatter(send->sges, arg, buffer, inline_data ? 0 : mr->lkey),
		.opcode = opcodes[arg->op],
		.send_flags = send_flags(arg, i) | (inline_data ? IBV_SEND_INLINE : 0),
		.imm_data = ~(arg->id + i),
	};
	aim(&send->wr, arg, i);
}

static int64_t now_us(void)
{
	struct timespec now;

	CHECK(!clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void spin(int us)
{
	for (int64_t end = now_us() + us; now_us() < end;)
		;
}

/*
 * Posts @count WRs, numbered from @id, @chain to a call and with @us between calls. Reads and
 * atomics fill buffers from offset @local on, and writes from @remote on. The last WR is the one
 * that @solicited applies to. @inlined applies only if the QP was granted that much.
 */
void play_send(const struct step *step)
{
	const struct arguments *arg = &step->arg;
	bool is_inline = arg->inlined &&
			 (uint32_t)arg->length <= self.granted[arg->qp].max_inline_data;
	uint8_t inline_data[is_inline ? arg->count * arg->length + 1 : 1];
	struct send sends[arg->count];
	struct ibv_send_wr *bad_wr;

	for (int i = 0; i < arg->count; i++)
		build_send(&sends[i], arg, i, is_inline ? inline_data : NULL);
	for (int i = 0; i < arg->count; i += arg->chain) {
		if (i && arg->us)
			spin(arg->us);
		CHECK_EQ(ibv_post_send(self.qps[arg->qp], &sends[i].wr, &bad_wr), 0);
	}
	/* Inline data is the program's again once the post has returned. */
	explicit_bzero(inline_data, sizeof(inline_data));
}

/* Posts @count buffers of @length bytes to @qp or @srq, from offset @local on. */
void play_receive(const struct step *step)
{
	const struct arguments *arg = &step->arg;
	struct ibv_recv_wr wrs[arg->count], *bad_wr;
	struct ibv_sge sges[arg->count][MAX_SGES];

	for (int i = 0; i < arg->count; i++) {
		int offset = arg->local + i * arg->length;

		wrs[i] = (struct ibv_recv_wr){
			.wr_id = WR_ID_RECEIVE | (uint64_t)(arg->id + i) << WR_ID_SHIFT | offset,
			.next = ends_chain(arg, i) ? NULL : &wrs[i + 1],
			.sg_list = sges[i],
			.num_sge = scatter(sges[i], arg, (uint8_t *)self.mr->addr + offset,
					   self.mr->lkey),
		};
	}
	for (int i = 0; i < arg->count; i += arg->chain) {
		if (arg->srq)
			CHECK_EQ(ibv_post_srq_recv(self.srqs[arg->srq], &wrs[i], &bad_wr), 0);
		else
			CHECK_EQ(ibv_post_recv(self.qps[arg->qp], &wrs[i], &bad_wr), 0);
	}
}
