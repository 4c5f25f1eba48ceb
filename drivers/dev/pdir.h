/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Memory that the device reads and writes: pages, page directories and queue buffers. */
#ifndef PVRDMA_DEV_PDIR_H
#define PVRDMA_DEV_PDIR_H

#include <linux/types.h>
#include <pvrdma/queue.h>

struct pvrdma_dev;

struct pvrdma_page {
	void *cpu;
	dma_addr_t dma;
};

/* The two-level list of pages by which the device is told of a queue or a region. */
struct pvrdma_pdir {
	struct pvrdma_page directory;
	struct pvrdma_page *tables;
	u32 npages;
};

/* A queue. If it lies in user memory, only the directory is used. */
struct pvrdma_buf {
	struct pvrdma_pdir pdir;
	struct pvrdma_page *pages;
};

/* All memory starts zeroed. Freeing what is zeroed or already freed does nothing. */
int pvrdma_page_alloc(struct pvrdma_dev *dev, struct pvrdma_page *page);
void pvrdma_page_free(struct pvrdma_dev *dev, struct pvrdma_page *page);

int pvrdma_pdir_alloc(struct pvrdma_dev *dev, struct pvrdma_pdir *pdir, u64 npages);
void pvrdma_pdir_free(struct pvrdma_dev *dev, struct pvrdma_pdir *pdir);
void pvrdma_pdir_set(struct pvrdma_pdir *pdir, u32 index, dma_addr_t page, u32 npages);
/* Lists pages from the start of the first table, which must have room for them. */
void pvrdma_pdir_set_list(struct pvrdma_pdir *pdir, const __le64 *pages, u32 npages);

int pvrdma_buf_alloc(struct pvrdma_dev *dev, struct pvrdma_buf *buf, u64 npages);
void pvrdma_buf_free(struct pvrdma_dev *dev, struct pvrdma_buf *buf);

static inline struct pvrdma_ring_state *pvrdma_buf_header(const struct pvrdma_buf *buf)
{
	return buf->pages[0].cpu;
}

/* @offset counts from the end of the header page. No entry straddles two pages. */
static inline void *pvrdma_buf_entry(const struct pvrdma_buf *buf, size_t offset)
{
	return buf->pages[PVRDMA_QP_NUM_HEADER_PAGES + offset / PVRDMA_PAGE_SIZE].cpu +
	       offset % PVRDMA_PAGE_SIZE;
}

#endif
