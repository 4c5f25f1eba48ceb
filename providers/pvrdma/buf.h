/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Zeroed whole pages that the device reads or writes. */
#ifndef PVRDMA_BUF_H
#define PVRDMA_BUF_H

#include <stddef.h>
#include <stdint.h>

#include <pvrdma/abi.h>

struct pvrdma_pd;

/* What a buffer is for. A parent domain's allocator gets this in the low half of resource_type. */
enum pvrdma_buf_kind {
	PVRDMA_BUF_CQ = 1,
	PVRDMA_BUF_SQ,
	PVRDMA_BUF_RQ,
	PVRDMA_BUF_SRQ,
	PVRDMA_BUF_INLINE,
};

/**
 * struct pvrdma_buf - the memory of a queue, or of a QP's inline data
 * @addr: the first page; NULL if nothing is allocated
 * @size: the size in bytes
 * @kind: what the buffer is for
 * @allocator: the parent domain whose allocator supplied the pages; NULL if they are from mmap()
 */
struct pvrdma_buf {
	void *addr;
	size_t size;
	enum pvrdma_buf_kind kind;
	struct pvrdma_pd *allocator;
};

int pvrdma_buf_alloc(struct pvrdma_buf *buf, struct pvrdma_pd *pd, enum pvrdma_buf_kind kind,
		     uint64_t npages);
void pvrdma_buf_free(struct pvrdma_buf *buf);

static inline struct pvrdma_queue_header *pvrdma_buf_header(const struct pvrdma_buf *buf)
{
	return buf->addr;
}

/* The slots, which follow the header page. */
static inline void *pvrdma_buf_slots(const struct pvrdma_buf *buf)
{
	return buf->addr + PVRDMA_QP_NUM_HEADER_PAGES * PVRDMA_PAGE_SIZE;
}

#endif
