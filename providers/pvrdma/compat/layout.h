/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What differs between releases of libibverbs, as learnt from the one that has loaded us. */
#ifndef PVRDMA_COMPAT_LAYOUT_H
#define PVRDMA_COMPAT_LAYOUT_H

#include "ops.h"

/* The library reads its whole table of ops, which has under 100 slots in release 65. */
#define PVRDMA_SLOT_BITS 8
#define PVRDMA_MAX_SLOTS (1 << PVRDMA_SLOT_BITS)
#define PVRDMA_NO_SLOT (-1)

struct pvrdma_layout {
	/* The library's struct verbs_context has this many bytes before its struct ibv_context. */
	size_t context_front;
	/* Which of the words of struct verbs_qp is the mask. */
	size_t qp_mask_word;
	/* By PVRDMA_OP(). Only reg_dmabuf_mr can have PVRDMA_NO_SLOT, as it has in release 33. */
	int slots[PVRDMA_NUM_OPS];
};

extern struct pvrdma_layout pvrdma_layout;

/*
 * Fills in pvrdma_layout, after pvrdma_library_find(). Returns NULL, or the reason why the
 * provider cannot use this library.
 */
const char *pvrdma_layout_learn(void);

#endif
