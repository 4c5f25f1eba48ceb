/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps the memory of objects that the device has refused to destroy. */
#ifndef PVRDMA_RDMA_QUARANTINE_H
#define PVRDMA_RDMA_QUARANTINE_H

#include <linux/workqueue.h>

#include "rdma/backoff.h"
#include "rdma/object.h"

/**
 * struct pvrdma_quarantine - the objects that an adapter's device has refused to destroy
 * @kept: the entries that the device may still have, in order of arrival, so that each comes before
 *	its parents
 * @released: the entries that the device no longer has, whose memory is still to be freed
 * @nkept: the length of @kept
 * @npages: how many pages of memory the entries in @kept have
 * @nadmitted: how many entries there have ever been, for the "quarantined" counter
 * @retry_work: repeats the destroy commands
 * @backoff: the delay before the next run of @retry_work
 * @free_work: frees the entries in @released
 *
 * The device's lock guards both lists, the three counts and @backoff.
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
/* Waits until all the memory has been freed. The device must be halted. */
void pvrdma_quarantine_cleanup(struct pvrdma_adapter *adapter);

/* The four functions below need the device's lock. */

/* Takes over @object->memory and leaves it empty. With no room, resets the device instead. */
void pvrdma_quarantine_admit(struct pvrdma_object *object);
/* Whether @object is the parent of an object in quarantine, and so must not be destroyed yet. */
bool pvrdma_quarantine_blocks_destroy(const struct pvrdma_object *object);
/* Releases any entry with @handle. The device has given that out again, so the object is gone. */
void pvrdma_quarantine_release(struct pvrdma_adapter *adapter, enum pvrdma_kind kind, u32 handle);
/* Releases every entry, after a reset. */
void pvrdma_quarantine_release_all(struct pvrdma_adapter *adapter);

#endif
