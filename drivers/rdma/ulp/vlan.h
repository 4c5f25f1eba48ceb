/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Works out on which VLAN a MAD has arrived. */
#ifndef PVRDMA_RDMA_ULP_VLAN_H
#define PVRDMA_RDMA_ULP_VLAN_H

#include "rdma/pvrdma.h"

/*
 * Adds the VLAN ID, if there is one, to a receive completion of the GSI QP. @buffer is the first
 * SGE of the receive, which starts with the MAD's network header. Called under the CQ's lock.
 */
void pvrdma_vlan_complete(struct pvrdma_adapter *adapter, struct ib_wc *wc,
			  const struct ib_sge *buffer);

#endif
