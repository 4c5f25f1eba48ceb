// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Gets a handle from the device for a new object.
 *
 * After a reset the device may give out the same handles and keys again. But a process can still
 * ring the doorbells of its dead queues, and its peers still know the keys of its dead regions.
 * Neither may reach a new object. The device cannot be told which names to avoid. So if a new
 * object gets such a name, it is left on the device as a decoy and created a second time, which
 * makes the device choose another name. The decoys are then destroyed.
 */

#include "rdma/handle.h"

/* So that a process that keeps many dead queues cannot slow all others' creates without bound. */
#define PVRDMA_MAX_DECOYS 256

/* The object's memory is needed again, to restore it, so it cannot go into quarantine. */
void pvrdma_handle_fail_device(struct pvrdma_object *object)
{
	pvrdma_dev_fail(&object->adapter->dev, "it would not destroy an unusable %s",
			pvrdma_kind_of(object)->name);
}

void pvrdma_handle_destroy_or_reset(struct pvrdma_object *object, u32 handle)
{
	if (pvrdma_cmd_destroy(&object->adapter->dev, pvrdma_kind_of(object)->destroy, handle))
		pvrdma_handle_fail_device(object);
}

static int pvrdma_handle_request_any(struct pvrdma_object *object, u32 *handle)
{
	int err = object->type->create_on_device(object, handle);

	if (!err || err == -EPROTO)
		pvrdma_quarantine_release(object->adapter, object->type->kind, *handle);
	if (err == -EPROTO)
		pvrdma_handle_destroy_or_reset(object, *handle);
	return err;
}

static struct pvrdma_object *pvrdma_handle_find_namesake(struct pvrdma_object *object, u32 handle)
{
	struct pvrdma_object *other;

	if (object->type->find_namesake)
		other = object->type->find_namesake(object, handle);
	else
		other = pvrdma_table_find_dead(object, handle);

	/* If the device repeats a name that a decoy has, asking again would never end. */
	return other && list_empty(&other->decoy_node) ? other : NULL;
}

/*
 * As a last resort. A stale doorbell can then make the device look at the new queue, as any
 * process's can by naming a wrong handle. Within one context the provider would mix up the two.
 */
static bool pvrdma_handle_can_share(const struct pvrdma_object *object,
				    const struct pvrdma_object *dead)
{
	return dead->context != object->context;
}

int pvrdma_handle_request(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_object *dead, *next;
	LIST_HEAD(decoys);
	int err;

	for (u32 ndecoys = 0;; ndecoys++) {
		err = pvrdma_handle_request_any(object, handle);
		dead = err ? NULL : pvrdma_handle_find_namesake(object, *handle);
		if (!dead ||
		    (ndecoys >= PVRDMA_MAX_DECOYS && pvrdma_handle_can_share(object, dead)))
			break;

		dead->decoy = *handle;
		list_add(&dead->decoy_node, &decoys);
	}

	/* The device may have no room for a second copy. */
	dead = list_first_entry_or_null(&decoys, struct pvrdma_object, decoy_node);
	if (err && dead && pvrdma_handle_can_share(object, dead)) {
		list_del_init(&dead->decoy_node);
		*handle = dead->decoy;
		err = 0;
	}

	list_for_each_entry_safe(dead, next, &decoys, decoy_node) {
		list_del_init(&dead->decoy_node);
		pvrdma_handle_destroy_or_reset(object, dead->decoy);
	}
	return err || pvrdma_dev_is_running(&object->adapter->dev) ? err : -EIO;
}
