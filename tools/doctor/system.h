/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the running distribution calls its packages and commands. */
#ifndef DOCTOR_SYSTEM_H
#define DOCTOR_SYSTEM_H

#include <stdbool.h>

struct system {
	const char *id; /* as in ID or ID_LIKE of os-release */
	const char *install;
	const char *verbs_packages;
	const char *refresh_initramfs;
	const char *dkms_certificate;
	bool restricts_modules; /* its modprobe knows allow_unsupported_modules */

	/* Patterns for kernel_packages(). */
	const char *headers;
	const char *rdma_modules;
};

const struct system *system_identify(void);
const char *kernel_packages(const char *pattern, const char *release);

#endif
