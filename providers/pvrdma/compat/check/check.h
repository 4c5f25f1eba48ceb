/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the files of check-provider offer each other. main.c says what the tool is for. */
#ifndef PVRDMA_COMPAT_CHECK_H
#define PVRDMA_COMPAT_CHECK_H

#include "../helpers.h"
#include "../library.h"

/* The values that kernel.c replies with. No two are equal, so that a mixed-up field shows. */
enum {
	CHECK_PD_HANDLE = 11,
	CHECK_MR_HANDLE = 12,
	CHECK_CQ_HANDLE = 13,
	CHECK_SRQ_HANDLE = 14,
	CHECK_QP_HANDLE = 15,
	CHECK_LKEY = 21,
	CHECK_RKEY = 22,
	CHECK_QPN = 23,
	CHECK_QKEY = 24,
	CHECK_SRQ_LIMIT = 3,
	CHECK_MAX_SGE = 4,
	CHECK_GID_TABLE_LENGTH = 5,
	CHECK_QUEUE_LIMIT = 128,
};

/* Prints one line on stderr, and exits with 1. */
_Noreturn void check_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define EXPECT(condition) \
	((condition) ? (void)0 : check_fail("a trial of the verbs failed: %s", #condition))

/* Creates the command file whose requests kernel.c answers, and returns its descriptor. */
int check_kernel_open(void);

/* Returns the body of the last request. The check fails unless that is @command, of @size bytes. */
const void *check_kernel_request(uint32_t command, size_t size);

/* Tries out the verbs through @provider. Returns only if all of them behave as expected. */
void check_rehearse(const struct verbs_device_ops *provider);

#endif
