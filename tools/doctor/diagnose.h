/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns facts into findings. */
#ifndef DOCTOR_DIAGNOSE_H
#define DOCTOR_DIAGNOSE_H

#include "facts.h"

enum severity {
	ADVICE, /* RDMA works, but could be better */
	PROBLEM,
};

struct finding {
	enum severity severity;
	const char *id; /* for scripts; docs/troubleshooting.md lists them */
	const char *what;
	const char *fix;
};

struct diagnosis {
	LIST_OF(struct finding) findings;
	enum exit_status status;
};

void diagnose(struct diagnosis *diagnosis, const struct machine *machine);
bool adapter_is_ready(const struct adapter *adapter);

#endif
