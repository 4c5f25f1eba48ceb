// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The life cycle that user contexts, PDs, MRs, CQs, SRQs and QPs share.
 *
 * The driver's object can outlast the device's. An object is live while the device has it. When the
 * device loses it, as it loses every object in a reset, the object's type decides what follows:
 *
 * - Kernel PDs, DMA MRs, kernel CQs, kernel SRQs and the GSI QP become dormant. The restart creates
 *   them again in their original order, which puts each after its parents.
 * - User contexts and user PDs become dormant too, but are created again only when the application
 *   next creates an object in them: first the context, and then the PD.
 * - All other QPs and MRs, user CQs and user SRQs become dead. Their owners can only destroy them.
 *
 * A restored object is the same structure to its owner, but may have a different handle.
 *
 * The device's lock covers each create or destroy command together with the change to the table of
 * handles, so the device may reuse a handle at once. Any command can end in a reset, which loses
 * every object before the command returns. That is why the code here tests an object's state again
 * after a command.
 */

#include "rdma/handle.h"

/*
 * Takes the object out of its table. On return, no event handler and no tick of the backstop is
 * still using the object, and none can find it.
 */
static void pvrdma_object_leave_table(struct pvrdma_object *object)
{
	if (!object->is_in_table)
		return;

	pvrdma_table_remove(object);

	/* Only CQs, SRQs and QPs, which have events, are looked up without the device's lock. */
	if (pvrdma_kind_of(object)->events) {
		pvrdma_events_sync(&object->adapter->dev);
		pvrdma_backstop_sync(&object->adapter->backstop);
	}
}

/* Makes a live object dormant or dead, with no command. */
static void pvrdma_object_detach(struct pvrdma_object *object)
{
	bool is_final = object->type->restore == PVRDMA_RESTORE_NEVER;

	WRITE_ONCE(object->state, is_final ? PVRDMA_OBJECT_DEAD : PVRDMA_OBJECT_DORMANT);
	if (object->type->detach)
		object->type->detach(object);

	/*
	 * A dead user CQ, SRQ or QP stays in its table, because its owner may still ring a doorbell
	 * with that handle. handle.c then keeps the handle from new objects.
	 */
	if (!is_final || !object->context || object->type->kind == PVRDMA_KIND_MR)
		pvrdma_object_leave_table(object);
}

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
	if (!pvrdma_quarantine_blocks_destroy(object))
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

/* Withdraws the object. If the device refuses, stops the object and puts it in quarantine. */
static void pvrdma_object_remove(struct pvrdma_object *object)
{
	if (!pvrdma_object_withdraw(object))
		return;

	if (object->type->stop_dma && object->type->stop_dma(object))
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

/* Creates a new or dormant object on the device, enters it in its table, and makes it live. */
static int pvrdma_object_install(struct pvrdma_object *object)
{
	u32 handle;
	int err;

	lockdep_assert_held(&object->adapter->dev.lock);

	err = pvrdma_handle_request(object, &handle);
	if (err)
		return err;

	err = pvrdma_table_insert(object, handle);
	if (err) {
		pvrdma_handle_destroy_or_reset(object, handle);
		return err;
	}

	WRITE_ONCE(object->needs_repair, false);
	WRITE_ONCE(object->state, PVRDMA_OBJECT_LIVE);
	err = object->type->attach ? object->type->attach(object) : 0;
	if (err && pvrdma_object_withdraw(object))
		pvrdma_handle_fail_device(object);
	return err;
}

static int pvrdma_object_restore_on_demand(struct pvrdma_object *object)
{
	if (pvrdma_object_is_live(object))
		return 0;
	if (object->type->restore != PVRDMA_RESTORE_ON_DEMAND ||
	    object->adapter->registration == PVRDMA_LEAVING)
		return -EIO;

	return pvrdma_object_install(object);
}

/* The user context is restored first, since a user PD is created with the context's handle. */
static int pvrdma_object_restore_parents(struct pvrdma_object *object)
{
	int err = 0;

	if (object->context && object->parents[0])
		err = pvrdma_object_restore_on_demand(&object->context->object);
	for (int i = 0; !err && i < PVRDMA_MAX_PARENTS && object->parents[i]; i++)
		err = pvrdma_object_restore_on_demand(object->parents[i]);
	return err;
}

/*
 * A storage ULP reconnects as soon as its QP fails, while the device is still failing or halted.
 * NFS passes the resulting error on to the application, unless call_connect_status() knows it as
 * one to retry. Every kernel retries after EHOSTUNREACH and ENOBUFS. ENETDOWN and ENETUNREACH would
 * not do: from Linux 6.15 on, they are fatal in a container.
 */
int pvrdma_ulp_errno(int err)
{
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

int pvrdma_object_errno(const struct pvrdma_object *object, int err)
{
	return object->context ? err : pvrdma_ulp_errno(err);
}

void pvrdma_object_lock(struct pvrdma_object *object)
{
	if (object->context)
		pvrdma_backstop_ring_all(object->context);
	mutex_lock(&object->adapter->dev.lock);
	/*
	 * Kernel ULPs' doorbells are rung after locking, because their completion handlers go on
	 * posting while we wait for the lock.
	 */
	if (!object->context)
		pvrdma_batches_ring_all(object->adapter);
}

void pvrdma_object_unlock(struct pvrdma_object *object)
{
	mutex_unlock(&object->adapter->dev.lock);
}

static void pvrdma_object_unlist(struct pvrdma_object *object)
{
	if (object->type->forget)
		object->type->forget(object);
	list_del(&object->node);
	pvrdma_object_leave_table(object);
	pvrdma_table_unclaim(object);
}

int pvrdma_object_create(struct pvrdma_adapter *adapter, struct pvrdma_object *object,
			 const struct pvrdma_object_type *type)
{
	int err;

	object->adapter = adapter;
	object->type = type;
	INIT_LIST_HEAD(&object->namesakes);
	INIT_LIST_HEAD(&object->decoy_node);

	pvrdma_object_lock(object);
	err = pvrdma_table_claim(object);
	if (!err) {
		list_add_tail(&object->node, &adapter->objects);
		err = pvrdma_object_restore_parents(object) ?: pvrdma_object_install(object);
		if (err)
			pvrdma_object_unlist(object);
	}
	pvrdma_object_unlock(object);
	return pvrdma_object_errno(object, err);
}

void pvrdma_object_destroy(struct pvrdma_object *object)
{
	bool was_live;

	pvrdma_object_lock(object);
	was_live = pvrdma_object_is_live(object);
	pvrdma_object_remove(object);
	/*
	 * When the device is being removed, the RDMA core destroys applications' queues for them. A
	 * process may be waiting on such a queue, so it is told as it would be after a reset.
	 */
	if (was_live && object->context && object->type->fail &&
	    object->adapter->registration == PVRDMA_LEAVING)
		object->type->fail(object);
	pvrdma_object_unlist(object);
	pvrdma_object_unlock(object);
}

void pvrdma_objects_lose(struct pvrdma_adapter *adapter)
{
	struct pvrdma_object *object;

	lockdep_assert_held(&adapter->dev.lock);

	/* Newest first, so that an owner that learns of a CQ's loss finds its QPs lost already. */
	list_for_each_entry_reverse(object, &adapter->objects, node) {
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
		if (object->state != PVRDMA_OBJECT_DORMANT ||
		    object->type->restore != PVRDMA_RESTORE_AT_RESTART)
			continue;

		err = pvrdma_object_install(object);
		if (err)
			return err;
	}
	return 0;
}
