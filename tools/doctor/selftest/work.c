// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posting work, waiting for it, and checking its data. */

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "trial.h"

/* Divides the request's bytes among its SGEs. The caller frees the list. */
static struct ibv_sge *make_sges(const struct endpoint *end, struct request *request)
{
	struct ibv_sge *sges;
	uint32_t start = 0;

	request->sges = request->sges ?: 1;
	sges = must_have(calloc(request->sges, sizeof(*sges)));
	for (uint32_t i = 0; i < request->sges; i++) {
		uint32_t stop = (uint64_t)request->length * (i + 1) / request->sges;

		sges[i] = (struct ibv_sge){
			.addr = (uintptr_t)end->buffer + request->offset + start,
			.length = stop - start,
			.lkey = end->mr->lkey,
		};
		start = stop;
	}
	return sges;
}

static void address_request(struct ibv_send_wr *wr, const struct endpoint *end,
			    const struct request *request)
{
	if (end->ah) {
		wr->wr.ud.ah = end->ah;
		wr->wr.ud.remote_qpn = end->remote_qpn;
		wr->wr.ud.remote_qkey = DATAGRAM_QKEY;
	} else if (wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
		   wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr->wr.atomic.remote_addr = end->remote_address + request->offset;
		wr->wr.atomic.rkey = end->remote_key;
		wr->wr.atomic.compare_add = request->compare_add;
		wr->wr.atomic.swap = request->swap;
	} else {
		wr->wr.rdma.remote_addr = end->remote_address + request->offset;
		wr->wr.rdma.rkey = end->remote_key;
	}
}

bool post_request(struct trial *trial, struct request request)
{
	struct ibv_sge *sges = make_sges(&trial->end, &request);
	struct ibv_send_wr *refused;
	struct ibv_send_wr wr = {
		.wr_id = request.offset,
		.opcode = request.opcode,
		.sg_list = sges,
		.num_sge = request.sges,
		.send_flags = request.flags | (request.unsignalled ? 0 : IBV_SEND_SIGNALED),
	};
	int error;

	memcpy(&wr.imm_data, IMMEDIATE, sizeof(wr.imm_data));
	address_request(&wr, &trial->end, &request);
	error = ibv_post_send(trial->end.qp, &wr, &refused);
	free(sges);
	return !error || trial_fail_call(trial, "ibv_post_send", error);
}

bool post_receive(struct trial *trial, struct request request)
{
	struct endpoint *end = &trial->end;
	struct ibv_sge *sges = make_sges(end, &request);
	struct ibv_recv_wr wr = { .wr_id = request.offset,
				  .sg_list = sges,
				  .num_sge = request.sges };
	struct ibv_recv_wr *refused;
	int error;

	error = end->srq ? ibv_post_srq_recv(end->srq, &wr, &refused) :
			   ibv_post_recv(end->qp, &wr, &refused);
	free(sges);
	return !error || trial_fail_call(trial, "posting a receive", error);
}

bool await_any(struct trial *trial, struct ibv_wc *wc)
{
	double deadline = seconds_now() + WAIT_SECONDS;

	for (;;) {
		/* Read first, so that a long pause of this process is not blamed on the device. */
		bool late = seconds_now() > deadline;
		int count = ibv_poll_cq(trial->end.cq, 1, wc);

		if (count)
			return count > 0 || trial_fail(trial, "ibv_poll_cq failed");
		if (late)
			return trial_fail(trial, "no completion came to the %s in %d s",
					  trial->initiator ? "initiator" : "target", WAIT_SECONDS);
		/* The other side, or the machine's real work, may need this CPU. */
		sched_yield();
	}
}

bool await(struct trial *trial, enum ibv_wc_opcode opcode, struct ibv_wc *wc)
{
	if (!await_any(trial, wc))
		return false;
	if (wc->status != IBV_WC_SUCCESS)
		return trial_fail(trial, "it completed with \"%s\"", ibv_wc_status_str(wc->status));
	if (wc->opcode != opcode)
		return trial_fail(trial, "it completed as opcode %d, not %d", wc->opcode, opcode);
	return wc->qp_num == trial->end.qp->qp_num ||
	       trial_fail(trial, "its completion names another QP");
}

/* Never zero, as an untouched buffer is, and with a period that is no power of two. */
static uint8_t pattern_at(uint32_t position)
{
	return position % 251 + 1;
}

void pattern_fill(struct trial *trial, uint32_t length)
{
	for (uint32_t i = 0; i < length; i++)
		trial->end.buffer[i] = pattern_at(i);
}

/* The pattern must start at offset, and nothing may follow it. */
bool pattern_check(struct trial *trial, uint32_t offset, uint32_t length)
{
	const uint8_t *data = trial->end.buffer + offset;

	for (uint32_t i = 0; i < BUFFER_SIZE - offset; i++) {
		uint8_t expected = i < length ? pattern_at(i) : 0;

		if (data[i] != expected)
			return trial_fail(trial, "wrong data: byte %u of %u is %#x, not %#x", i,
					  length, data[i], expected);
	}
	return true;
}
