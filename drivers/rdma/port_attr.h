/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The port's attributes, as the device gives them. */
#ifndef PVRDMA_RDMA_PORT_ATTR_H
#define PVRDMA_RDMA_PORT_ATTR_H

#include "rdma/pvrdma.h"

/* Issues QUERY_PORT. After a failure, the last answer stays in use. Needs the device's lock. */
int pvrdma_port_read(struct pvrdma_adapter *adapter);
/*
 * Reads the port's attributes for the first time, and its P_Keys. The caller frees
 * &pvrdma_port.pkeys, even after a failure. Needs the device's lock.
 */
int pvrdma_port_read_first(struct pvrdma_adapter *adapter);

#endif
