/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* BARs 0 and 1: docs/abi/vmxnet3-device.md, 2. */
#ifndef MODEL_ETHERNET_REGISTERS_H
#define MODEL_ETHERNET_REGISTERS_H

#include "base.h"

uint32_t nic_register_read(struct nic *nic, uint32_t bar, uint32_t offset);
void nic_register_write(struct nic *nic, uint32_t bar, uint32_t offset, uint32_t value);

#endif
