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
 * struct pvrdma_kind_info - what differs between the kinds
 * @name: for messages
 * @limit: what to report when there can be no more
 * @destroy: the command
 * @max_handle: what doorbells, address vectors and CQEs can hold
 * @kernel_reserve: how many of the last free ones user space cannot have, so that storage can
 *	still connect. At most a quarter of the device's limit is kept.
 * @events: a bit for each type of async event that names such an object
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
 * struct pvrdma_table - the objects of one kind; changed only under the device's lock
 * @by_handle: those that have a handle
 * @reserved_handle: the last that was freed, whose entry in @by_handle may still be reserved
 * @count: of objects in any state, and in quarantine
 */
struct pvrdma_table {
	struct xarray by_handle;
	u32 reserved_handle;
	u32 count;
};

void pvrdma_tables_init(struct pvrdma_adapter *adapter);
void pvrdma_tables_cleanup(struct pvrdma_adapter *adapter);

/* The device's limit less the kernel's reserve. */
u32 pvrdma_table_user_limit(const struct pvrdma_caps *caps, enum pvrdma_kind kind);

/* These need the device's lock. To claim is to count an object against the device's limit. */
int pvrdma_table_claim(const struct pvrdma_object *object);
void pvrdma_table_unclaim(const struct pvrdma_object *object);
/* Finds a dead object of the same kind that has @handle, in the same context if there is one. */
struct pvrdma_object *pvrdma_table_find_dead(const struct pvrdma_object *object, u32 handle);
int pvrdma_table_insert(struct pvrdma_object *object, u32 handle);
void pvrdma_table_remove(struct pvrdma_object *object);

/*
 * For a CQ, SRQ or QP, under an event ring's lock or the backstop's. The object is not freed
 * while that lock is held, since pvrdma_object_unpublish() waits for it.
 */
struct pvrdma_object *pvrdma_table_find_live(struct pvrdma_adapter *adapter, enum pvrdma_kind kind,
					     u32 handle);

#endif
