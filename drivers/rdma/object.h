/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The life cycle of whatever the device holds for us: contexts, PDs, MRs, CQs, SRQs and QPs. */
#ifndef PVRDMA_RDMA_OBJECT_H
#define PVRDMA_RDMA_OBJECT_H

#include "rdma/memory.h"
#include "rdma/table.h"

struct pvrdma_context;

/* A QP has a PD, two CQs and an SRQ. */
#define PVRDMA_MAX_PARENTS 4

/* docs/architecture.md has the transitions. */
enum pvrdma_object_state {
	PVRDMA_OBJECT_DORMANT, /* not on the device, but will be created there */
	PVRDMA_OBJECT_LIVE,
	PVRDMA_OBJECT_DEAD, /* its owner can only destroy it */
};

/* When an object that the device has lost is created again. */
enum pvrdma_restore {
	PVRDMA_RESTORE_NEVER,
	PVRDMA_RESTORE_AT_RESTART,
	PVRDMA_RESTORE_ON_DEMAND, /* when its owner creates something in it */
};

/**
 * struct pvrdma_object_type - how to keep an object; all calls come under the device's lock
 * @kind: its table
 * @restore: whether it becomes dormant or dead when the device loses it
 * @create_on_device: issues the create command, at first and to restore it. Its parents are live.
 * @attach: optional; it has become live
 * @pause: optional; it is about to be destroyed, so no doorbell may name it from now on
 * @stop_dma: optional; the device has refused to destroy it. Stops it from moving data, or
 *	returns an error if that would be unsafe to leave.
 * @detach: optional; it is no longer live
 * @fail: optional; tells its owner, after @detach, that it has died
 * @forget: optional; it is about to be freed
 * @find_namesake: optional; finds a dead object whose owner may still use a name that the
 *	device has just given to this one. Without it, that is one with the same handle.
 */
struct pvrdma_object_type {
	enum pvrdma_kind kind;
	enum pvrdma_restore restore;
	int (*create_on_device)(struct pvrdma_object *object, u32 *handle);
	int (*attach)(struct pvrdma_object *object);
	void (*pause)(struct pvrdma_object *object);
	int (*stop_dma)(struct pvrdma_object *object);
	void (*detach)(struct pvrdma_object *object);
	void (*fail)(struct pvrdma_object *object);
	void (*forget)(struct pvrdma_object *object);
	struct pvrdma_object *(*find_namesake)(struct pvrdma_object *object, u32 handle);
};

/**
 * struct pvrdma_object - the common part of all that the device knows by a handle
 * @context: its owner, or NULL for the kernel; a context owns itself. This, @parents and
 *	@memory are set before it is created.
 * @parents: the objects whose handles it is created with; the rest are NULL
 * @memory: what it lends to the device
 * @adapter: where it lives
 * @type: how it is kept
 * @needs_repair: set from any context
 * @node: in &pvrdma_adapter.objects. The device's lock guards this and the rest.
 * @handle: the device's name for it, while it is live
 * @is_in_table: under @handle, itself or among the @namesakes of another
 * @namesakes: a ring of those that have had to share @handle. The table holds one of them,
 *	which is the live one if there is any.
 * @state: also read without the lock
 * @decoy: for a dead object, the handle of a namesake that is being kept out of the way
 * @decoy_node: in the list of those that have one
 */
struct pvrdma_object {
	struct pvrdma_context *context;
	struct pvrdma_object *parents[PVRDMA_MAX_PARENTS];
	struct pvrdma_memory memory;
	struct pvrdma_adapter *adapter;
	const struct pvrdma_object_type *type;
	bool needs_repair;
	struct list_head node;
	u32 handle;
	bool is_in_table;
	struct list_head namesakes;
	enum pvrdma_object_state state;
	u32 decoy;
	struct list_head decoy_node;
};

static inline const struct pvrdma_kind_info *pvrdma_kind_of(const struct pvrdma_object *object)
{
	return &pvrdma_kinds[object->type->kind];
}

static inline bool pvrdma_object_is_live(const struct pvrdma_object *object)
{
	return READ_ONCE(object->state) == PVRDMA_OBJECT_LIVE;
}

/* For a command: rings its context's waiting doorbells, and takes the device's lock. */
void pvrdma_object_lock(struct pvrdma_object *object);
void pvrdma_object_unlock(struct pvrdma_object *object);

/*
 * These take the device's lock. Once create has failed or destroy has returned, the caller frees
 * what is in @object->memory. If the device still uses that memory, the quarantine has taken it
 * and left @object->memory empty.
 */
int pvrdma_object_create(struct pvrdma_adapter *adapter, struct pvrdma_object *object,
			 const struct pvrdma_object_type *type);
void pvrdma_object_destroy(struct pvrdma_object *object);

/* Turns a failure of the device, or a shortage, into an error after which storage tries again. */
int pvrdma_ulp_errno(int err);
/* Does that if the object is the kernel's. */
int pvrdma_object_errno(const struct pvrdma_object *object, int err);

/* The rest need the device's lock. */

/* Destroys the object on the device only. If the device refuses, it stays live and paused. */
int pvrdma_object_withdraw(struct pvrdma_object *object);
/* Kills an object that is never restored, whatever the device says, and tells its owner. */
void pvrdma_object_evict(struct pvrdma_object *object);
void pvrdma_objects_lose(struct pvrdma_adapter *adapter);
int pvrdma_objects_restore(struct pvrdma_adapter *adapter);

#endif
