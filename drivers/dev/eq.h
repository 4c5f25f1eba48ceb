/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The two rings on which the device reports events and completions. */
#ifndef PVRDMA_DEV_EQ_H
#define PVRDMA_DEV_EQ_H

#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "dev/pdir.h"
#include "dev/ring.h"
#include "hw/pvrdma_hw.h"

struct pvrdma_eq_type;

struct pvrdma_eq {
	struct pvrdma_dev *dev;
	const struct pvrdma_eq_type *type;
	struct pvrdma_buf buf;
	struct work_struct work; /* does what an interrupt's budget left */
	spinlock_t lock; /* guards the rest */
	struct pvrdma_consumer ring;
	bool running;
	u64 nentries; /* these two are also read locklessly */
	u64 noverruns;
};

struct pvrdma_events {
	struct pvrdma_eq async;
	struct pvrdma_eq notify;
};

/* Reports the entries that are in the ring. */
void pvrdma_eq_drain(struct pvrdma_eq *eq);

int pvrdma_events_alloc(struct pvrdma_dev *dev);
void pvrdma_events_free(struct pvrdma_dev *dev);

/* Starts with empty rings, and so before the device is told of them. */
void pvrdma_events_start(struct pvrdma_dev *dev);
/* No entry is reported after this. */
void pvrdma_events_stop(struct pvrdma_dev *dev);
/* Waits until the entries that are being reported have been. */
void pvrdma_events_sync(struct pvrdma_dev *dev);
/*
 * Drops the waiting async events that name a destroyed object, whose handle may soon be
 * another's. @types has a bit for each type of event that its kind has.
 */
void pvrdma_events_discard(struct pvrdma_dev *dev, u32 types, u32 handle);

#endif
