/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What differs between releases of libibverbs, as learnt from the one that is loaded. */
#ifndef PVRDMA_COMPAT_LAYOUT_H
#define PVRDMA_COMPAT_LAYOUT_H

#include "ops.h"

/*
 * The library reads every slot of a table of ops that we give it, so ours must be at least as long
 * as its own. That has under 100 slots in release 65.
 */
#define PVRDMA_SLOT_BITS 8
#define PVRDMA_MAX_SLOTS (1 << PVRDMA_SLOT_BITS)
#define PVRDMA_NO_SLOT (-1)

/**
 * struct pvrdma_layout - where the loaded libibverbs keeps what moves between releases
 * @context_front: the bytes of struct verbs_context that lie in front of its struct ibv_context
 * @qp_mask_word: the index in &verbs_qp.words of the QP's private mask, which takes VERBS_QP_EX
 * @slots: each op's index in the library's table of ops, indexed by PVRDMA_OP(). Only reg_dmabuf_mr
 *	can have PVRDMA_NO_SLOT, as it has in release 33.
 *
 * No field changes once the provider has registered, so none needs a lock.
 */
struct pvrdma_layout {
	size_t context_front;
	size_t qp_mask_word;
	int slots[PVRDMA_NUM_OPS];
};

extern struct pvrdma_layout pvrdma_layout;

/**
 * pvrdma_layout_learn() - fill in pvrdma_layout
 *
 * Context: Once, after pvrdma_library_find() has succeeded.
 * Return: NULL, or the reason why the provider cannot use this libibverbs.
 */
const char *pvrdma_layout_learn(void);

#endif
