/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The parts of check-provider. */
#ifndef PVRDMA_COMPAT_CHECK_H
#define PVRDMA_COMPAT_CHECK_H

#include "../helpers.h"
#include "../library.h"

/* What the stand-in kernel answers. Each value differs from the rest, so that a mix-up shows. */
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

/* main.c */
_Noreturn void check_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define EXPECT(condition) \
	((condition) ? (void)0 : check_fail("a trial of the verbs failed: %s", #condition))

/* kernel.c */
int check_kernel_open(void);
const void *check_kernel_request(uint32_t command, size_t size);

/* rehearsal.c */
void check_rehearse(const struct verbs_device_ops *provider);

#endif
