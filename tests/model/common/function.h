/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A PCI function of either kind: what QEMU and the control socket see of it. */
#ifndef MODEL_FUNCTION_H
#define MODEL_FUNCTION_H

#include <stdio.h>

#include "config_space.h"
#include "fields.h"
#include "ram.h"
#include "vectors.h"

struct function;

/* A command of the control socket. A list of these ends with an empty one. */
struct action {
	const char *name;
	/* Returns NULL or a failure(). */
	const char *(*run)(struct function *function, json_object *request, json_object *reply);
};

struct function_kind {
	const char *name; /* in the log, and in requests as the key of a function's number */
	uint64_t (*bar_size)(uint32_t bar);
	/* An access lies within its BAR. A read that leaves @data alone gives 0. */
	void (*read_bar)(struct function *function, uint32_t bar, uint32_t offset, void *data,
			 uint32_t size);
	void (*write_bar)(struct function *function, uint32_t bar, uint32_t offset,
			  const void *data, uint32_t size);
	/* By the bus, not by a register of the function's own. */
	void (*reset)(struct function *function);
	void (*intx_unmasked)(struct function *function);
	const struct action *actions;
};

struct function {
	const struct function_kind *kind;
	struct function *next;
	unsigned int number; /* among those of its kind */
	struct config_space config;
	struct ram ram;
	struct vectors vectors;
	FILE *trace;
	bool vanished; /* reads as all ones */
};

/* In the order of their creation. */
extern struct function *functions;

void function_add(struct function *function, const struct function_kind *kind);
struct function *function_find(const struct function_kind *kind, unsigned int number);

/* Regions have VFIO's numbers. An access must lie within its region. */
uint64_t function_region_size(const struct function *function, uint32_t region);
void function_read(struct function *function, uint32_t region, uint32_t offset, void *data,
		   uint32_t size);
void function_write(struct function *function, uint32_t region, uint32_t offset, const void *data,
		    uint32_t size);

#endif
