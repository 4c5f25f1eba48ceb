/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Stands in for rdma-core's private headers, so that the provider can be built outside that tree.
 *
 * libibverbs's interface to its providers is private. No package has its headers, and the number
 * that versions it does not fix its layout: number 34 covers releases 34 to 56, in which the ops
 * table and the QP both grew. One binary nevertheless serves every release from 33 on:
 *
 *   private_types.h, private_calls.h  declare the parts that are the same in all of them;
 *   library.c                         looks the functions up, and hides their differences;
 *   layout.c                          learns the parts that differ, from the loaded library;
 *   context.c                         builds contexts to that layout;
 *   check/                            tries the verbs out, to test a release that we do not know.
 *
 * Only loading the provider and the control verbs depend on any of this. Posting and polling use
 * only public structs, at offsets that no release has changed.
 */
#ifndef PVRDMA_COMPAT_H
#define PVRDMA_COMPAT_H

#include "context.h"
#include "helpers.h"
#include "ioctl.h"
#include "library.h"

#endif
