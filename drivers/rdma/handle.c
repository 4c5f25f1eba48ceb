// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Gets a handle from the device for a new object.
 *
 * After a reset the device numbers from the start again, while programs still hold their dead
 * objects, ring for them, and have told their peers their keys. None of that may reach a new
 * object. The device cannot be told which names to avoid, so an object that gets one is kept as
 * a decoy, which makes the device choose another, and is then destroyed.
 */

#include "rdma/handle.h"

/* The object's memory is needed again, to restore it, so it cannot go into quarantine. */
void pvrdma_handle_give_up(struct pvrdma_object *object)
{
	pvrdma_dev_fail(&object->adapter->dev, "it would not destroy an unusable %s",
			pvrdma_kind_of(object)->name);
}

void pvrdma_handle_return(struct pvrdma_object *object, u32 handle)
{
	if (pvrdma_cmd_destroy(&object->adapter->dev, pvrdma_kind_of(object)->destroy, handle))
		pvrdma_handle_give_up(object);
}

static int pvrdma_handle_request_any(struct pvrdma_object *object, u32 *handle)
{
	int err = object->type->create(object, handle);

	if (!err || err == -EPROTO)
		pvrdma_quarantine_release(object->adapter, object->type->kind, *handle);
	if (err == -EPROTO)
		pvrdma_handle_return(object, *handle);
	return err;
}

static struct pvrdma_object *pvrdma_handle_find_namesake(struct pvrdma_object *object, u32 handle)
{
	struct pvrdma_object *other;

	if (object->type->find_namesake)
		other = object->type->find_namesake(object, handle);
	else
		other = pvrdma_table_find(object, handle);

	/* If the device repeats a name that a decoy has, asking again would never end. */
	return other && other->state == PVRDMA_OBJECT_DEAD && list_empty(&other->decoy_node) ?
		       other :
		       NULL;
}

int pvrdma_handle_request(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_object *dead, *next;
	LIST_HEAD(decoys);
	int err;

	for (;;) {
		err = pvrdma_handle_request_any(object, handle);
		dead = err ? NULL : pvrdma_handle_find_namesake(object, *handle);
		if (!dead)
			break;

		dead->decoy = *handle;
		list_add(&dead->decoy_node, &decoys);
	}

	list_for_each_entry_safe(dead, next, &decoys, decoy_node) {
		list_del_init(&dead->decoy_node);
		pvrdma_handle_return(object, dead->decoy);
	}
	return err || pvrdma_dev_is_running(&object->adapter->dev) ? err : -EIO;
}
