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
int pvrdma_object_withdraw(struct pvrdma_object *object)
{
	const struct pvrdma_kind_info *kind = pvrdma_kind_of(object);
	struct pvrdma_dev *dev = &object->adapter->dev;
	int err = -EBUSY;

	lockdep_assert_held(&dev->lock);

	if (!pvrdma_object_is_live(object))
		return 0;

	if (object->type->pause)
		object->type->pause(object);
	if (!pvrdma_quarantine_needs(object))
		err = pvrdma_cmd_destroy(dev, kind->destroy, object->handle);

	/* Any command can end in a reset, which detaches every object. */
	if (!pvrdma_object_is_live(object))
		return 0;
	if (err)
		return err;

	pvrdma_events_discard(dev, kind->events, object->handle);
	pvrdma_object_detach(object);
	return 0;
}

static void pvrdma_object_remove(struct pvrdma_object *object)
{
	if (!pvrdma_object_withdraw(object))
		return;

	if (object->type->disarm && object->type->disarm(object))
		pvrdma_dev_fail(&object->adapter->dev, "it would not stop a kernel %s",
				pvrdma_kind_of(object)->name);
	if (!pvrdma_object_is_live(object))
		return;

	pvrdma_object_detach(object);
	pvrdma_quarantine_admit(object);
}

void pvrdma_object_evict(struct pvrdma_object *object)
{
	pvrdma_object_remove(object);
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

/* The object's memory is needed again, to restore it, so it cannot go into quarantine. */
static void pvrdma_object_give_up(struct pvrdma_object *object)
{
	pvrdma_dev_fail(&object->adapter->dev, "it would not destroy an unusable %s",
			pvrdma_kind_of(object)->name);
}

static void pvrdma_object_return_handle(struct pvrdma_object *object, u32 handle)
{
	if (pvrdma_cmd_destroy(&object->adapter->dev, pvrdma_kind_of(object)->destroy, handle))
		pvrdma_object_give_up(object);
}

static int pvrdma_object_request_handle(struct pvrdma_object *object, u32 *handle)
{
	int err = object->type->create(object, handle);

	if (!err || err == -EPROTO)
		pvrdma_quarantine_release(object->adapter, object->type->kind, *handle);
	if (err == -EPROTO)
		pvrdma_object_return_handle(object, *handle);
	return err;
}

static int pvrdma_object_install(struct pvrdma_object *object)
{
	u32 handle;
	int err;

	lockdep_assert_held(&object->adapter->dev.lock);

	err = pvrdma_object_check_parents(object) ?: pvrdma_object_request_handle(object, &handle);
	if (err)
		return err;

	err = pvrdma_table_insert(object, handle);
	if (err) {
		pvrdma_object_return_handle(object, handle);
		return err;
	}

	WRITE_ONCE(object->needs_repair, false);
	WRITE_ONCE(object->state, PVRDMA_OBJECT_LIVE);
	err = object->type->attach ? object->type->attach(object) : 0;
	if (err && pvrdma_object_withdraw(object))
		pvrdma_object_give_up(object);
	return err;
}

/*
 * Storage reconnects the moment its QP fails, while the device is still dying or halted. NFS
 * passes an error on to the program that is writing, unless call_connect_status() knows it. Every
 * kernel retries these two; from 6.15 on, ENETDOWN and ENETUNREACH are fatal in a container.
 */
int pvrdma_object_errno(const struct pvrdma_object *object, int err)
{
	if (object->context)
		return err;

	switch (err) {
	case -EIO:
	case -EPROTO:
	case -EREMOTEIO:
	case -ETIMEDOUT:
		return -EHOSTUNREACH;
	case -ENOMEM:
		return -ENOBUFS;
	default:
		return err;
	}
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

static void pvrdma_object_unlist(struct pvrdma_object *object)
{
	list_del(&object->node);
	pvrdma_table_unclaim(object);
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
	err = pvrdma_table_claim(object);
	if (!err) {
		list_add_tail(&object->node, &adapter->objects);
		err = pvrdma_object_install(object);
		if (err)
			pvrdma_object_unlist(object);
	}
	pvrdma_object_unlock(object);

	if (err)
		pvrdma_object_wait_for_events(object);
	return pvrdma_object_errno(object, err);
}

void pvrdma_object_destroy(struct pvrdma_object *object)
{
	pvrdma_object_lock(object);
	pvrdma_object_remove(object);
	pvrdma_object_unlist(object);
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
