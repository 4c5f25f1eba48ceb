/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Counts the instructions of one call by single-stepping it. For x86-64 and one thread. */
#ifndef STEPPER_H
#define STEPPER_H

struct steps {
	unsigned int instructions;
	unsigned int locked; /* atomic read-modify-writes and full fences */
};

/* The count is of @call's own body and all that it calls. A system call counts as one. */
struct steps count_steps(void (*call)(void));

#endif
