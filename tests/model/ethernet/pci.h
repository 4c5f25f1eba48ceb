/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The Ethernet function's configuration space and BARs. */
#ifndef MODEL_ETHERNET_PCI_H
#define MODEL_ETHERNET_PCI_H

#include "base.h"
#include "common/function.h"

extern const struct function_kind nic_kind;

void nic_pci_init(struct nic *nic);
/* The one that the guest has enabled. */
enum vmxnet3_intr_type nic_pci_interrupt_type(const struct nic *nic);

#endif
