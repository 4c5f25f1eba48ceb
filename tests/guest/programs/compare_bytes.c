// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Moves data between scattered, unaligned pieces of two guests' buffers, and compares every
 * byte of both buffers afterwards. Both sides draw the same layouts from the same seed.
 */

#include <stdio.h>
#include <string.h>

#include "lib/check.h"
#include "lib/endpoint.h"

#define ROUNDS 60
#define MAX_SGE 7
#define LANE_SIZE 10007 /* each piece lies in a lane of its own; prime, so lanes are unaligned */
#define BUFFER_SIZE (MAX_SGE * LANE_SIZE)
#define REGION_OFFSET 1234 /* the region itself starts and ends inside a page */

struct layout {
	int npieces;
	uint32_t offsets[MAX_SGE];
	uint32_t lengths[MAX_SGE];
};

struct side {
	struct endpoint endpoint;
	struct peer peer;
	struct ibv_mr *mr;
	uint8_t *bytes;
};

static uint32_t draw(uint32_t bound)
{
	return random() % bound;
}

static struct layout draw_layout(uint32_t *total)
{
	struct layout layout = { .npieces = 1 + draw(MAX_SGE) };

	*total = 0;
	for (int i = 0; i < layout.npieces; i++) {
		layout.lengths[i] = 1 + draw(draw(2) ? LANE_SIZE : 16);
		layout.offsets[i] = i * LANE_SIZE + draw(LANE_SIZE - layout.lengths[i] + 1);
		*total += layout.lengths[i];
	}
	return layout;
}

/* Pieces that hold @total bytes between them, cut at other places than the sender's. */
static struct layout draw_receive_layout(uint32_t total)
{
	struct layout layout = { .npieces = MAX_SGE };

	for (int i = 0; i < MAX_SGE; i++) {
		uint32_t room_later = (MAX_SGE - 1 - i) * LANE_SIZE;
		uint32_t least = total > room_later ? total - room_later : 1;

		layout.lengths[i] = least + draw(LANE_SIZE - least + 1);
		layout.offsets[i] = i * LANE_SIZE + draw(LANE_SIZE - layout.lengths[i] + 1);
		total -= total < layout.lengths[i] ? total : layout.lengths[i];
	}
	return layout;
}

static struct layout draw_span(uint32_t total)
{
	return (struct layout){ 1, { draw(BUFFER_SIZE - total + 1) }, { total } };
}

static void fill(uint8_t *bytes, uint32_t salt)
{
	for (uint32_t i = 0; i < BUFFER_SIZE; i++)
		bytes[i] = (i + salt) * 2654435761u >> 24;
}

/* What the device should do. */
static void copy(uint8_t *to, const struct layout *to_layout, const uint8_t *from,
		 const struct layout *from_layout)
{
	uint32_t piece = 0, used = 0;

	for (int i = 0; i < from_layout->npieces; i++) {
		for (uint32_t byte = 0; byte < from_layout->lengths[i]; byte++) {
			if (used == to_layout->lengths[piece]) {
				piece++;
				used = 0;
			}
			to[to_layout->offsets[piece] + used++] =
				from[from_layout->offsets[i] + byte];
		}
	}
}

static void list_sges(const struct side *side, const struct layout *layout, struct ibv_sge *sges)
{
	for (int i = 0; i < layout->npieces; i++)
		sges[i] = (struct ibv_sge){ (uintptr_t)side->bytes + layout->offsets[i],
					    layout->lengths[i], side->mr->lkey };
}

static void request(struct side *side, enum ibv_wr_opcode opcode, const struct layout *local,
		    const struct layout *remote)
{
	struct ibv_sge sges[MAX_SGE];
	struct ibv_send_wr *bad_wr, wr = {
		.sg_list = sges,
		.num_sge = local->npieces,
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { side->endpoint.remote.buffer + remote->offsets[0],
			     side->endpoint.remote.rkey },
	};

	list_sges(side, local, sges);
	peer_barrier(&side->peer);
	CHECK_EQ(ibv_post_send(side->endpoint.qp, &wr, &bad_wr), 0);
	CHECK_EQ(next_completion(side->endpoint.cq).status, IBV_WC_SUCCESS);
	peer_barrier(&side->peer);
}

static void respond(struct side *side, enum ibv_wr_opcode opcode, const struct layout *layout,
		    uint32_t total)
{
	struct ibv_sge sges[MAX_SGE];
	struct ibv_recv_wr *bad_wr, wr = { .sg_list = sges, .num_sge = layout->npieces };

	list_sges(side, layout, sges);
	if (opcode == IBV_WR_SEND)
		CHECK_EQ(ibv_post_recv(side->endpoint.qp, &wr, &bad_wr), 0);
	peer_barrier(&side->peer);
	peer_barrier(&side->peer);
	if (opcode == IBV_WR_SEND) {
		struct ibv_wc wc = next_completion(side->endpoint.cq);

		CHECK_EQ(wc.status, IBV_WC_SUCCESS);
		CHECK_EQ(wc.byte_len, total);
	}
}

static void run_round(struct side *side, enum ibv_wr_opcode opcode)
{
	static uint8_t client[BUFFER_SIZE], server[BUFFER_SIZE];
	const uint8_t *expected = side->peer.is_server ? server : client;
	uint32_t total;
	struct layout local = draw_layout(&total);
	struct layout remote = opcode == IBV_WR_SEND ? draw_receive_layout(total) :
						       draw_span(total);

	fill(client, random());
	fill(server, random());
	memcpy(side->bytes, expected, BUFFER_SIZE);
	if (opcode == IBV_WR_RDMA_READ)
		copy(client, &local, server, &remote);
	else
		copy(server, &remote, client, &local);

	if (side->peer.is_server)
		respond(side, opcode, &remote, total);
	else
		request(side, opcode, &local, &remote);
	CHECK(!memcmp(side->bytes, expected, BUFFER_SIZE));
}

int main(int argc, char **argv)
{
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_SEND, IBV_WR_RDMA_WRITE,
						      IBV_WR_RDMA_READ };
	struct address ours, theirs;
	struct side side;

	CHECK_EQ(argc, 2);
	side.endpoint = endpoint_open(IBV_QPT_RC, 4, MAX_SGE, REGION_OFFSET + BUFFER_SIZE);
	side.bytes = side.endpoint.buffer + REGION_OFFSET;
	side.mr = MUST(ibv_reg_mr(side.endpoint.pd, side.bytes, BUFFER_SIZE, ENDPOINT_ACCESS));
	side.peer = peer_open(argv[1]);

	ours = endpoint_address(&side.endpoint);
	ours.buffer = (uintptr_t)side.bytes;
	ours.rkey = side.mr->rkey;
	peer_exchange(&side.peer, &ours, &theirs, sizeof(ours));
	endpoint_connect(&side.endpoint, theirs);

	srandom(1);
	for (int round = 0; round < ROUNDS; round++)
		run_round(&side, opcodes[round % ARRAY_SIZE(opcodes)]);

	CHECK_EQ(ibv_dereg_mr(side.mr), 0);
	endpoint_close(&side.endpoint);
	printf("%d transfers compared\n", ROUNDS);
	return 0;
}
