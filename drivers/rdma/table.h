/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tables that find an object by the device's handle for it. */
#ifndef PVRDMA_RDMA_TABLE_H
#define PVRDMA_RDMA_TABLE_H

#include <linux/xarray.h>

#include "dev/cmd.h"
#include "dev/limit.h"

struct pvrdma_adapter;
struct pvrdma_caps;
struct pvrdma_object;

enum pvrdma_kind {
	PVRDMA_KIND_CONTEXT,
	PVRDMA_KIND_PD,
	PVRDMA_KIND_MR,
	PVRDMA_KIND_CQ,
	PVRDMA_KIND_SRQ,
	PVRDMA_KIND_QP,
	PVRDMA_NUM_KINDS
};

/* The length of the stock provider's table of QPs, which it indexes by handle. */
#define PVRDMA_QP_TABLE_SIZE PVRDMA_CQE_QP_MASK

/**
 * struct pvrdma_kind_info - what differs between the kinds of object
 * @name: the kind's name in log messages
 * @limit: the limit to log when no more objects of this kind can be created
 * @destroy: the command that destroys one
 * @max_handle: the largest handle that fits in the doorbells, address vectors or CQEs that carry it
 * @kernel_reserve: how many of the last free objects applications cannot have, so that storage can
 *	still connect. At most a quarter of the device's limit is reserved.
 * @events: a bit for each of the device's asynchronous events that names an object of this kind
 */
struct pvrdma_kind_info {
	const char *name;
	enum pvrdma_limit limit;
	enum pvrdma_cmd destroy;
	u32 max_handle;
	u32 kernel_reserve;
	u32 events;
};

extern const struct pvrdma_kind_info pvrdma_kinds[PVRDMA_NUM_KINDS];

/**
 * struct pvrdma_table - the objects of one kind
 * @by_handle: the live objects, and dead user queues, indexed by handle
 * @reserved_handle: the handle that was freed last, whose entry in @by_handle may still be reserved
 * @count: how many objects count against the device's limit: those in any state, and those in
 *	quarantine
 *
 * The device's lock guards all three fields. pvrdma_table_find_live() reads @by_handle without it.
 */
struct pvrdma_table {
	struct xarray by_handle;
	u32 reserved_handle;
	u32 count;
};

void pvrdma_tables_init(struct pvrdma_adapter *adapter);
void pvrdma_tables_cleanup(struct pvrdma_adapter *adapter);

/* How many objects of @kind applications may have: the device's limit less the kernel's reserve. */
u32 pvrdma_table_user_limit(const struct pvrdma_caps *caps, enum pvrdma_kind kind);

/* The five functions below need the device's lock. */

/* Counts @object against its kind's limit. At the limit, logs that and returns -ENOMEM. */
int pvrdma_table_claim(const struct pvrdma_object *object);
void pvrdma_table_unclaim(const struct pvrdma_object *object);
/* Finds a dead object of @object's kind that has @handle, preferably in the same user context. */
struct pvrdma_object *pvrdma_table_find_dead(const struct pvrdma_object *object, u32 handle);
int pvrdma_table_insert(struct pvrdma_object *object, u32 handle);
void pvrdma_table_remove(struct pvrdma_object *object);

/**
 * pvrdma_table_find_live() - find a live CQ, SRQ or QP without the device's lock
 * @adapter: the adapter
 * @kind: the kind of object
 * @handle: any value; it need not have been checked
 *
 * Context: The caller holds an event ring's lock or the backstop's. The object is not freed while
 *	that lock is held, because pvrdma_object_leave_table() waits for the lock.
 * Return: the object, or NULL if no live one has @handle.
 */
struct pvrdma_object *pvrdma_table_find_live(struct pvrdma_adapter *adapter, enum pvrdma_kind kind,
					     u32 handle);

#endif
