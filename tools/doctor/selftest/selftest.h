/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The self-test, as the rest of the doctor sees it. */
#ifndef DOCTOR_SELFTEST_H
#define DOCTOR_SELFTEST_H

#include "facts.h"

struct selftest_plan {
	const char *device;
	const char *address; /* NULL for loopback */
	const char *port;
	bool listen;
};

/* When the two sides differ, the later one stands. */
enum outcome {
	OUTCOME_PASSED,
	OUTCOME_NOT_TRIED,
	OUTCOME_FAILED,
};

/* Results go in the report, so a detail never holds a name or an address. */
struct result {
	const char *name;
	enum outcome outcome;
	const char *detail;
};

struct results {
	const char *mode;

	LIST_OF(struct result) all;
};

struct results *selftest_run(const struct machine *machine, const struct selftest_plan *plan);
size_t results_count(const struct results *results, enum outcome outcome);
bool results_passed(const struct results *results);
const char *outcome_name(enum outcome outcome);

#endif
