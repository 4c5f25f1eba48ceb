// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each opcode that the device offers, with its data and its completions checked. */

#include <inttypes.h>
#include <string.h>

#include "trial.h"

#define MESSAGE_SIZE 20001
#define DATAGRAM_SIZE 201
#define INLINE_SIZE 60

#define ATOMIC_START UINT64_C(0x0102030405060708)
#define ATOMIC_OPERAND UINT64_C(0x10203040506070f9)

static enum ibv_wc_opcode completion_of(enum ibv_wr_opcode opcode)
{
	switch (opcode) {
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		return IBV_WC_RDMA_WRITE;
	case IBV_WR_RDMA_READ:
		return IBV_WC_RDMA_READ;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		return IBV_WC_COMP_SWAP;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		return IBV_WC_FETCH_ADD;
	default:
		return IBV_WC_SEND;
	}
}

static bool await_arrival(struct trial *trial, enum ibv_wr_opcode opcode, uint32_t length)
{
	bool written = opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
	bool immediate = written || opcode == IBV_WR_SEND_WITH_IMM;
	struct ibv_wc wc;

	if (!await(trial, written ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV, &wc))
		return false;
	if (wc.byte_len != length)
		return trial_fail(trial, "%u bytes arrived, not %u", wc.byte_len, length);
	if (immediate != !!(wc.wc_flags & IBV_WC_WITH_IMM) ||
	    (immediate && memcmp(&wc.imm_data, IMMEDIATE, sizeof(wc.imm_data))))
		return trial_fail(trial, "wrong immediate data");
	return true;
}

static bool initiate(struct trial *trial, struct request request)
{
	bool reads = request.opcode == IBV_WR_RDMA_READ;
	struct ibv_wc wc;

	if (!reads)
		pattern_fill(trial, request.length);
	if (!trial_meet(trial) || !post_request(trial, request))
		return false;
	/* The buffer of an inline send is the program's again at once. */
	if (request.flags & IBV_SEND_INLINE)
		memset(trial->end.buffer, 0, request.length);

	return await(trial, completion_of(request.opcode), &wc) && trial_meet(trial) &&
	       (!reads || pattern_check(trial, 0, request.length));
}

static bool serve(struct trial *trial, struct request request)
{
	uint32_t header = trial->end.ah ? sizeof(struct ibv_grh) : 0;
	struct request receive = { .length = header + request.length, .sges = request.sges };

	if (request.opcode == IBV_WR_RDMA_READ)
		pattern_fill(trial, request.length);
	if (request.opcode == IBV_WR_RDMA_READ || request.opcode == IBV_WR_RDMA_WRITE)
		return trial_meet(trial) && trial_meet(trial) &&
		       pattern_check(trial, 0, request.length);

	return post_receive(trial, receive) && trial_meet(trial) &&
	       await_arrival(trial, request.opcode, receive.length) && trial_meet(trial) &&
	       pattern_check(trial, header, request.length);
}

/* Moves one message between connected sides, and checks it where it lands. */
bool transfer(struct trial *trial, struct request request)
{
	request.length = request.length ?: MESSAGE_SIZE;
	if (request.opcode == IBV_WR_RDMA_READ && !trial->end.read_depth)
		return trial_pass_over(trial, "the device allows no reads");
	return trial->initiator ? initiate(trial, request) : serve(trial, request);
}

bool try_opcode(struct trial *trial)
{
	return endpoint_connect(trial, (struct shape){}) &&
	       transfer(trial, (struct request){ .opcode = trial->argument });
}

bool try_datagram(struct trial *trial)
{
	return endpoint_connect(trial, (struct shape){ .type = IBV_QPT_UD }) &&
	       transfer(trial,
			(struct request){ .opcode = trial->argument, .length = DATAGRAM_SIZE });
}

bool try_inline(struct trial *trial)
{
	struct request request = {
		.opcode = IBV_WR_SEND,
		.length = INLINE_SIZE,
		.flags = IBV_SEND_INLINE,
	};

	if (trial->side->adapter->provider.state != PROVIDER_OURS)
		return trial_pass_over(trial, "the stock provider has no inline sends");
	return endpoint_connect(trial, (struct shape){ .inline_size = INLINE_SIZE }) &&
	       transfer(trial, request);
}

static bool check_word(struct trial *trial, const char *what, uint64_t expected)
{
	uint64_t word;

	memcpy(&word, trial->end.buffer, sizeof(word));
	return word == expected ||
	       trial_fail(trial, "wrong data: the %s is %#" PRIx64 ", not %#" PRIx64, what, word,
			  expected);
}

bool try_atomic(struct trial *trial)
{
	bool adds = trial->argument == IBV_WR_ATOMIC_FETCH_AND_ADD;
	struct request request = {
		.opcode = trial->argument,
		.length = sizeof(uint64_t),
		.compare_add = adds ? ATOMIC_OPERAND : ATOMIC_START,
		.swap = adds ? 0 : ATOMIC_OPERAND,
	};
	uint64_t start = ATOMIC_START;
	struct ibv_wc wc;

	if (trial->limits->atomic_cap == IBV_ATOMIC_NONE)
		return trial_pass_over(trial, "the device has no atomics");
	if (!endpoint_connect(trial, (struct shape){}))
		return false;

	if (trial->initiator)
		return trial_meet(trial) && post_request(trial, request) &&
		       await(trial, completion_of(request.opcode), &wc) && trial_meet(trial) &&
		       check_word(trial, "value fetched", start);

	memcpy(trial->end.buffer, &start, sizeof(start));
	return trial_meet(trial) && trial_meet(trial) &&
	       check_word(trial, "value left", ATOMIC_OPERAND + (adds ? start : 0));
}
