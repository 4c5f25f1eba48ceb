/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A guest's RAM, as QEMU maps it for one function. */
#ifndef MODEL_RAM_H
#define MODEL_RAM_H

#include "base.h"

#define MAX_MAPPINGS 64

struct mapping {
	uint64_t address;
	uint64_t size;
	uint8_t *host;
};

struct ram {
	struct mapping mappings[MAX_MAPPINGS];
	unsigned int count;
	unsigned int last_used;
};

int ram_map(struct ram *ram, uint64_t address, uint64_t size, int fd, uint64_t offset);
void ram_unmap(struct ram *ram, uint64_t address, uint64_t size);
/* NULL unless the whole range is RAM. */
void *ram_find(struct ram *ram, uint64_t address, uint64_t size);

#endif
