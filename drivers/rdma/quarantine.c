// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Keeps the memory of objects that the device has refused to destroy, and may still use (U6).
 *
 * Their owners have been told that they are gone. The destroys are tried again with a growing
 * delay, and the device is reset only if too much has gathered.
 */

#include "rdma/pvrdma.h"

#define PVRDMA_QUARANTINE_MAX_OBJECTS 1024
#define PVRDMA_QUARANTINE_MAX_PAGES (totalram_pages() / 4)

struct pvrdma_name {
	enum pvrdma_kind kind;
	u32 handle;
};

/* What is left of an object once its owner has freed it. */
struct pvrdma_remains {
	struct list_head node;
	struct pvrdma_name name;
	struct pvrdma_name parents[PVRDMA_MAX_PARENTS];
	u32 nparents;
	struct pvrdma_memory memory;
};

static struct pvrdma_name pvrdma_name_of(const struct pvrdma_object *object)
{
	return (struct pvrdma_name){ object->type->kind, object->handle };
}

static bool pvrdma_names_equal(struct pvrdma_name a, struct pvrdma_name b)
{
	return a.kind == b.kind && a.handle == b.handle;
}

static bool pvrdma_quarantine_has_child(const struct pvrdma_quarantine *quarantine,
					struct pvrdma_name parent)
{
	const struct pvrdma_remains *remains;

	list_for_each_entry(remains, &quarantine->held, node) {
		for (u32 i = 0; i < remains->nparents; i++) {
			if (pvrdma_names_equal(remains->parents[i], parent))
				return true;
		}
	}
	return false;
}

bool pvrdma_quarantine_needs(const struct pvrdma_object *object)
{
	return pvrdma_quarantine_has_child(&object->adapter->quarantine, pvrdma_name_of(object));
}

static void pvrdma_remains_release(struct pvrdma_adapter *adapter, struct pvrdma_remains *remains)
{
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;

	list_move(&remains->node, &quarantine->released);
	quarantine->nheld--;
	quarantine->npages -= remains->memory.buf.pdir.npages;
	adapter->tables[remains->name.kind].count--;
	schedule_work(&quarantine->free_work);
}

void pvrdma_quarantine_release(struct pvrdma_adapter *adapter, enum pvrdma_kind kind, u32 handle)
{
	struct pvrdma_remains *remains, *next;

	list_for_each_entry_safe(remains, next, &adapter->quarantine.held, node) {
		if (pvrdma_names_equal(remains->name, (struct pvrdma_name){ kind, handle }))
			pvrdma_remains_release(adapter, remains);
	}
}

void pvrdma_quarantine_release_all(struct pvrdma_adapter *adapter)
{
	struct pvrdma_remains *remains, *next;

	list_for_each_entry_safe(remains, next, &adapter->quarantine.held, node)
		pvrdma_remains_release(adapter, remains);
}

static struct pvrdma_remains *pvrdma_remains_take(struct pvrdma_object *object)
{
	struct pvrdma_remains *remains = kzalloc(sizeof(*remains), GFP_NOIO);

	if (!remains)
		return NULL;

	remains->name = pvrdma_name_of(object);
	for (int i = 0; i < PVRDMA_MAX_PARENTS && object->parents[i]; i++)
		remains->parents[remains->nparents++] = pvrdma_name_of(object->parents[i]);
	swap(remains->memory, object->memory);
	return remains;
}

void pvrdma_quarantine_admit(struct pvrdma_object *object)
{
	struct pvrdma_adapter *adapter = object->adapter;
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;
	unsigned long npages = quarantine->npages + object->memory.buf.pdir.npages;
	struct pvrdma_remains *remains = NULL;

	lockdep_assert_held(&adapter->dev.lock);

	if (quarantine->nheld < PVRDMA_QUARANTINE_MAX_OBJECTS &&
	    npages <= PVRDMA_QUARANTINE_MAX_PAGES)
		remains = pvrdma_remains_take(object);
	if (!remains) {
		pvrdma_dev_fail(&adapter->dev, "it has refused to destroy too much");
		return;
	}

	list_add_tail(&remains->node, &quarantine->held);
	quarantine->nheld++;
	quarantine->npages = npages;
	quarantine->nadmitted++;
	adapter->tables[remains->name.kind].count++;

	/* Only the first starts the delay afresh, so that a run of refusals still backs off. */
	if (quarantine->nheld == 1) {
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
	struct pvrdma_remains *remains, *next;

	list_for_each_entry_safe(remains, next, &quarantine->held, node) {
		const struct pvrdma_kind_info *kind = &pvrdma_kinds[remains->name.kind];

		if (pvrdma_quarantine_has_child(quarantine, remains->name))
			continue;

		if (!pvrdma_cmd_destroy(dev, kind->destroy, remains->name.handle)) {
			pvrdma_events_discard(dev, kind->events, remains->name.handle);
			pvrdma_remains_release(adapter, remains);
		} else if (!pvrdma_dev_is_running(dev)) {
			break; /* and the reset has emptied the list */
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
	if (quarantine->nheld)
		schedule_delayed_work(&quarantine->retry_work,
				      pvrdma_backoff_next(&quarantine->backoff));
	mutex_unlock(&adapter->dev.lock);
}

/* Unpinning can wait for page locks and dma-buf locks, so it is not done under the device's. */
static void pvrdma_quarantine_free_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter), quarantine.free_work);
	struct pvrdma_remains *remains, *next;
	LIST_HEAD(released);

	mutex_lock(&adapter->dev.lock);
	list_splice_init(&adapter->quarantine.released, &released);
	mutex_unlock(&adapter->dev.lock);

	list_for_each_entry_safe(remains, next, &released, node) {
		pvrdma_memory_free(&adapter->dev, &remains->memory);
		kfree(remains);
	}
}

void pvrdma_quarantine_init(struct pvrdma_adapter *adapter)
{
	struct pvrdma_quarantine *quarantine = &adapter->quarantine;

	INIT_LIST_HEAD(&quarantine->held);
	INIT_LIST_HEAD(&quarantine->released);
	INIT_DELAYED_WORK(&quarantine->retry_work, pvrdma_quarantine_retry_work);
	INIT_WORK(&quarantine->free_work, pvrdma_quarantine_free_work);
}

void pvrdma_quarantine_cleanup(struct pvrdma_adapter *adapter)
{
	cancel_delayed_work_sync(&adapter->quarantine.retry_work);
	flush_work(&adapter->quarantine.free_work);
}
