// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <limits.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "board.h"
#include "lib/check.h"

struct board *board;
static const struct script *playing;

void board_open(const struct script *script)
{
	playing = script;
	board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	CHECK(board != MAP_FAILED);
}

void board_close(void)
{
	CHECK(!munmap(board, sizeof(*board)));
}

static uint32_t thread_bit(const struct step *step)
{
	return 1U << (step->process * MAX_THREADS + step->thread);
}

void board_await_turn(const struct step *step)
{
	int nfinished;

	while ((nfinished = board->nfinished) < step->stage_start)
		syscall(SYS_futex, &board->nfinished, FUTEX_WAIT_BITSET, nfinished, NULL, NULL,
			thread_bit(step));
}

/* A thread that keeps the turn makes no system call, so its steps follow each other closely. */
void board_finish(const struct step *step, bool is_own)
{
	uint32_t sleepers = 0;
	int next;

	board->finished[step->index] = true;
	next = ++board->nfinished;
	for (int i = next; i < playing->nsteps && playing->steps[i].stage_start == next; i++)
		sleepers |= thread_bit(&playing->steps[i]);
	if (is_own)
		sleepers &= ~thread_bit(step);
	if (sleepers)
		syscall(SYS_futex, &board->nfinished, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL,
			sleepers);
}

void record(const struct step *step, const char *format, ...)
{
	char line[256];
	int length = sprintf(line, "%d ", step->index + 1), start;
	va_list values;

	va_start(values, format);
	length += vsnprintf(line + length, sizeof(line) - length, format, values);
	va_end(values);
	CHECK(length < (int)sizeof(line));
	line[length++] = '\n';

	start = atomic_fetch_add(&board->transcript_length, length);
	CHECK(start + length <= TRANSCRIPT_BYTES);
	memcpy(board->transcript + start, line, length);
}

/* The newest first, since the device may give a destroyed QP's number to another. */
int board_find_qp(uint32_t qpn)
{
	int number = MAX_OBJECTS - 1;

	while (number && board->qps[number].qpn != qpn)
		number--;
	return number;
}
