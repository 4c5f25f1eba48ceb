/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The objects that the device holds for us: their handles, and their life across a reset. */
#ifndef PVRDMA_RDMA_TABLE_H
#define PVRDMA_RDMA_TABLE_H

#include <linux/completion.h>
#include <linux/refcount.h>
#include <linux/xarray.h>

struct pvrdma_adapter;
struct pvrdma_context;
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

/**
 * struct pvrdma_object_type - how to keep an object; the calls come under the device's lock
 * @kind: its table
 * @create: issues the create command, at first and after a reset
 * @attach: optional; the device has it, and it can be looked up
 * @detach: optional; the device no longer has it, though it can still be looked up
 * @for_kernel: a kernel client needs it to connect
 * @restorable: it is created again after a reset. Any other object is dead from then
 *	on: it can be destroyed, and all else fails with -EIO.
 */
struct pvrdma_object_type {
	enum pvrdma_kind kind;
	int (*create)(struct pvrdma_object *object, u32 *handle);
	int (*attach)(struct pvrdma_object *object);
	void (*detach)(struct pvrdma_object *object);
	bool for_kernel;
	bool restorable;
};

struct pvrdma_object {
	struct pvrdma_adapter *adapter;
	const struct pvrdma_object_type *type;
	struct pvrdma_context *context; /* NULL for the kernel; set before it is created */
	refcount_t refs; /* its table's, and one for each lookup */
	struct completion released;
	/* The device's lock guards the rest. */
	struct list_head node;
	u32 handle;
	bool on_device;
};

struct pvrdma_table {
	struct xarray by_handle;
	u32 count; /* guarded by the device's lock */
};

void pvrdma_tables_init(struct pvrdma_adapter *adapter);
void pvrdma_tables_cleanup(struct pvrdma_adapter *adapter);

/* For a command: rings its context's waiting doorbells, and takes the device's lock. */
void pvrdma_object_lock(struct pvrdma_object *object);
void pvrdma_object_unlock(struct pvrdma_object *object);

/*
 * These take the device's lock. Once create has failed or destroy has returned, the device no
 * longer uses the object's memory, and the caller may free it.
 */
int pvrdma_object_create(struct pvrdma_adapter *adapter, struct pvrdma_object *object,
			 const struct pvrdma_object_type *type);
void pvrdma_object_destroy(struct pvrdma_object *object);

/* What to tell the object's owner of a failed command. */
int pvrdma_object_errno(const struct pvrdma_object *object, int err);

/* These need the device's lock. Evicting takes an object off the device, and keeps our side. */
void pvrdma_object_evict(struct pvrdma_object *object);
void pvrdma_objects_detach(struct pvrdma_adapter *adapter);
int pvrdma_objects_restore(struct pvrdma_adapter *adapter);

/* For any context and any handle. Do not sleep while holding a reference. */
struct pvrdma_object *pvrdma_object_get(struct pvrdma_adapter *adapter, enum pvrdma_kind kind,
					u32 handle);
void pvrdma_object_put(struct pvrdma_object *object);

#endif
