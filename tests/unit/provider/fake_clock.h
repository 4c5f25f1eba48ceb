/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A clock that moves only when it is told to, and by a step whenever it is read. */
#ifndef FAKE_CLOCK_H
#define FAKE_CLOCK_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

extern atomic_uint fake_clock_step_ns;
extern atomic_uint fake_clock_reads;

void fake_clock_advance(uint64_t ns);
/* Returns the time without counting a read of the clock, and without advancing it. */
uint64_t fake_clock_now_ns(void);

/* The linker puts this in place of the C library's function. */
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);

#endif
