// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The life cycle of whatever the device holds for us: contexts, PDs, MRs, CQs, SRQs and QPs. */

#include "rdma/pvrdma.h"

static void pvrdma_object_detach(struct pvrdma_object *object)
{
	bool is_final = object->type->restore == PVRDMA_RESTORE_NEVER;

	WRITE_ONCE(object->state, is_final ? PVRDMA_OBJECT_DEAD : PVRDMA_OBJECT_DORMANT);
	if (object->type->detach)
		object->type->detach(object);
	pvrdma_table_remove(object);
}

/* The lock spans the command and the table, so the device may reuse a handle at once. */
static void pvrdma_object_withdraw(struct pvrdma_object *object)
{
	struct pvrdma_dev *dev = &object->adapter->dev;

	lockdep_assert_held(&dev->lock);

	if (!pvrdma_object_is_live(object))
		return;

	pvrdma_cmd_destroy(dev, pvrdma_kinds[object->type->kind].destroy, object->handle);
	pvrdma_events_discard(dev, pvrdma_kinds[object->type->kind].events, object->handle);
	if (pvrdma_object_is_live(object))
		pvrdma_object_detach(object);
}

void pvrdma_object_evict(struct pvrdma_object *object)
{
	pvrdma_object_withdraw(object);
	if (object->type->fail && pvrdma_dev_is_running(&object->adapter->dev))
		object->type->fail(object);
}

static int pvrdma_object_check_parents(const struct pvrdma_object *object)
{
	for (int i = 0; i < PVRDMA_MAX_PARENTS; i++) {
		if (object->parents[i] && !pvrdma_object_is_live(object->parents[i]))
			return -EIO;
	}
	return 0;
}

static int pvrdma_object_install(struct pvrdma_object *object)
{
	const struct pvrdma_object_type *type = object->type;
	struct pvrdma_dev *dev = &object->adapter->dev;
	u32 handle;
	int err;

	lockdep_assert_held(&dev->lock);

	err = pvrdma_table_check_room(object) ?: pvrdma_object_check_parents(object);
	if (err)
		return err;

	err = type->create(object, &handle);
	if (err)
		return err;

	WRITE_ONCE(object->handle, handle);
	err = pvrdma_table_insert(object);
	if (err) {
		pvrdma_cmd_destroy(dev, pvrdma_kinds[type->kind].destroy, handle);
		return err;
	}

	WRITE_ONCE(object->state, PVRDMA_OBJECT_LIVE);
	err = type->attach ? type->attach(object) : 0;
	if (err)
		pvrdma_object_withdraw(object);
	return err;
}

/*
 * Storage reconnects the moment its QP fails, while the device is still dying or halted.
 * NFS tries again after a network error, but passes any other on to the program writing.
 */
int pvrdma_object_errno(const struct pvrdma_object *object, int err)
{
	return object->type->for_kernel && (err == -EIO || err == -EREMOTEIO) ? -ENETDOWN : err;
}

void pvrdma_object_lock(struct pvrdma_object *object)
{
	if (object->context)
		pvrdma_backstop_flush(object->context);
	mutex_lock(&object->adapter->dev.lock);
}

void pvrdma_object_unlock(struct pvrdma_object *object)
{
	mutex_unlock(&object->adapter->dev.lock);
}

static void pvrdma_object_wait_for_events(struct pvrdma_object *object)
{
	pvrdma_object_put(object);
	wait_for_completion(&object->released);
}

int pvrdma_object_create(struct pvrdma_adapter *adapter, struct pvrdma_object *object,
			 const struct pvrdma_object_type *type)
{
	int err;

	object->adapter = adapter;
	object->type = type;
	refcount_set(&object->refs, 1);
	init_completion(&object->released);

	pvrdma_object_lock(object);
	err = pvrdma_object_install(object);
	if (!err)
		list_add_tail(&object->node, &adapter->objects);
	pvrdma_object_unlock(object);

	if (err)
		pvrdma_object_wait_for_events(object);
	return pvrdma_object_errno(object, err);
}

void pvrdma_object_destroy(struct pvrdma_object *object)
{
	pvrdma_object_lock(object);
	pvrdma_object_withdraw(object);
	list_del(&object->node);
	pvrdma_object_unlock(object);
	pvrdma_object_wait_for_events(object);
}

void pvrdma_objects_lose(struct pvrdma_adapter *adapter)
{
	struct pvrdma_object *object;

	lockdep_assert_held(&adapter->dev.lock);

	list_for_each_entry(object, &adapter->objects, node) {
		if (!pvrdma_object_is_live(object))
			continue;

		pvrdma_object_detach(object);
		if (object->type->fail)
			object->type->fail(object);
	}
}

int pvrdma_objects_restore(struct pvrdma_adapter *adapter)
{
	struct pvrdma_object *object;
	int err;

	list_for_each_entry(object, &adapter->objects, node) {
		if (object->state != PVRDMA_OBJECT_DORMANT)
			continue;

		err = pvrdma_object_install(object);
		if (err)
			return err;
	}
	return 0;
}
