/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Zeroed whole pages that the device reads or writes. */
#ifndef PVRDMA_BUF_H
#define PVRDMA_BUF_H

#include <stddef.h>
#include <stdint.h>

#include <pvrdma/abi.h>

struct pvrdma_pd;

/* The low half of the resource type that a parent domain's allocator is told. */
enum pvrdma_buf_kind {
	PVRDMA_BUF_CQ = 1,
	PVRDMA_BUF_SQ,
	PVRDMA_BUF_RQ,
	PVRDMA_BUF_SRQ,
	PVRDMA_BUF_INLINE,
};

struct pvrdma_buf {
	void *addr;
	size_t size;
	enum pvrdma_buf_kind kind;
	struct pvrdma_pd *allocator; /* NULL if the pages are our own */
};

int pvrdma_buf_alloc(struct pvrdma_buf *buf, struct pvrdma_pd *pd, enum pvrdma_buf_kind kind,
		     uint64_t npages);
void pvrdma_buf_free(struct pvrdma_buf *buf);

static inline struct pvrdma_queue_header *pvrdma_buf_header(const struct pvrdma_buf *buf)
{
	return buf->addr;
}

/* What follows the header. */
static inline void *pvrdma_buf_slots(const struct pvrdma_buf *buf)
{
	return buf->addr + PVRDMA_QP_NUM_HEADER_PAGES * PVRDMA_PAGE_SIZE;
}

#endif
