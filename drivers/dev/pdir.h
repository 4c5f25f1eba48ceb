/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Memory that the device reads and writes: pages, page directories and queue buffers. */
#ifndef PVRDMA_DEV_PDIR_H
#define PVRDMA_DEV_PDIR_H

#include <linux/types.h>
#include <pvrdma/queue.h>

struct pvrdma_dev;

/**
 * struct pvrdma_page - one page of coherent DMA memory
 * @cpu: the page's kernel address, or NULL if it is not allocated
 * @dma: the address by which the device reaches the page
 */
struct pvrdma_page {
	void *cpu;
	dma_addr_t dma;
};

/**
 * struct pvrdma_pdir - a page directory, which tells the device the pages of a queue or an MR
 * @directory: the top level, a page that holds the DMA addresses of up to 512 tables
 * @tables: the second level, an array of pages that each hold the DMA addresses of up to 512 data
 *	pages
 * @npages: the number of data pages that the directory has room for
 */
struct pvrdma_pdir {
	struct pvrdma_page directory;
	struct pvrdma_page *tables;
	u32 npages;
};

/**
 * struct pvrdma_buf - the memory of a queue or an MR
 * @pdir: lists the pages for the device
 * @pages: the pages of a kernel queue or an event ring, starting with the header page. It is NULL
 *	if the pages belong to someone else, as those of an MR or a user queue do.
 */
struct pvrdma_buf {
	struct pvrdma_pdir pdir;
	struct pvrdma_page *pages;
};

/* A new page is zeroed. Freeing a page that is not allocated does nothing. */
int pvrdma_page_alloc(struct pvrdma_dev *dev, struct pvrdma_page *page);
void pvrdma_page_free(struct pvrdma_dev *dev, struct pvrdma_page *page);

/**
 * pvrdma_pdir_alloc() - allocate a page directory that lists no pages yet
 * @dev: the device
 * @pdir: the directory to set up
 * @npages: the number of data pages that it must have room for
 *
 * Context: May sleep, and may wait for reclaim, so the caller must not hold the device's lock.
 * Return: 0; -EINVAL if @npages is 0 or more than %PVRDMA_PAGE_DIR_MAX_PAGES; or -ENOMEM.
 */
int pvrdma_pdir_alloc(struct pvrdma_dev *dev, struct pvrdma_pdir *pdir, u64 npages);

/**
 * pvrdma_pdir_free() - free a page directory, but not the data pages that it lists
 * @dev: the device, which must no longer use the directory
 * @pdir: the directory. If it is zeroed or already freed, nothing happens.
 *
 * Context: May sleep.
 */
void pvrdma_pdir_free(struct pvrdma_dev *dev, struct pvrdma_pdir *pdir);

/**
 * pvrdma_pdir_set() - list a run of adjacent pages in a page directory
 * @pdir: the directory, which must have room for the run
 * @index: the position of the run's first page among the directory's data pages
 * @page: the DMA address of the run's first page
 * @npages: the number of pages in the run
 *
 * Context: Any context.
 */
void pvrdma_pdir_set(struct pvrdma_pdir *pdir, u32 index, dma_addr_t page, u32 npages);

/**
 * pvrdma_pdir_set_list() - copy a list of pages to the start of a page directory
 * @pdir: the directory, which must have room for the list
 * @pages: the DMA addresses of the pages
 * @npages: the length of the list. It must fit in one table, so it is at most 512.
 *
 * Context: Any context.
 */
void pvrdma_pdir_set_list(struct pvrdma_pdir *pdir, const __le64 *pages, u32 npages);

/**
 * pvrdma_buf_alloc() - allocate zeroed pages for a kernel queue, and a directory that lists them
 * @dev: the device
 * @buf: the buffer to set up
 * @npages: the number of pages, including the header page
 *
 * Context: May sleep, and may wait for reclaim, so the caller must not hold the device's lock.
 * Return: 0, or an error as from pvrdma_pdir_alloc().
 */
int pvrdma_buf_alloc(struct pvrdma_dev *dev, struct pvrdma_buf *buf, u64 npages);

/**
 * pvrdma_buf_free() - free a buffer's page directory, and its own pages if it has any
 * @dev: the device, which must no longer use the buffer
 * @buf: the buffer. If it is zeroed or already freed, nothing happens.
 *
 * Context: May sleep.
 */
void pvrdma_buf_free(struct pvrdma_dev *dev, struct pvrdma_buf *buf);

/**
 * pvrdma_buf_header() - find a kernel queue's ring indices
 * @buf: a buffer from pvrdma_buf_alloc()
 *
 * Return: the start of the header page.
 */
static inline struct pvrdma_ring_state *pvrdma_buf_header(const struct pvrdma_buf *buf)
{
	return buf->pages[0].cpu;
}

/**
 * pvrdma_buf_entry() - find an entry of a kernel queue
 * @buf: a buffer from pvrdma_buf_alloc()
 * @offset: the entry's offset in bytes, counted from the end of the header page
 *
 * The pages are not adjacent in memory. But the size of an entry is a power of two, so no entry
 * straddles two pages.
 *
 * Return: the entry's kernel address.
 */
static inline void *pvrdma_buf_entry(const struct pvrdma_buf *buf, size_t offset)
{
	return buf->pages[PVRDMA_QP_NUM_HEADER_PAGES + offset / PVRDMA_PAGE_SIZE].cpu +
	       offset % PVRDMA_PAGE_SIZE;
}

#endif
