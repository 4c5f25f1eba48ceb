// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Keeps the memory of objects that the device has refused to destroy.
 *
 * It is unknown what state a refused destroy leaves an object in (U6), so the device may still use
 * its memory. The owner is told that the object is gone, and the memory stays here until a repeated
 * destroy succeeds, the device gives the handle out again, or the device is reset. The destroys are
 * repeated with a growing delay. The driver resets the device only if the quarantine grows too
 * large, or there is no memory for a new entry.
 */

#include "rdma/pvrdma.h"

#define PVRDMA_QUARANTINE_MAX_OBJECTS 1024
#define PVRDMA_QUARANTINE_MAX_PAGES (totalram_pages() / 4)

/* Identifies an object on the device, even after the driver's structure has been freed. */
struct pvrdma_object_id {
	enum pvrdma_kind kind;
	u32 handle;
};

/**
 * struct pvrdma_quarantine_entry - what is left of an object once its owner has freed it
 * @node: in &pvrdma_quarantine.kept, and later in &pvrdma_quarantine.released
 * @id: the object on the device
 * @parents: its parents, which must not be destroyed on the device before it
 * @nparents: how many of @parents are in use
 * @memory: the memory that the device may still use
 */
struct pvrdma_quarantine_entry {
	struct list_head node;
	struct pvrdma_object_id id;
	struct pvrdma_object_id parents[PVRDMA_MAX_PARENTS];
	u32 nparents;
	struct pvrdma_memory memory;
};

static struct pvrdma_object_id pvrdma_id_of(const struct pvrdma_object *object)
{
	return (struct pvrdma_object_id){ object->type->kind, object->handle };
}

static bool pvrdma_ids_equal(struct pvrdma_object_id a, struct pvrdma_object_id b)
{
	return a.kind == b.kind && a.handle == b.handle;
}

static bool pvrdma_quarantine_has_child(const struct pvrdma_quarantine *quarantine,
					struct pvrdma_object_id parent)
{
	const struct pvrdma_quarantine_entry *entry;

	list_for_each_entry(entry, &quarantine->kept, node) {
		for (u32 i = 0; i < entry->nparents; i++) {
			if (pvrdma_ids_equal(entry->parents[i], parent))
				return true;
		}
	}
	return false;
}

bool pvrdma_quarantine_blocks_destroy(const struct pvrdma_object *object)
{
	return pvrdma_quarantine_has_child(&object->adapter->quarantine, pvrdma_id_of(object));
}

static void pvrdma_quarantine_release_entry(struct pvrdma_adapter *adapter,
					    struct pvrdma_quarantine_entry *entry)
{
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;

	list_move(&entry->node, &quarantine->released);
	quarantine->nkept--;
	quarantine->npages -= entry->memory.buf.pdir.npages;
	adapter->tables[entry->id.kind].count--;
	schedule_work(&quarantine->free_work);
}

void pvrdma_quarantine_release(struct pvrdma_adapter *adapter, enum pvrdma_kind kind, u32 handle)
{
	struct pvrdma_quarantine_entry *entry, *next;

	list_for_each_entry_safe(entry, next, &adapter->quarantine.kept, node) {
		if (pvrdma_ids_equal(entry->id, (struct pvrdma_object_id){ kind, handle }))
			pvrdma_quarantine_release_entry(adapter, entry);
	}
}

void pvrdma_quarantine_release_all(struct pvrdma_adapter *adapter)
{
	struct pvrdma_quarantine_entry *entry, *next;

	list_for_each_entry_safe(entry, next, &adapter->quarantine.kept, node)
		pvrdma_quarantine_release_entry(adapter, entry);
}

static struct pvrdma_quarantine_entry *pvrdma_quarantine_make_entry(struct pvrdma_object *object)
{
	struct pvrdma_quarantine_entry *entry = kzalloc(sizeof(*entry), GFP_NOIO);

	if (!entry)
		return NULL;

	entry->id = pvrdma_id_of(object);
	for (int i = 0; i < PVRDMA_MAX_PARENTS && object->parents[i]; i++)
		entry->parents[entry->nparents++] = pvrdma_id_of(object->parents[i]);
	swap(entry->memory, object->memory);
	return entry;
}

void pvrdma_quarantine_admit(struct pvrdma_object *object)
{
	struct pvrdma_adapter *adapter = object->adapter;
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;
	unsigned long npages = quarantine->npages + object->memory.buf.pdir.npages;
	struct pvrdma_quarantine_entry *entry = NULL;

	lockdep_assert_held(&adapter->dev.lock);

	if (quarantine->nkept < PVRDMA_QUARANTINE_MAX_OBJECTS &&
	    npages <= PVRDMA_QUARANTINE_MAX_PAGES)
		entry = pvrdma_quarantine_make_entry(object);
	if (!entry) {
		pvrdma_dev_fail(&adapter->dev, "it has refused to destroy too much");
		return;
	}

	list_add_tail(&entry->node, &quarantine->kept);
	quarantine->nkept++;
	quarantine->npages = npages;
	quarantine->nadmitted++;
	adapter->tables[entry->id.kind].count++;

	/* Only the first entry restarts the delay, so that a run of refusals still backs off. */
	if (quarantine->nkept == 1) {
		pvrdma_backoff_clear(&quarantine->backoff);
		cancel_delayed_work(&quarantine->retry_work);
		schedule_delayed_work(&quarantine->retry_work,
				      pvrdma_backoff_next(&quarantine->backoff));
	}
}

static void pvrdma_quarantine_retry(struct pvrdma_adapter *adapter)
{
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;
	struct pvrdma_dev *dev = &adapter->dev;
	struct pvrdma_quarantine_entry *entry, *next;

	list_for_each_entry_safe(entry, next, &quarantine->kept, node) {
		const struct pvrdma_kind_info *kind = &pvrdma_kinds[entry->id.kind];

		if (pvrdma_quarantine_has_child(quarantine, entry->id))
			continue;

		if (!pvrdma_cmd_destroy(dev, kind->destroy, entry->id.handle)) {
			pvrdma_events_discard(dev, kind->events, entry->id.handle);
			pvrdma_quarantine_release_entry(adapter, entry);
		} else if (!pvrdma_dev_is_running(dev)) {
			break; /* the command ended in a reset, which has emptied the list */
		}
	}
}

static void pvrdma_quarantine_retry_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter),
						      quarantine.retry_work.work);
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;

	mutex_lock(&adapter->dev.lock);
	pvrdma_quarantine_retry(adapter);
	if (quarantine->nkept)
		schedule_delayed_work(&quarantine->retry_work,
				      pvrdma_backoff_next(&quarantine->backoff));
	mutex_unlock(&adapter->dev.lock);
}

/* Unpinning can wait for page locks and dma-buf locks, so it is done without the device's lock. */
static void pvrdma_quarantine_free_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter), quarantine.free_work);
	struct pvrdma_quarantine_entry *entry, *next;
	LIST_HEAD(released);

	mutex_lock(&adapter->dev.lock);
	list_splice_init(&adapter->quarantine.released, &released);
	mutex_unlock(&adapter->dev.lock);

	list_for_each_entry_safe(entry, next, &released, node) {
		pvrdma_memory_free(&adapter->dev, &entry->memory);
		kfree(entry);
	}
}

void pvrdma_quarantine_init(struct pvrdma_adapter *adapter)
{
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;

	INIT_LIST_HEAD(&quarantine->kept);
	INIT_LIST_HEAD(&quarantine->released);
	INIT_DELAYED_WORK(&quarantine->retry_work, pvrdma_quarantine_retry_work);
	INIT_WORK(&quarantine->free_work, pvrdma_quarantine_free_work);
}

void pvrdma_quarantine_cleanup(struct pvrdma_adapter *adapter)
{
	cancel_delayed_work_sync(&adapter->quarantine.retry_work);
	flush_work(&adapter->quarantine.free_work);
}
