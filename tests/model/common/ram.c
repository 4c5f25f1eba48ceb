// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/mman.h>

#include "ram.h"

int ram_map(struct ram *ram, uint64_t address, uint64_t size, int fd, uint64_t offset)
{
	void *host;

	if (ram->count == MAX_MAPPINGS)
		return ENOSPC;
	host = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
	if (host == MAP_FAILED)
		return errno;
	ram->mappings[ram->count++] = (struct mapping){ address, size, host };
	return 0;
}

void ram_unmap(struct ram *ram, uint64_t address, uint64_t size)
{
	for (unsigned int i = ram->count; i--;) {
		struct mapping *mapping = &ram->mappings[i];

		if (mapping->address < address || mapping->address - address >= size)
			continue;
		munmap(mapping->host, mapping->size);
		*mapping = ram->mappings[--ram->count];
		ram->mappings[ram->count] = (struct mapping){};
	}
}

static void *mapping_find(const struct mapping *mapping, uint64_t address, uint64_t size)
{
	uint64_t offset = address - mapping->address;

	if (offset >= mapping->size || size > mapping->size - offset)
		return NULL;
	return mapping->host + offset;
}

void *ram_find(struct ram *ram, uint64_t address, uint64_t size)
{
	void *host = mapping_find(&ram->mappings[ram->last_used], address, size);

	for (unsigned int i = 0; !host && i < ram->count; i++) {
		host = mapping_find(&ram->mappings[i], address, size);
		ram->last_used = i;
	}
	return host;
}
