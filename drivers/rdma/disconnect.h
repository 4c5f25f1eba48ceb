/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Ends the connections whose QPs a reset has killed. */
#ifndef PVRDMA_RDMA_DISCONNECT_H
#define PVRDMA_RDMA_DISCONNECT_H

#include <linux/llist.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

struct pvrdma_adapter;
struct pvrdma_qp;

/**
 * struct pvrdma_disconnects - an adapter's dead connections, whose peers are still to be told
 * @work: sends the REQs, and frees the connections whose REQs have been answered or given up
 * @added: the connections that a reset has just added. A reset holds the device's lock, so the lock
 *	order does not let it take @lock.
 * @lock: guards @pending, and is held while a REQ is sent
 * @pending: the connections that have been moved from @added, in the order in which @work sends
 *	their REQs
 */
struct pvrdma_disconnects {
	struct work_struct work;
	struct llist_head added;
	struct mutex lock; /* guards pending */
	struct list_head pending;
};

void pvrdma_disconnects_init(struct pvrdma_adapter *adapter);
/* Drops every connection, whether or not its REQ was sent. Called when the device is removed. */
void pvrdma_disconnects_cancel(struct pvrdma_adapter *adapter);

/* Records an RC QP that a reset has killed. Nothing is sent yet. Needs the device's lock. */
void pvrdma_disconnect_add(struct pvrdma_qp *qp);
/* Starts to send the REQs, once the port is active again. Needs the device's lock. */
void pvrdma_disconnects_start(struct pvrdma_adapter *adapter);

/*
 * Called when a new QP has got the number @qpn. Finishes with any dead connection that had the same
 * number, because a later REQ would end the new QP's connection instead.
 */
void pvrdma_disconnect_before_reuse(struct pvrdma_adapter *adapter, u32 qpn);

#endif
