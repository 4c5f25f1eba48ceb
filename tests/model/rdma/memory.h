/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Pages of a guest's RAM, and the directories that list them. */
#ifndef MODEL_MEMORY_H
#define MODEL_MEMORY_H

#include "base.h"

/* Holds guest addresses, not pointers, since QEMU may unmap RAM while an object lives. */
struct pages {
	uint64_t directory;
	uint64_t *addresses;
	uint32_t count;
};

/* Valid to the end of the page. An address that is not RAM gets a complaint and a scrap page. */
void *dma_at(struct device *dev, uint64_t address);
bool dma_is_page(struct device *dev, uint64_t address);

/* Complains of a bad directory. */
int pages_load(struct device *dev, struct pages *pages, uint64_t directory, uint32_t count);
bool pages_unchanged(struct device *dev, const struct pages *pages);
void pages_free(struct pages *pages);

static inline void *pages_at(struct device *dev, const struct pages *pages, uint64_t offset)
{
	return dma_at(dev, pages->addresses[offset / PVRDMA_PAGE_SIZE] + offset % PVRDMA_PAGE_SIZE);
}

#endif
