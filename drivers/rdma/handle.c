// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Gets a handle from the device for a new object.
 *
 * After a reset the device may give out the same handles and keys again. But a process can still
 * ring the doorbells of its dead queues, and its peers still know the keys of its dead MRs. Neither
 * a stale doorbell nor a stale key should reach a new object.
 *
 * The device cannot be told which handles and keys to avoid. So if a new object turns out to be the
 * namesake of a dead one, it is left on the device as a decoy, and is created once more, which
 * forces the device to choose another handle or key. The decoys are then destroyed.
 */

#include "rdma/handle.h"

/* Limits how much a process that keeps many dead queues can slow down everyone else's creates. */
#define PVRDMA_MAX_DECOYS 256

/*
 * The quarantine cannot be used here: it would take the object's memory, which is still needed for
 * the next attempt to create or restore the object.
 */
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

/*
 * Issues one create command. -EPROTO means that the device has created an object, but not the one
 * that was asked for, so the handle is valid and must be destroyed.
 */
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

	/* If the device repeats a handle or key that a decoy has, asking again would never end. */
	return other && list_empty(&other->decoy_node) ? other : NULL;
}

/*
 * Whether a new object may, as a last resort, keep the same handle as a dead one. A stale doorbell
 * can then make the device look at the new queue, but any process can cause that by ringing with a
 * wrong handle. Within one user context it is not allowed, since the provider would confuse the
 * two.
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

	/* If the device had no room for another copy, use the last decoy as the object itself. */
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
	/* Destroying a decoy may have ended in a reset, which has lost the new object too. */
	return err || pvrdma_dev_is_running(&object->adapter->dev) ? err : -EIO;
}
