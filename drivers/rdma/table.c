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

/* The kernel's reserves allow for NVMe-oF, which takes a QP, a CQ and 100 or more MRs per CPU. */
const struct pvrdma_kind_info pvrdma_kinds[PVRDMA_NUM_KINDS] = {
	[PVRDMA_KIND_CONTEXT] = {
		.name = "context",
		.limit = PVRDMA_LIMIT_CONTEXT_COUNT,
		.destroy = PVRDMA_CMD_DESTROY_UC,
		.max_handle = U32_MAX,
	},
	[PVRDMA_KIND_PD] = {
		.name = "PD",
		.limit = PVRDMA_LIMIT_PD_COUNT,
		.destroy = PVRDMA_CMD_DESTROY_PD,
		.max_handle = PVRDMA_UAR_HANDLE_MASK,
		.kernel_reserve = 16,
	},
	[PVRDMA_KIND_MR] = {
		.name = "MR",
		.limit = PVRDMA_LIMIT_MR_COUNT,
		.destroy = PVRDMA_CMD_DESTROY_MR,
		.max_handle = U32_MAX,
		.kernel_reserve = 4096,
	},
	[PVRDMA_KIND_CQ] = {
		.name = "CQ",
		.limit = PVRDMA_LIMIT_CQ_COUNT,
		.destroy = PVRDMA_CMD_DESTROY_CQ,
		.max_handle = PVRDMA_UAR_HANDLE_MASK,
		.kernel_reserve = 64,
		.events = PVRDMA_CQ_EVENTS,
	},
	[PVRDMA_KIND_SRQ] = {
		.name = "SRQ",
		.limit = PVRDMA_LIMIT_SRQ_COUNT,
		.destroy = PVRDMA_CMD_DESTROY_SRQ,
		.max_handle = PVRDMA_UAR_HANDLE_MASK,
		.kernel_reserve = 16,
		.events = PVRDMA_SRQ_EVENTS,
	},
	[PVRDMA_KIND_QP] = {
		.name = "QP",
		.limit = PVRDMA_LIMIT_QP_COUNT,
		.destroy = PVRDMA_CMD_DESTROY_QP,
		.max_handle = PVRDMA_QP_TABLE_SIZE - 1,
		.kernel_reserve = 64,
		.events = PVRDMA_QP_EVENTS,
	},
};

void pvrdma_tables_init(struct pvrdma_adapter *adapter)
{
	for (int kind = 0; kind < PVRDMA_NUM_KINDS; kind++)
		xa_init(&adapter->tables[kind].by_handle);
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

u32 pvrdma_table_user_limit(const struct pvrdma_caps *caps, enum pvrdma_kind kind)
{
	u32 limit = pvrdma_max_objects(caps, kind);

	return limit - min(pvrdma_kinds[kind].kernel_reserve, limit / 4);
}

static struct pvrdma_table *pvrdma_table_of(const struct pvrdma_object *object)
{
	return &object->adapter->tables[object->type->kind];
}

struct pvrdma_object *pvrdma_table_find_live(struct pvrdma_adapter *adapter, enum pvrdma_kind kind,
					     u32 handle)
{
	struct pvrdma_object *object = xa_load(&adapter->tables[kind].by_handle, handle);

	return object && pvrdma_object_is_live(object) ? object : NULL;
}

int pvrdma_table_claim(const struct pvrdma_object *object)
{
	const struct pvrdma_kind_info *kind = pvrdma_kind_of(object);
	struct pvrdma_table *table = pvrdma_table_of(object);
	struct pvrdma_dev *dev = &object->adapter->dev;
	u32 limit = pvrdma_max_objects(&dev->caps, object->type->kind);
	u32 user_limit = pvrdma_table_user_limit(&dev->caps, object->type->kind);

	lockdep_assert_held(&dev->lock);

	if (table->count < (object->context ? user_limit : limit)) {
		table->count++;
		return 0;
	}

	pvrdma_limit_report(
		dev, kind->limit,
		"the device's limit is %u, of which the last %u are for the kernel, and %u are in use",
		limit, limit - user_limit, table->count);
	return -ENOMEM;
}

void pvrdma_table_unclaim(const struct pvrdma_object *object)
{
	pvrdma_table_of(object)->count--;
}

static struct pvrdma_object *pvrdma_table_find(const struct pvrdma_object *object, u32 handle)
{
	lockdep_assert_held(&object->adapter->dev.lock);

	return xa_load(&pvrdma_table_of(object)->by_handle, handle);
}

struct pvrdma_object *pvrdma_table_find_dead(const struct pvrdma_object *object, u32 handle)
{
	struct pvrdma_object *other, *entry = pvrdma_table_find(object, handle);

	if (!entry || pvrdma_object_is_live(entry))
		return NULL;

	list_for_each_entry(other, &entry->namesakes, namesakes) {
		if (other->context == object->context)
			return other;
	}
	return entry;
}

int pvrdma_table_insert(struct pvrdma_object *object, u32 handle)
{
	struct pvrdma_object *entry = pvrdma_table_find(object, handle);
	const struct pvrdma_kind_info *kind = pvrdma_kind_of(object);
	struct pvrdma_dev *dev = &object->adapter->dev;
	int err;

	if (handle > kind->max_handle) {
		dev_err_ratelimited(&dev->pdev->dev, "the device gave %s handle %#x: too large\n",
				    kind->name, handle);
		return -EPROTO;
	}

	/* Two live objects have one handle, so no command could say which of them it means. */
	if (entry && pvrdma_object_is_live(entry)) {
		pvrdma_dev_fail(dev, "it gave %s handle %u twice", kind->name, handle);
		return -EPROTO;
	}

	WRITE_ONCE(object->handle, handle);
	err = xa_err(xa_store(&pvrdma_table_of(object)->by_handle, handle, object, GFP_NOIO));
	if (err)
		return err;

	if (entry)
		list_add(&object->namesakes, &entry->namesakes);
	object->is_in_table = true;
	return 0;
}

/*
 * Empties a handle's entry, but keeps it reserved until the next handle is freed. Otherwise an
 * application that registers an MR for each message would make the xarray free and allocate its
 * nodes every time.
 */
static void pvrdma_table_vacate(struct pvrdma_table *table, u32 handle)
{
	xa_release(&table->by_handle, table->reserved_handle);
	xa_store(&table->by_handle, handle, XA_ZERO_ENTRY, 0);
	table->reserved_handle = handle;
}

void pvrdma_table_remove(struct pvrdma_object *object)
{
	struct pvrdma_table *table = pvrdma_table_of(object);
	struct pvrdma_object *namesake;

	object->is_in_table = false;
	namesake = list_first_entry_or_null(&object->namesakes, struct pvrdma_object, namesakes);
	list_del_init(&object->namesakes);
	if (namesake)
		xa_cmpxchg(&table->by_handle, object->handle, object, namesake, 0);
	else
		pvrdma_table_vacate(table, object->handle);
}
