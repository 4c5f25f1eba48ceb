// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"

const char *const object_names[] = {
	[OBJECT_UC] = "uc", [OBJECT_PD] = "pd",	  [OBJECT_MR] = "mr",	 [OBJECT_CQ] = "cq",
	[OBJECT_QP] = "qp", [OBJECT_SRQ] = "srq", [OBJECT_KINDS] = NULL,
};

void table_open(struct table *table, uint32_t first, uint32_t size)
{
	size = MIN(size, MAX_HANDLES);
	*table = (struct table){
		.slots = zalloc(size, sizeof(*table->slots)),
		.size = size,
		.first = first,
		.next = first,
	};
}

static void table_remove(struct table *table, struct object *object)
{
	if (object->release)
		object->release(object);
	table->slots[object->handle] = NULL;
	table->count--;
	pages_free(&object->pages);
	free(object);
}

void table_close(struct table *table)
{
	for (uint32_t handle = 0; table->count; handle++)
		if (table->slots[handle])
			table_remove(table, table->slots[handle]);
	free(table->slots);
	*table = (struct table){};
}

/* Goes round the table, so that a stale handle stays wrong for as long as it can. */
static uint32_t table_pick(struct table *table)
{
	for (uint32_t tried = table->first; tried < table->size; tried++) {
		uint32_t handle = table->next < table->size ? table->next : table->first;

		table->next = handle + 1;
		if (!table->slots[handle])
			return handle;
	}
	return table->size;
}

void *object_create(struct device *dev, enum object_kind kind, uint32_t handle, size_t size,
		    struct pages *pages)
{
	struct table *table = &dev->tables[kind];
	struct object *object;

	if (handle == ANY_HANDLE)
		handle = table_pick(table);
	if (handle >= table->size || table->slots[handle]) {
		if (pages)
			pages_free(pages);
		return NULL;
	}

	object = zalloc(1, size);
	object->dev = dev;
	object->handle = handle;
	if (pages)
		object->pages = *pages;
	table->slots[handle] = object;
	table->count++;
	return object;
}

int object_destroy(struct device *dev, enum object_kind kind, uint32_t handle)
{
	struct object *object = object_expect(dev, kind, handle);
	struct table *table = &dev->tables[kind];

	if (!object)
		return EINVAL;
	/* The guest may have had to abandon what refers to it. */
	if (object->users && dev->faults.excused)
		return EBUSY;
	if (object->users)
		return complain(dev, "%s %u destroyed while %u objects refer to it",
				object_names[kind], handle, object->users);
	if (!pages_unchanged(dev, &object->pages))
		complain(dev, "the page directory of %s %u changed before it was destroyed",
			 object_names[kind], handle);

	table_remove(table, object);
	if (dev->settings.reuse_handles && handle >= table->first)
		table->next = handle;
	return 0;
}

void *object_find(const struct device *dev, enum object_kind kind, uint32_t handle)
{
	const struct table *table = &dev->tables[kind];

	return handle < table->size ? table->slots[handle] : NULL;
}

void *object_expect(const struct device *dev, enum object_kind kind, uint32_t handle)
{
	void *object = object_find(dev, kind, handle);

	if (!object && !fault_told_handle(dev, kind, handle))
		complain(dev, "there is no %s %u", object_names[kind], handle);
	return object;
}
