/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The PCI function: its configuration space, and what lies behind each BAR. */
#ifndef MODEL_PCI_H
#define MODEL_PCI_H

#include "base.h"
#include "common/function.h"

#define UAR_PAGES 2048

extern const struct function_kind rdma_kind;

void pci_init(struct device *dev);
uint64_t pci_first_uar_pfn(const struct device *dev);

#endif
