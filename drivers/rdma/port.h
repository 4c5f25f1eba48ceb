/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The one port: its attributes, its netdev, and one event for each change of its state. */
#ifndef PVRDMA_RDMA_PORT_H
#define PVRDMA_RDMA_PORT_H

#include "rdma/pvrdma.h"

void pvrdma_port_work_init(struct pvrdma_adapter *adapter);
int pvrdma_port_init(struct pvrdma_adapter *adapter);
void pvrdma_port_cleanup(struct pvrdma_adapter *adapter);
int pvrdma_port_start(struct pvrdma_adapter *adapter);
void pvrdma_port_stop(struct pvrdma_adapter *adapter);
void pvrdma_port_update(struct pvrdma_adapter *adapter);
void pvrdma_port_raise(struct pvrdma_adapter *adapter, enum ib_event_type type);
int pvrdma_query_port(struct ib_device *ibdev, u32 port_num, struct ib_port_attr *attr);
int pvrdma_query_pkey(struct ib_device *ibdev, u32 port_num, u16 index, u16 *pkey);
int pvrdma_get_port_immutable(struct ib_device *ibdev, u32 port_num,
			      struct ib_port_immutable *immutable);
enum rdma_link_layer pvrdma_get_link_layer(struct ib_device *ibdev, u32 port_num);

#endif
