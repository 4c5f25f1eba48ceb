/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The life cycle that user contexts, PDs, MRs, CQs, SRQs and QPs share. object.c explains it. */
#ifndef PVRDMA_RDMA_OBJECT_H
#define PVRDMA_RDMA_OBJECT_H

#include "rdma/memory.h"
#include "rdma/table.h"

struct pvrdma_context;

/* A QP has the most parents: a PD, two CQs and an SRQ. */
#define PVRDMA_MAX_PARENTS 4

/**
 * enum pvrdma_object_state - whether the device has an object
 * @PVRDMA_OBJECT_DORMANT: it is not on the device, but will be created there
 * @PVRDMA_OBJECT_LIVE: it is on the device, and has a handle
 * @PVRDMA_OBJECT_DEAD: it will never be used on the device again; its owner can only destroy it
 *
 * docs/architecture.md has the transitions.
 */
enum pvrdma_object_state {
	PVRDMA_OBJECT_DORMANT,
	PVRDMA_OBJECT_LIVE,
	PVRDMA_OBJECT_DEAD,
};

/**
 * enum pvrdma_restore - when an object that the device has lost is created there again
 * @PVRDMA_RESTORE_NEVER: never, so the object becomes dead
 * @PVRDMA_RESTORE_AT_RESTART: when the device is restarted, or at the end of a repair
 * @PVRDMA_RESTORE_ON_DEMAND: when its owner next creates an object in it
 */
enum pvrdma_restore {
	PVRDMA_RESTORE_NEVER,
	PVRDMA_RESTORE_AT_RESTART,
	PVRDMA_RESTORE_ON_DEMAND,
};

/**
 * struct pvrdma_object_type - what is particular to one type of object, such as a kernel CQ
 * @kind: which table the object goes in
 * @restore: whether and when the object is created again after the device has lost it
 * @create_on_device: issues the create command and gives the handle, both for a new object and for
 *	a restore. The object's parents are live. It may be called several times in a row: see
 *	handle.c.
 * @attach: optional; called when the object has become live. After an error the object is destroyed
 *	on the device again.
 * @pause: optional; called before the destroy command. No doorbell may name the object afterwards.
 * @stop_dma: optional; called when the device has refused to destroy the object. The callback stops
 *	the object from moving data. If it cannot, and leaving the object running is unsafe, it
 *	returns an error, and the device is reset.
 * @detach: optional; called when the object has stopped being live, for whatever reason
 * @fail: optional; called after @detach when a reset or an eviction has killed the object, and when
 *	a user object is destroyed while the driver is being removed. It tells the owner that the
 *	object is dead, or for a user MR records its keys.
 * @forget: optional; called when the object is about to be freed
 * @find_namesake: optional; finds a dead object whose owner may still use the handle or key that
 *	the device has just given to this one. The default is pvrdma_table_find_dead().
 *
 * Every callback is called with the device's lock held.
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
 * struct pvrdma_object - the common part of everything that the device knows by a handle
 * @context: the user context that owns the object, or NULL if the kernel does. In a user context's
 *	own object, it points to that context.
 * @parents: the objects whose handles the create command needs; unused entries come last, and are
 *	NULL
 * @memory: the memory that the device may use while it has the object
 * @adapter: the adapter that the object belongs to
 * @type: its callbacks, and when it is restored
 * @needs_repair: the object has failed, and repair.c is to replace it; set from any context
 * @node: in &pvrdma_adapter.objects
 * @handle: the device's number for the object. It keeps its last value when the object is lost.
 * @is_in_table: the object is in its table under @handle, either as the entry itself or among that
 *	entry's @namesakes
 * @namesakes: a circular list, with no separate head, of the objects that have had to share
 *	@handle. The table's entry is one of them, and is the live one if any is live.
 * @state: whether the device has the object
 * @decoy: in a dead object, the handle of the decoy that has this object's handle or key; valid
 *	only while @decoy_node is in a list
 * @decoy_node: in pvrdma_handle_request()'s list of the dead objects that have a decoy
 *
 * Namesakes and decoys exist only after a reset, when the device gives out a dead object's handle
 * or key again. handle.c explains both.
 *
 * The creator sets @context, @parents and @memory before it calls pvrdma_object_create(). The
 * device's lock guards the fields from @node to @decoy_node. @state and @handle are also read
 * without it.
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

/**
 * pvrdma_object_is_live() - test whether the device has an object
 * @object: the object
 *
 * Context: Any context. The answer can change at once unless the caller holds the device's lock,
 *	and even then any command can end in a reset.
 * Return: true if the object is live, and false if it is dormant or dead.
 */
static inline bool pvrdma_object_is_live(const struct pvrdma_object *object)
{
	return READ_ONCE(object->state) == PVRDMA_OBJECT_LIVE;
}

/**
 * pvrdma_object_lock() - take the device's lock, in order to issue a command for an object
 * @object: the object
 *
 * This also rings the waiting doorbells of the object's user context, or of all kernel ULPs if the
 * kernel owns the object, so that the command cannot overtake an earlier post.
 *
 * Context: Process context; may sleep.
 */
void pvrdma_object_lock(struct pvrdma_object *object);

/**
 * pvrdma_object_unlock() - release the lock that pvrdma_object_lock() took
 * @object: the same object
 */
void pvrdma_object_unlock(struct pvrdma_object *object);

/**
 * pvrdma_object_create() - create an object on the device, and add it to the adapter
 * @adapter: the adapter
 * @object: zeroed, except for its context, parents and memory
 * @type: the object's type
 *
 * A dormant user context or user PD that the object needs is restored first. After a failure the
 * device does not use @object->memory, and the caller frees it.
 *
 * Context: Process context. Takes the device's lock.
 * Return: 0 if the object is live, or else a negative errno, which has been through
 *	pvrdma_object_errno().
 */
int pvrdma_object_create(struct pvrdma_adapter *adapter, struct pvrdma_object *object,
			 const struct pvrdma_object_type *type);

/**
 * pvrdma_object_destroy() - destroy an object in any state, and remove it from the adapter
 * @object: the object
 *
 * This cannot fail. Afterwards the caller frees @object->memory and the object. If the device has
 * refused the command and may still use that memory, the quarantine has taken it over and left
 * @object->memory empty.
 *
 * Context: Process context. Takes the device's lock.
 */
void pvrdma_object_destroy(struct pvrdma_object *object);

/**
 * pvrdma_ulp_errno() - choose the errno to give to a kernel ULP
 * @err: 0 or a negative errno
 *
 * Return: -EHOSTUNREACH for a failure of the device, and -ENOBUFS for a lack of memory or objects,
 *	because storage ULPs try again after those two. Any other @err is unchanged.
 */
int pvrdma_ulp_errno(int err);

/**
 * pvrdma_object_errno() - choose the errno to give to an object's owner
 * @object: the object
 * @err: 0 or a negative errno
 *
 * Return: @err for an application's object, and pvrdma_ulp_errno() of it for the kernel's.
 */
int pvrdma_object_errno(const struct pvrdma_object *object, int err);

/**
 * pvrdma_object_withdraw() - destroy an object on the device, but keep it in the driver
 * @object: the object, in any state
 *
 * The object becomes dormant or dead, as its type says. Its owner is not told.
 *
 * Context: The caller holds the device's lock.
 * Return: 0 if the object is no longer live. A negative errno if the device has refused, or if a
 *	child of the object is in quarantine; the object is then still live, but paused.
 */
int pvrdma_object_withdraw(struct pvrdma_object *object);

/**
 * pvrdma_object_evict() - take a kernel QP off the device, and tell its owner that it has failed
 * @object: an object whose type is never restored, and has a fail callback
 *
 * The object ends up dead even if the device refuses to destroy it: its memory then goes into
 * quarantine, or the device is reset.
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_object_evict(struct pvrdma_object *object);

/**
 * pvrdma_objects_lose() - record that a reset has made the device forget every object
 * @adapter: the adapter, whose device is halted
 *
 * Each live object becomes dormant or dead, newest first, and the owners of dead ones are told.
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_objects_lose(struct pvrdma_adapter *adapter);

/**
 * pvrdma_objects_restore() - create the kernel's dormant objects on the device again
 * @adapter: the adapter, whose device is running
 *
 * This restores the objects whose type says PVRDMA_RESTORE_AT_RESTART. It takes the oldest first,
 * so that each finds its parents live.
 *
 * Context: The caller holds the device's lock.
 * Return: 0, or the negative errno of the first that failed. The later ones then stay dormant.
 */
int pvrdma_objects_restore(struct pvrdma_adapter *adapter);

#endif
