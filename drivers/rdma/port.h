/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The one port: its netdev, its state, and one event for each change of that. */
#ifndef PVRDMA_RDMA_PORT_H
#define PVRDMA_RDMA_PORT_H

#include "rdma/pvrdma.h"

void pvrdma_port_work_init(struct pvrdma_adapter *adapter);
/* Needs the device's lock. Whether or not it fails, clean up once the device is halted. */
int pvrdma_port_init(struct pvrdma_adapter *adapter);
void pvrdma_port_cleanup(struct pvrdma_adapter *adapter);

/* Between these, the port follows function 0's netdev. */
int pvrdma_port_start(struct pvrdma_adapter *adapter);
void pvrdma_port_stop(struct pvrdma_adapter *adapter);

/* These need the device's lock. */
void pvrdma_port_registered(struct pvrdma_adapter *adapter);
/* For a device that a reset of its own, or of function 0, has quiesced. */
void pvrdma_port_restore(struct pvrdma_adapter *adapter);
void pvrdma_port_update(struct pvrdma_adapter *adapter);

/* From the device's interrupt. */
void pvrdma_port_queue_event(struct pvrdma_adapter *adapter, enum ib_event_type type);

int pvrdma_query_port(struct ib_device *ibdev, u32 port_num, struct ib_port_attr *attr);
int pvrdma_query_pkey(struct ib_device *ibdev, u32 port_num, u16 index, u16 *pkey);
int pvrdma_get_port_immutable(struct ib_device *ibdev, u32 port_num,
			      struct ib_port_immutable *immutable);
enum rdma_link_layer pvrdma_get_link_layer(struct ib_device *ibdev, u32 port_num);

#endif
