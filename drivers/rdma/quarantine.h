/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps the memory of objects that the device has refused to destroy. */
#ifndef PVRDMA_RDMA_QUARANTINE_H
#define PVRDMA_RDMA_QUARANTINE_H

#include <linux/workqueue.h>

#include "rdma/backoff.h"
#include "rdma/object.h"

/**
 * struct pvrdma_quarantine - an adapter's undestroyed objects; the device's lock guards it
 * @kept: oldest first, so that each comes before its parents
 * @released: those that the device has let go of
 * @nkept: the length of @kept
 * @npages: the memory that they hold
 * @nadmitted: how many there have ever been
 * @retry_work: repeats the destroys
 * @backoff: of those attempts
 * @free_work: frees the memory of @released
 */
struct pvrdma_quarantine {
	struct list_head kept;
	struct list_head released;
	u32 nkept;
	unsigned long npages;
	u64 nadmitted;
	struct delayed_work retry_work;
	struct pvrdma_backoff backoff;
	struct work_struct free_work;
};

void pvrdma_quarantine_init(struct pvrdma_adapter *adapter);
/* For a device that is halted. */
void pvrdma_quarantine_cleanup(struct pvrdma_adapter *adapter);

/* The rest need the device's lock. Admitting takes the object's memory, or resets the device. */
void pvrdma_quarantine_admit(struct pvrdma_object *object);
/* Whether it is the parent of an object in quarantine, and so must not be destroyed yet. */
bool pvrdma_quarantine_blocks_destroy(const struct pvrdma_object *object);
/* For a handle that the device has given out again, which shows that its last object is gone. */
void pvrdma_quarantine_release(struct pvrdma_adapter *adapter, enum pvrdma_kind kind, u32 handle);
void pvrdma_quarantine_release_all(struct pvrdma_adapter *adapter);

#endif
