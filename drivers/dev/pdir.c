// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Memory that the device reads and writes: pages, page directories and queue buffers. */

#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "dev/dev.h"

#define PVRDMA_TABLE_ENTRIES BIT(PVRDMA_PTABLE_SHIFT)

int pvrdma_page_alloc(struct pvrdma_dev *dev, struct pvrdma_page *page)
{
	page->cpu = dma_alloc_coherent(&dev->pdev->dev, PVRDMA_PAGE_SIZE, &page->dma, GFP_KERNEL);
	if (!page->cpu)
		return -ENOMEM;

	atomic_long_inc(&dev->npages);
	return 0;
}

void pvrdma_page_free(struct pvrdma_dev *dev, struct pvrdma_page *page)
{
	if (!page->cpu)
		return;

	dma_free_coherent(&dev->pdev->dev, PVRDMA_PAGE_SIZE, page->cpu, page->dma);
	page->cpu = NULL;
	atomic_long_dec(&dev->npages);
}

static void pvrdma_pages_free(struct pvrdma_dev *dev, struct pvrdma_page *pages, u32 npages)
{
	if (!pages)
		return;

	while (npages--)
		pvrdma_page_free(dev, &pages[npages]);
	kvfree(pages);
}

static struct pvrdma_page *pvrdma_pages_alloc(struct pvrdma_dev *dev, u32 npages)
{
	struct pvrdma_page *pages = kvcalloc(npages, sizeof(*pages), GFP_KERNEL);

	for (u32 i = 0; pages && i < npages; i++) {
		if (pvrdma_page_alloc(dev, &pages[i])) {
			pvrdma_pages_free(dev, pages, i);
			return NULL;
		}
	}
	return pages;
}

static u32 pvrdma_pdir_ntables(u32 npages)
{
	return DIV_ROUND_UP(npages, PVRDMA_TABLE_ENTRIES);
}

int pvrdma_pdir_alloc(struct pvrdma_dev *dev, struct pvrdma_pdir *pdir, u64 npages)
{
	__le64 *entries;
	u32 ntables;
	int err;

	if (!npages || npages > PVRDMA_PAGE_DIR_MAX_PAGES)
		return -EINVAL;

	err = pvrdma_page_alloc(dev, &pdir->directory);
	if (err)
		return err;

	ntables = pvrdma_pdir_ntables(npages);
	pdir->tables = pvrdma_pages_alloc(dev, ntables);
	if (!pdir->tables) {
		pvrdma_page_free(dev, &pdir->directory);
		return -ENOMEM;
	}

	entries = pdir->directory.cpu;
	for (u32 i = 0; i < ntables; i++)
		entries[i] = cpu_to_le64(pdir->tables[i].dma);
	pdir->npages = npages;
	return 0;
}

void pvrdma_pdir_free(struct pvrdma_dev *dev, struct pvrdma_pdir *pdir)
{
	pvrdma_pages_free(dev, pdir->tables, pvrdma_pdir_ntables(pdir->npages));
	pvrdma_page_free(dev, &pdir->directory);
	*pdir = (struct pvrdma_pdir){};
}

void pvrdma_pdir_set(struct pvrdma_pdir *pdir, u32 index, dma_addr_t page, u32 npages)
{
	if (WARN_ON_ONCE((u64)index + npages > pdir->npages))
		return;

	for (; npages; npages--, index++, page += PVRDMA_PAGE_SIZE) {
		__le64 *entries = pdir->tables[index / PVRDMA_TABLE_ENTRIES].cpu;

		entries[index % PVRDMA_TABLE_ENTRIES] = cpu_to_le64(page);
	}
}

void pvrdma_pdir_set_list(struct pvrdma_pdir *pdir, const __le64 *pages, u32 npages)
{
	if (!WARN_ON_ONCE(npages > pdir->npages || npages > PVRDMA_TABLE_ENTRIES))
		memcpy(pdir->tables[0].cpu, pages, npages * sizeof(*pages));
}

int pvrdma_buf_alloc(struct pvrdma_dev *dev, struct pvrdma_buf *buf, u64 npages)
{
	int err;

	err = pvrdma_pdir_alloc(dev, &buf->pdir, npages);
	if (err)
		return err;

	buf->pages = pvrdma_pages_alloc(dev, npages);
	if (!buf->pages) {
		pvrdma_pdir_free(dev, &buf->pdir);
		return -ENOMEM;
	}

	for (u32 i = 0; i < npages; i++)
		pvrdma_pdir_set(&buf->pdir, i, buf->pages[i].dma, 1);
	return 0;
}

void pvrdma_buf_free(struct pvrdma_dev *dev, struct pvrdma_buf *buf)
{
	pvrdma_pages_free(dev, buf->pages, buf->pdir.npages);
	buf->pages = NULL;
	pvrdma_pdir_free(dev, &buf->pdir);
}
