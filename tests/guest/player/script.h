/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A script is a verbs program as text, one step to a line:
 *
 *	a0 send qp=1 op=write count=20 length=8
 *	& b1 poll cq=2 count=20 batch=4
 *
 * "b1" is thread 1 of process b. A step starts once all steps before it have finished, except that
 * "&" adds it to the stage of the line above. The threads of one stage run at the same time.
 */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <stdbool.h>
#include <stdio.h>

#define MAX_STEPS 1024
#define MAX_PROCESSES 2
#define MAX_THREADS 4
#define MAX_OBJECTS 64 /* of each kind. They are numbered from 1, so that 0 means none */

/* The values that are written as words. */
enum word {
	WORD_NONE,
	TYPE_RC,
	TYPE_UD,
	OP_SEND,
	OP_SEND_IMM,
	OP_WRITE,
	OP_WRITE_IMM,
	OP_READ,
	OP_FETCH_ADD,
	OP_COMPARE_SWAP,
	TO_RESET,
	TO_INIT,
	TO_RTS,
	TO_ERROR,
	BY_EXIT,
	BY_QUICK_EXIT,
	BY_LAST_THREAD,
	BY_EXEC,
	BY_KILL,
	BY_STOP,
};

/* An argument that a line leaves out is 0. Each action's comment says what its own mean. */
struct arguments {
	int qp, peer, cq, send_cq, recv_cq, srq, target;
	int type, op, to, by;
	int size, sends, receives, sges, inlined, signal_all, or_fewer;
	int id, count, length, local, remote, chain, signal_every, signal_last, solicited, borrowed;
	int batch, asleep, spare, us;
};

struct step;

struct action {
	const char *name;
	void (*run)(const struct step *step);
};

struct step {
	const struct action *action;
	int index;
	int stage_start; /* the index of the first step of its stage */
	int process;
	int thread;
	struct arguments arg;
};

struct script {
	char title[64];
	int nsteps;
	int nthreads[MAX_PROCESSES]; /* 0 for a process that has no part in it */
	struct step steps[MAX_STEPS];
};

/* Reads a title line and the steps up to an empty line. Returns false at the end of the file. */
bool script_read(FILE *file, struct script *script);
/* Prints every action, argument and word that a script can use. */
void script_print_vocabulary(void);

#endif
