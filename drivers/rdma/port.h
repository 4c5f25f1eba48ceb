/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The adapter's only port: its netdev, its state, and one event for each change of state. */
#ifndef PVRDMA_RDMA_PORT_H
#define PVRDMA_RDMA_PORT_H

#include "rdma/pvrdma.h"

void pvrdma_port_work_init(struct pvrdma_adapter *adapter);
/*
 * Reads the port's attributes and allocates its tables. Needs the device's lock. Whether or not
 * this fails, call pvrdma_port_cleanup() once the device is halted.
 */
int pvrdma_port_init(struct pvrdma_adapter *adapter);
void pvrdma_port_cleanup(struct pvrdma_adapter *adapter);

/* From start until stop, the port follows the Ethernet function's netdev. */
int pvrdma_port_start(struct pvrdma_adapter *adapter);
void pvrdma_port_stop(struct pvrdma_adapter *adapter);

/* Reports the events that had to wait for ib_register_device(). Needs the device's lock. */
void pvrdma_port_registered(struct pvrdma_adapter *adapter);
/*
 * Unquiesces the device if the netdev is running, and binds any missing GIDs. Called after a
 * restart of the device or of the Ethernet function. Needs the device's lock.
 */
void pvrdma_port_restore(struct pvrdma_adapter *adapter);
/* Does the pending tasks, and brings the port's state up to date. Needs the device's lock. */
void pvrdma_port_update(struct pvrdma_adapter *adapter);

/* Leaves one of the device's port events to the port's work item. Safe in an interrupt. */
void pvrdma_port_queue_event(struct pvrdma_adapter *adapter, enum ib_event_type type);

int pvrdma_query_port(struct ib_device *ibdev, u32 port_num, struct ib_port_attr *attr);
int pvrdma_query_pkey(struct ib_device *ibdev, u32 port_num, u16 index, u16 *pkey);
int pvrdma_get_port_immutable(struct ib_device *ibdev, u32 port_num,
			      struct ib_port_immutable *immutable);
enum rdma_link_layer pvrdma_get_link_layer(struct ib_device *ibdev, u32 port_num);

#endif
