// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>
#include <x86intrin.h>

#include "check.h"
#include "stepper.h"

#define TRAP_FLAG 0x100
#define LOCK_PREFIX 0xf0

static volatile struct steps steps;

static bool is_other_prefix(uint8_t byte)
{
	bool is_rex = (byte & 0xf0) == 0x40;

	return is_rex || (byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3", byte));
}

static bool is_locked(const uint8_t *code)
{
	while (is_other_prefix(*code))
		code++;
	/* XCHG with a memory operand needs no prefix. */
	if (*code == 0x86 || *code == 0x87)
		return code[1] >> 6 != 3;
	return *code == LOCK_PREFIX || (code[0] == 0x0f && code[1] == 0xae && code[2] == 0xf0);
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	(void)info;
	steps.instructions++;
	steps.locked += is_locked((uint8_t *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
}

__attribute__((noipa)) static struct steps step_through(void (*call)(void))
{
	steps = (struct steps){};
	__writeeflags(__readeflags() | TRAP_FLAG);
	call();
	__writeeflags(__readeflags() & ~TRAP_FLAG);
	return steps;
}

static void do_nothing(void)
{
}

struct steps count_steps(void (*call)(void))
{
	struct sigaction action = { .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO };
	struct steps overhead, counted;

	CHECK(!sigaction(SIGTRAP, &action, NULL));
	overhead = step_through(do_nothing);
	counted = step_through(call);
	counted.instructions -= overhead.instructions;
	return counted;
}
