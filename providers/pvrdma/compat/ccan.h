/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What rdma-core's copy of CCAN expects config.h to say of the compiler. */
#define HAVE_BUILTIN_CLZ 1
#define HAVE_BUILTIN_CLZL 1
#define HAVE_BUILTIN_TYPES_COMPATIBLE_P 1
#define HAVE_ISBLANK 1
#define HAVE_STATEMENT_EXPR 1
#define HAVE_TYPEOF 1
