// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The objects that the device holds for us: their handles, and their life across a reset. */

#include "rdma/verbs.h"

static const struct {
	const char *name;
	enum pvrdma_cmd destroy;
} pvrdma_kinds[PVRDMA_NUM_KINDS] = {
	[PVRDMA_KIND_CONTEXT] = { "context", PVRDMA_CMD_DESTROY_UC },
	[PVRDMA_KIND_PD] = { "PD", PVRDMA_CMD_DESTROY_PD },
	[PVRDMA_KIND_MR] = { "MR", PVRDMA_CMD_DESTROY_MR },
	[PVRDMA_KIND_CQ] = { "CQ", PVRDMA_CMD_DESTROY_CQ },
	[PVRDMA_KIND_SRQ] = { "SRQ", PVRDMA_CMD_DESTROY_SRQ },
	[PVRDMA_KIND_QP] = { "QP", PVRDMA_CMD_DESTROY_QP },
};

void pvrdma_tables_init(struct pvrdma_adapter *adapter)
{
	INIT_LIST_HEAD(&adapter->objects);
	for (int kind = 0; kind < PVRDMA_NUM_KINDS; kind++)
		xa_init_flags(&adapter->tables[kind].by_handle, XA_FLAGS_LOCK_IRQ);
}

void pvrdma_tables_cleanup(struct pvrdma_adapter *adapter)
{
	WARN_ON(!list_empty(&adapter->objects));
	for (int kind = 0; kind < PVRDMA_NUM_KINDS; kind++)
		xa_destroy(&adapter->tables[kind].by_handle);
}

static u32 pvrdma_max_objects(const struct pvrdma_caps *caps, enum pvrdma_kind kind)
{
	const u32 limits[PVRDMA_NUM_KINDS] = {
		[PVRDMA_KIND_CONTEXT] = caps->max_uar, [PVRDMA_KIND_PD] = caps->max_pd,
		[PVRDMA_KIND_MR] = caps->max_mr,       [PVRDMA_KIND_CQ] = caps->max_cq,
		[PVRDMA_KIND_SRQ] = caps->max_srq,     [PVRDMA_KIND_QP] = caps->max_qp,
	};

	return limits[kind];
}

/* What doorbells, address vectors and the stock provider's table of QPs can hold. */
static u32 pvrdma_max_handle(const struct pvrdma_caps *caps, enum pvrdma_kind kind)
{
	if (kind == PVRDMA_KIND_CONTEXT || kind == PVRDMA_KIND_MR)
		return U32_MAX;
	return kind == PVRDMA_KIND_QP ? caps->max_qp - 1 : PVRDMA_UAR_HANDLE_MASK;
}

static struct pvrdma_table *pvrdma_table_of(const struct pvrdma_object *object)
{
	return &object->adapter->tables[object->type->kind];
}

struct pvrdma_object *pvrdma_object_get(struct pvrdma_adapter *adapter, enum pvrdma_kind kind,
					u32 handle)
{
	struct xarray *by_handle = &adapter->tables[kind].by_handle;
	struct pvrdma_object *object;
	unsigned long flags;

	xa_lock_irqsave(by_handle, flags);
	object = xa_load(by_handle, handle);
	if (object)
		refcount_inc(&object->refs);
	xa_unlock_irqrestore(by_handle, flags);
	return object;
}

void pvrdma_object_put(struct pvrdma_object *object)
{
	if (refcount_dec_and_test(&object->refs))
		complete(&object->released);
}

static int pvrdma_object_publish(struct pvrdma_object *object)
{
	struct pvrdma_table *table = pvrdma_table_of(object);
	struct pvrdma_dev *dev = &object->adapter->dev;
	enum pvrdma_kind kind = object->type->kind;
	int err;

	if (object->handle > pvrdma_max_handle(&dev->caps, kind)) {
		dev_err_ratelimited(&dev->pdev->dev, "the device gave %s handle %#x: too large\n",
				    pvrdma_kinds[kind].name, object->handle);
		return -EPROTO;
	}

	refcount_set(&object->refs, 1);
	init_completion(&object->released);
	err = xa_insert_irq(&table->by_handle, object->handle, object, GFP_NOIO);
	if (err == -EBUSY) {
		/* No command could now say which of the two objects it means. */
		pvrdma_dev_fail(dev, "it gave %s handle %u twice", pvrdma_kinds[kind].name,
				object->handle);
		return -EPROTO;
	}
	if (err)
		return err;

	table->count++;
	WRITE_ONCE(object->on_device, true);
	return 0;
}

static void pvrdma_object_detach(struct pvrdma_object *object)
{
	struct pvrdma_table *table = pvrdma_table_of(object);

	if (!object->on_device)
		return;

	WRITE_ONCE(object->on_device, false);
	if (object->type->detach)
		object->type->detach(object);

	table->count--;
	xa_erase_irq(&table->by_handle, object->handle);
	pvrdma_backstop_sync(&object->adapter->backstop);
	pvrdma_object_put(object);
	wait_for_completion(&object->released);
}

/* The lock spans the command and the table, so the device may reuse a handle at once. */
void pvrdma_object_evict(struct pvrdma_object *object)
{
	struct pvrdma_dev *dev = &object->adapter->dev;

	lockdep_assert_held(&dev->lock);

	if (!object->on_device)
		return;

	pvrdma_cmd_destroy(dev, pvrdma_kinds[object->type->kind].destroy, object->handle);
	pvrdma_events_flush(dev);
	pvrdma_object_detach(object);
}

static int pvrdma_object_install(struct pvrdma_object *object)
{
	const struct pvrdma_object_type *type = object->type;
	struct pvrdma_dev *dev = &object->adapter->dev;
	u32 limit = pvrdma_max_objects(&dev->caps, type->kind);
	u32 handle;
	int err;

	lockdep_assert_held(&dev->lock);

	if (pvrdma_table_of(object)->count >= limit) {
		dev_notice_ratelimited(&dev->pdev->dev, "no new %s: the device's limit is %u\n",
				       pvrdma_kinds[type->kind].name, limit);
		return -ENOMEM;
	}

	err = type->create(object, &handle);
	if (err)
		return err;

	WRITE_ONCE(object->handle, handle);
	err = pvrdma_object_publish(object);
	if (err) {
		pvrdma_cmd_destroy(dev, pvrdma_kinds[type->kind].destroy, handle);
		return err;
	}

	err = type->attach ? type->attach(object) : 0;
	if (err)
		pvrdma_object_evict(object);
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

int pvrdma_object_create(struct pvrdma_adapter *adapter, struct pvrdma_object *object,
			 const struct pvrdma_object_type *type)
{
	int err;

	object->adapter = adapter;
	object->type = type;

	pvrdma_object_lock(object);
	err = pvrdma_object_install(object);
	if (!err)
		list_add_tail(&object->node, &adapter->objects);
	pvrdma_object_unlock(object);
	return pvrdma_object_errno(object, err);
}

void pvrdma_object_destroy(struct pvrdma_object *object)
{
	pvrdma_object_lock(object);
	pvrdma_object_evict(object);
	list_del(&object->node);
	pvrdma_object_unlock(object);
}

void pvrdma_objects_detach(struct pvrdma_adapter *adapter)
{
	struct pvrdma_object *object;

	lockdep_assert_held(&adapter->dev.lock);

	list_for_each_entry(object, &adapter->objects, node)
		pvrdma_object_detach(object);
}

int pvrdma_objects_restore(struct pvrdma_adapter *adapter)
{
	struct pvrdma_object *object;
	int err;

	list_for_each_entry(object, &adapter->objects, node) {
		err = object->type->restorable ? pvrdma_object_install(object) : 0;
		if (err)
			return err;
	}
	return 0;
}
