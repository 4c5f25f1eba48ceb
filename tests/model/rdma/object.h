/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What all objects share: a handle, a count of users and a page directory. */
#ifndef MODEL_OBJECT_H
#define MODEL_OBJECT_H

#include "memory.h"

/* An object refers only to those of earlier kinds. */
enum object_kind {
	OBJECT_UC,
	OBJECT_PD,
	OBJECT_MR,
	OBJECT_CQ,
	OBJECT_SRQ,
	OBJECT_QP,
	OBJECT_KINDS,
};

/* The most handles of one kind, whatever the capabilities claim. */
#define MAX_HANDLES (1U << 20)
#define ANY_HANDLE UINT32_MAX

/* The first member of every object. */
struct object {
	struct device *dev;
	uint32_t handle;
	uint32_t users;
	struct pages pages;
	/* Lets go of whatever else the object holds. */
	void (*release)(struct object *object);
};

struct table {
	struct object **slots;
	uint32_t size;
	uint32_t count;
	uint32_t first; /* lower handles are given out only on request */
	uint32_t next;
};

extern const char *const object_names[OBJECT_KINDS + 1];

void table_open(struct table *table, uint32_t first, uint32_t size);
/* Destroys the objects that remain. */
void table_close(struct table *table);

/* Returns a zeroed object that owns @pages, if any, or frees them and returns NULL if full. */
void *object_create(struct device *dev, enum object_kind kind, uint32_t handle, size_t size,
		    struct pages *pages);
int object_destroy(struct device *dev, enum object_kind kind, uint32_t handle);
void *object_find(const struct device *dev, enum object_kind kind, uint32_t handle);
/* For a handle that the guest must know to be good: complains if it is not. */
void *object_expect(const struct device *dev, enum object_kind kind, uint32_t handle);

#endif
