/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The port's attributes, as the device gives them. */
#ifndef PVRDMA_RDMA_PORT_ATTR_H
#define PVRDMA_RDMA_PORT_ATTR_H

#include "rdma/pvrdma.h"

/* These need the device's lock. After a failure, the device's last answer stands. */
int pvrdma_port_read(struct pvrdma_adapter *adapter);
/* Also reads what is constant. The caller frees the P_Keys, after a failure too. */
int pvrdma_port_read_first(struct pvrdma_adapter *adapter);

#endif
