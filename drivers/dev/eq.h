/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The two event rings, on which the device reports async events and CQ notifications. */
#ifndef PVRDMA_DEV_EQ_H
#define PVRDMA_DEV_EQ_H

#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "dev/pdir.h"
#include "dev/ring.h"
#include "hw/pvrdma_hw.h"

struct pvrdma_eq_type;

/**
 * struct pvrdma_eq - an event ring, which the device fills and the driver drains
 * @dev: the device
 * @type: the ring's dimensions, and the functions that report its entries
 * @buf: the ring's pages
 * @work: drains the entries that arrived while the ring was being drained
 * @lock: guards @ring, @running, @nentries and @noverruns. It is held over the callbacks that
 *	report the entries.
 * @ring: the driver's end of the ring
 * @running: whether entries are reported. It is false while the device is halted.
 * @nentries: how many entries have been consumed; also read without @lock
 * @noverruns: how many times the ring was found full or corrupt; also read without @lock
 */
struct pvrdma_eq {
	struct pvrdma_dev *dev;
	const struct pvrdma_eq_type *type;
	struct pvrdma_buf buf;
	struct work_struct work;
	spinlock_t lock; /* guards ring, running, nentries and noverruns */
	struct pvrdma_consumer ring;
	bool running;
	u64 nentries;
	u64 noverruns;
};

/**
 * struct pvrdma_events - the device's event rings
 * @async: the ring of asynchronous events, such as a QP's failure
 * @notify: the ring of notifications, which all CQs share
 */
struct pvrdma_events {
	struct pvrdma_eq async;
	struct pvrdma_eq notify;
};

/* Passes each entry that is in the ring to its callback in pvrdma_dev_ops. For any context. */
void pvrdma_eq_drain(struct pvrdma_eq *eq);

int pvrdma_events_alloc(struct pvrdma_dev *dev);
void pvrdma_events_free(struct pvrdma_dev *dev);

/* Empties both rings and starts to report their entries. Call it before the device uses them. */
void pvrdma_events_start(struct pvrdma_dev *dev);
/* Once this function has returned, no entry of either ring is reported. */
void pvrdma_events_stop(struct pvrdma_dev *dev);

/**
 * pvrdma_events_sync() - wait for the event callbacks that are running to return
 * @dev: the device
 *
 * A caller that has removed an object from its table uses this function to make sure that no
 * callback is still using the object.
 *
 * Context: Process context, with interrupts enabled. Takes the lock of each event ring.
 */
void pvrdma_events_sync(struct pvrdma_dev *dev);

/**
 * pvrdma_events_discard() - drop the unreported async events of an object that was just destroyed
 * @dev: the device
 * @types: a mask with BIT(type) set for each event type that this kind of object can have
 * @handle: the handle that the object had
 *
 * The device may give the handle to the next object at once, and the old object's events must not
 * be reported for the new one.
 *
 * Context: Process context, with interrupts enabled. Takes the lock of the async event ring.
 */
void pvrdma_events_discard(struct pvrdma_dev *dev, u32 types, u32 handle);

#endif
