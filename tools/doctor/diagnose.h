/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns facts into findings. */
#ifndef DOCTOR_DIAGNOSE_H
#define DOCTOR_DIAGNOSE_H

#include "facts.h"

#define HOST_SETUP                                                                       \
	"on each ESXi host, name a VMkernel adapter in Net.PVRDMAVmknic and enable the " \
	"firewall rule for PVRDMA; put the guests on one distributed switch"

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
void add_finding(struct diagnosis *diagnosis, enum severity severity, const char *id,
		 const char *what, const char *fix);

/* diagnose_link.c */
void check_link(struct diagnosis *diagnosis, const struct machine *machine,
		const struct adapter *adapter);
enum severity unless_another_serves(const struct machine *machine);
bool adapter_is_ready(const struct adapter *adapter);
bool adapter_mtus_agree(const struct adapter *adapter);

#endif
