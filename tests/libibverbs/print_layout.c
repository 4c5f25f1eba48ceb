// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints the offsets that the provider learns: the context's, the QP mask's, and each op's. */

#include <error.h>
#include <stdio.h>

#include "compat/compat.h"

int main(void)
{
	const char *refusal = pvrdma_library_find() ?: pvrdma_layout_learn();

	if (refusal)
		error(1, 0, "%s", refusal);
	printf("%zu\n", pvrdma_layout.context_front);
	printf("%zu\n", pvrdma_layout.qp_mask_word * sizeof(uint32_t));
	for (size_t op = 0; op < PVRDMA_NUM_OPS; op++)
		printf("%ld\n", pvrdma_layout.slots[op] * (long)sizeof(void *));
	return 0;
}
