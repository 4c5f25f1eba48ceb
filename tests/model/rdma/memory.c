// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "device.h"

#define TABLE_ENTRIES (PVRDMA_PAGE_SIZE / sizeof(uint64_t))

void *dma_at(struct device *dev, uint64_t address)
{
	static uint64_t scrap[TABLE_ENTRIES];
	uint32_t offset = address % PVRDMA_PAGE_SIZE;
	uint8_t *page = ram_find(&dev->function.ram, address - offset, PVRDMA_PAGE_SIZE);

	if (!page) {
		complain(dev, "DMA at %#" PRIx64 ", which is not RAM", address);
		page = (uint8_t *)scrap;
	}
	return page + offset;
}

bool dma_is_page(struct device *dev, uint64_t address)
{
	return address && address % PVRDMA_PAGE_SIZE == 0 &&
	       ram_find(&dev->function.ram, address, PVRDMA_PAGE_SIZE);
}

/* Returns 0 unless both the table and its entry are pages. */
static uint64_t table_entry(struct device *dev, uint64_t table, uint32_t index)
{
	uint64_t entry;

	if (!dma_is_page(dev, table))
		return 0;
	entry = ((uint64_t *)dma_at(dev, table))[index];
	return dma_is_page(dev, entry) ? entry : 0;
}

static uint64_t directory_entry(struct device *dev, uint64_t directory, uint32_t index)
{
	uint64_t table = table_entry(dev, directory, index / TABLE_ENTRIES);

	return table_entry(dev, table, index % TABLE_ENTRIES);
}

int pages_load(struct device *dev, struct pages *pages, uint64_t directory, uint32_t count)
{
	if (!count || count > PVRDMA_PAGE_DIR_MAX_PAGES)
		return complain(dev, "a page directory of %u pages", count);

	*pages = (struct pages){ directory, zalloc(count, sizeof(uint64_t)), count };
	for (uint32_t i = 0; i < count; i++) {
		pages->addresses[i] = directory_entry(dev, directory, i);
		if (!pages->addresses[i]) {
			pages_free(pages);
			return complain(dev,
					"directory %#" PRIx64 " does not lead to page %u of %u",
					directory, i, count);
		}
	}
	return 0;
}

bool pages_unchanged(struct device *dev, const struct pages *pages)
{
	for (uint32_t i = 0; i < pages->count; i++)
		if (pages->addresses[i] != directory_entry(dev, pages->directory, i))
			return false;
	return true;
}

void pages_free(struct pages *pages)
{
	free(pages->addresses);
	*pages = (struct pages){};
}
