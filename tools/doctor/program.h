/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Runs another program, for its status and one line of output. */
#ifndef DOCTOR_PROGRAM_H
#define DOCTOR_PROGRAM_H

#include <stdbool.h>

struct reply {
	bool succeeded;
	const char *line; /* the last of its output and errors, or why it did not run; or NULL */
};

/* The arguments start with an absolute path, and end with NULL. */
struct reply program_ask(const char *const *arguments);

#endif
