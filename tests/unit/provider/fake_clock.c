// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "clock.h"
#include "fake_clock.h"

atomic_uint fake_clock_step_ns;
atomic_uint fake_clock_reads;
static atomic_ullong now_ns = PVRDMA_NS_PER_S;

/* The access is relaxed, or else the clock would order threads and hide their races from TSan. */
static uint64_t advance(uint64_t ns)
{
	return atomic_fetch_add_explicit(&now_ns, ns, memory_order_relaxed);
}

static struct timespec to_timespec(uint64_t ns)
{
	return (struct timespec){ .tv_sec = ns / PVRDMA_NS_PER_S, .tv_nsec = ns % PVRDMA_NS_PER_S };
}

void fake_clock_advance(uint64_t ns)
{
	advance(ns);
}

uint64_t fake_clock_now_ns(void)
{
	return advance(0);
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
	atomic_fetch_add_explicit(&fake_clock_reads, 1, memory_order_relaxed);
	*now = to_timespec(
		advance(atomic_load_explicit(&fake_clock_step_ns, memory_order_relaxed)));
	return 0;
}
