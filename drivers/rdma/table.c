// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The tables that find an object by the device's handle for it. */

#include "rdma/pvrdma.h"

#define PVRDMA_CQ_EVENTS BIT(PVRDMA_EVENT_CQ_ERR)
#define PVRDMA_SRQ_EVENTS (BIT(PVRDMA_EVENT_SRQ_ERR) | BIT(PVRDMA_EVENT_SRQ_LIMIT_REACHED))
#define PVRDMA_QP_EVENTS                                                \
	(BIT(PVRDMA_EVENT_QP_FATAL) | BIT(PVRDMA_EVENT_QP_REQ_ERR) |    \
	 BIT(PVRDMA_EVENT_QP_ACCESS_ERR) | BIT(PVRDMA_EVENT_COMM_EST) | \
	 BIT(PVRDMA_EVENT_SQ_DRAINED) | BIT(PVRDMA_EVENT_PATH_MIG) |    \
	 BIT(PVRDMA_EVENT_PATH_MIG_ERR) | BIT(PVRDMA_EVENT_QP_LAST_WQE_REACHED))

const struct pvrdma_kind_info pvrdma_kinds[PVRDMA_NUM_KINDS] = {
	[PVRDMA_KIND_CONTEXT] = { "context", PVRDMA_CMD_DESTROY_UC },
	[PVRDMA_KIND_PD] = { "PD", PVRDMA_CMD_DESTROY_PD },
	[PVRDMA_KIND_MR] = { "MR", PVRDMA_CMD_DESTROY_MR },
	[PVRDMA_KIND_CQ] = { "CQ", PVRDMA_CMD_DESTROY_CQ, PVRDMA_CQ_EVENTS },
	[PVRDMA_KIND_SRQ] = { "SRQ", PVRDMA_CMD_DESTROY_SRQ, PVRDMA_SRQ_EVENTS },
	[PVRDMA_KIND_QP] = { "QP", PVRDMA_CMD_DESTROY_QP, PVRDMA_QP_EVENTS },
};

void pvrdma_tables_init(struct pvrdma_adapter *adapter)
{
	for (int kind = 0; kind < PVRDMA_NUM_KINDS; kind++)
		xa_init_flags(&adapter->tables[kind].by_handle, XA_FLAGS_LOCK_IRQ);
}

void pvrdma_tables_cleanup(struct pvrdma_adapter *adapter)
{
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

int pvrdma_table_check_room(const struct pvrdma_object *object)
{
	struct pvrdma_dev *dev = &object->adapter->dev;
	enum pvrdma_kind kind = object->type->kind;
	u32 limit = pvrdma_max_objects(&dev->caps, kind);

	if (pvrdma_table_of(object)->count < limit)
		return 0;

	dev_notice_ratelimited(&dev->pdev->dev, "no new %s: the device's limit is %u\n",
			       pvrdma_kinds[kind].name, limit);
	return -ENOMEM;
}

int pvrdma_table_insert(struct pvrdma_object *object)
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
	return 0;
}

void pvrdma_table_remove(struct pvrdma_object *object)
{
	struct pvrdma_table *table = pvrdma_table_of(object);

	table->count--;
	xa_erase_irq(&table->by_handle, object->handle);
	pvrdma_backstop_sync(&object->adapter->backstop);
}
