/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The memory that a work request names, once its keys have been checked. */
#ifndef MODEL_BUFFER_H
#define MODEL_BUFFER_H

#include "mr.h"

/* Whatever the capabilities claim. */
#define MAX_SGES 64

struct buffer {
	uint64_t length;
	uint32_t nspans;
	struct span {
		const struct mr *mr;
		uint64_t address;
		uint32_t length;
	} spans[MAX_SGES];
};

uint64_t sges_length(const struct pvrdma_sge *sges, uint32_t count);

/*
 * Fails unless the PD has @access to every SGE, and then only the buffer's length is valid.
 * An empty SGE needs no key.
 */
bool buffer_resolve(struct buffer *buffer, const struct pd *pd, const struct pvrdma_sge *sges,
		    uint32_t count, uint32_t access);

/* The caller has checked that the data fits. */
void buffer_copy(const struct buffer *to, uint32_t offset, const struct buffer *from);
void buffer_write(const struct buffer *to, uint64_t offset, const void *data, uint32_t length);

#endif
