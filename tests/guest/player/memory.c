// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The registered memory of a process. */

#include <sys/mman.h>
#include <unistd.h>

#include "actions.h"
#include "process.h"

#define WATCH_PAUSE_US 100

static void *map(void *address, size_t size, int protection, int flags)
{
	void *mapped = mmap(address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	CHECK(mapped != MAP_FAILED);
	return mapped;
}

void memory_open(int process, size_t size)
{
	uint32_t noise = process + 1;

	self.memory = map(NULL, size, PROT_READ | PROT_WRITE, 0);
	for (int i = 0; i < PATTERN_BYTES; i++) {
		noise = noise * 1664525 + 1013904223;
		self.memory[i] = noise >> 24 ?: 1;
	}
	self.mr = MUST(ibv_reg_mr(self.pd, self.memory, size, ENDPOINT_ACCESS));
	board->processes[process].address = (uintptr_t)self.memory;
	board->processes[process].rkey = self.mr->rkey;
}

/* Registers the pattern a second time, for sends that say "borrowed". */
void play_borrow(const struct step *step __attribute__((unused)))
{
	self.borrowed_mr = MUST(ibv_reg_mr(self.pd, self.memory, PATTERN_BYTES, 0));
}

void play_give_back(const struct step *step __attribute__((unused)))
{
	CHECK_EQ(ibv_dereg_mr(self.borrowed_mr), 0);
}

/* A region pins pages, not a mapping. WRs go on using the address that was registered. */
void play_move_memory(const struct step *step __attribute__((unused)))
{
	size_t size = self.mr->length;
	void *from = self.memory, *to = map(NULL, size, PROT_NONE, 0);

	CHECK(mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
	self.memory = to;
	/* Or a later allocation could make the old address readable again. */
	map(from, size, PROT_NONE, MAP_FIXED);
}

/* Waits, with no verbs call, until the device has written the byte at offset @local. */
void play_watch(const struct step *step)
{
	while (!__atomic_load_n(&self.memory[step->arg.local], __ATOMIC_ACQUIRE))
		usleep(WATCH_PAUSE_US);
}

uint32_t checksum(uint32_t sum, const void *bytes, size_t length)
{
	for (const uint8_t *byte = bytes; length--; byte++)
		sum = (sum ^ *byte) * 16777619 + 1;
	return sum;
}

void play_checksum(const struct step *step)
{
	record(step, "memory %08x", checksum(0, self.memory, self.mr->length));
}
