/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The three forms of the doctor's answer. Results are NULL if no self-test was asked for. */
#ifndef DOCTOR_OUTPUT_H
#define DOCTOR_OUTPUT_H

#include <stdio.h>

#include "diagnose.h"
#include "selftest/selftest.h"

void screen_print(const struct machine *machine, const struct diagnosis *diagnosis);
void screen_print_commands(const struct machine *machine);
void screen_print_results(const struct results *results);

void json_print(const struct machine *machine, const struct diagnosis *diagnosis,
		const struct results *results);
void json_write_report(FILE *file, const struct machine *machine, const struct diagnosis *diagnosis,
		       const struct results *results);

#endif
