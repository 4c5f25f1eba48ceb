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
 * @work: sends the REQs, and frees what has been answered
 * @added: where a reset puts them, since it cannot take @lock
 * @lock: held while a REQ is sent
 * @pending: the others, oldest first
 */
struct pvrdma_disconnects {
	struct work_struct work;
	struct llist_head added;
	struct mutex lock; /* guards the rest */
	struct list_head pending;
};

void pvrdma_disconnects_init(struct pvrdma_adapter *adapter);
/* For a driver that is leaving. */
void pvrdma_disconnects_cancel(struct pvrdma_adapter *adapter);

/* These two need the device's lock. Nothing is sent until the port is active again. */
void pvrdma_disconnect_add(struct pvrdma_qp *qp);
void pvrdma_disconnects_start(struct pvrdma_adapter *adapter);

/* For the number of a new QP, whose own connection a later REQ would end. */
void pvrdma_disconnect_before_reuse(struct pvrdma_adapter *adapter, u32 qpn);

#endif
