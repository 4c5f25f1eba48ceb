/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One process of a script, and the verbs objects that its threads share. */
#ifndef PROCESS_H
#define PROCESS_H

#include "board.h"
#include "lib/check.h"
#include "lib/loopback.h"

/* The start of each process's memory holds bytes other than 0. All messages are taken from it. */
#define PATTERN_BYTES 4096

/* A wr_id says which queue it is for, since a failed completion does not. */
#define WR_ID_RECEIVE (1ULL << 63)
#define WR_ID_SHIFT 32 /* of the script's number for the WR, above the offset of its buffer */

struct process {
	/* Found once, before the first fork. */
	struct ibv_device *device;
	struct ibv_ah_attr route;

	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_ah *ah;
	struct ibv_cq *cqs[MAX_OBJECTS];
	struct ibv_srq *srqs[MAX_OBJECTS];
	struct ibv_qp *qps[MAX_OBJECTS];
	struct ibv_qp_cap granted[MAX_OBJECTS];

	struct ibv_mr *mr;
	struct ibv_mr *borrowed_mr;
	uint8_t *memory; /* where the pages of @mr are mapped now */
};

extern struct process self;

/* For a child of the supervisor. */
_Noreturn void process_play(const struct script *script, int process);

void memory_open(int process, size_t size);
uint32_t checksum(uint32_t sum, const void *bytes, size_t length);

/* Waits for a completion event, acknowledges it and returns its CQ. */
struct ibv_cq *next_event(void);
void events_close(void);

/* Polls until there are some, and returns how many. */
int poll_some(struct ibv_cq *cq, int most, struct ibv_wc *wcs);

#endif
