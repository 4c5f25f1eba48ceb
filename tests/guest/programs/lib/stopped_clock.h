/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Lets a program stop the clock by which the provider batches. Posts then form one burst however
 * slow the guest is. The driver's timer has a clock of its own.
 *
 * This replaces the C library's clock_gettime(). It is a header so that the programs which do
 * not include it, such as the benchmark's, keep the real one.
 */
#ifndef STOPPED_CLOCK_H
#define STOPPED_CLOCK_H

#include <dlfcn.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

#define NS_PER_S 1000000000LL

static int (*real_clock_gettime)(clockid_t clock, struct timespec *now);
static atomic_llong stopped_ns; /* 0 while the clock runs */

__attribute__((constructor)) static void find_real_clock(void)
{
	real_clock_gettime = MUST(dlsym(RTLD_NEXT, "clock_gettime"));
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
	long long ns = stopped_ns;

	if (!ns || clock != CLOCK_MONOTONIC)
		return real_clock_gettime(clock, now);
	*now = (struct timespec){ .tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S };
	return 0;
}

static inline void stop_clock(void)
{
	struct timespec now;

	CHECK(!real_clock_gettime(CLOCK_MONOTONIC, &now));
	stopped_ns = now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline void start_clock(void)
{
	stopped_ns = 0;
}

#endif
