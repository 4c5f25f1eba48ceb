/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A guest's RAM, and the page directories that describe parts of it. */
#ifndef MODEL_MEMORY_H
#define MODEL_MEMORY_H

#include "base.h"

#define MAX_MAPPINGS 64

struct mapping {
	uint64_t address;
	uint64_t size;
	uint8_t *host;
};

struct memory {
	struct mapping mappings[MAX_MAPPINGS];
	unsigned int count;
	unsigned int last_used;
};

/* Holds guest addresses, not pointers, since QEMU may unmap RAM while an object lives. */
struct pages {
	uint64_t directory;
	uint64_t *addresses;
	uint32_t count;
};

int memory_map(struct memory *memory, uint64_t address, uint64_t size, int fd, uint64_t offset);
void memory_unmap(struct memory *memory, uint64_t address, uint64_t size);
/* NULL unless the whole range is RAM. */
void *memory_find(struct memory *memory, uint64_t address, uint64_t size);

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
