/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tables that find an object by the device's handle for it. */
#ifndef PVRDMA_RDMA_TABLE_H
#define PVRDMA_RDMA_TABLE_H

#include <linux/xarray.h>

#include "dev/cmd.h"

struct pvrdma_adapter;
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

struct pvrdma_kind_info {
	const char *name;
	enum pvrdma_cmd destroy;
	u32 events; /* a bit for each type of async event that names such an object */
};

extern const struct pvrdma_kind_info pvrdma_kinds[PVRDMA_NUM_KINDS];

struct pvrdma_table {
	struct xarray by_handle;
	u32 count; /* guarded by the device's lock */
};

void pvrdma_tables_init(struct pvrdma_adapter *adapter);
void pvrdma_tables_cleanup(struct pvrdma_adapter *adapter);

/* These need the device's lock. */
int pvrdma_table_check_room(const struct pvrdma_object *object);
int pvrdma_table_insert(struct pvrdma_object *object);
void pvrdma_table_remove(struct pvrdma_object *object);

/* For any context and any handle. Do not sleep while holding a reference. */
struct pvrdma_object *pvrdma_object_get(struct pvrdma_adapter *adapter, enum pvrdma_kind kind,
					u32 handle);
void pvrdma_object_put(struct pvrdma_object *object);

#endif
