/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The memory that a script's processes share: whose turn it is, addresses, and the transcript. */
#ifndef BOARD_H
#define BOARD_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#include "script.h"

#define TRANSCRIPT_BYTES (1 << 20)

struct board {
	atomic_int nfinished;
	atomic_bool finished[MAX_STEPS];
	atomic_int progress[MAX_STEPS]; /* the completions or events that a step has had so far */

	struct {
		pid_t pid;
		uint64_t address;
		uint32_t rkey;
	} processes[MAX_PROCESSES];
	struct {
		uint32_t qpn;
		int process;
		int nfilled; /* the receives that "fill" has posted */
	} qps[MAX_OBJECTS];

	atomic_int transcript_length;
	char transcript[TRANSCRIPT_BYTES];
};

extern struct board *board;

void board_open(const struct script *script);
void board_close(void);

void board_await_turn(const struct step *step);
/* @is_own is false if the caller is not the step's thread. */
void board_finish(const struct step *step, bool is_own);

/* Adds a line to the transcript, after the number of the step. */
__attribute__((format(printf, 2, 3))) void record(const struct step *step, const char *format, ...);

/* The script's number for a QP, or 0. */
int board_find_qp(uint32_t qpn);

#endif
