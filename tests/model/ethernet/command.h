/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The commands: docs/abi/vmxnet3-device.md, 4, and docs/abi/vmxnet3-revisions.md. */
#ifndef MODEL_ETHERNET_COMMAND_H
#define MODEL_ETHERNET_COMMAND_H

#include "base.h"

#define NIC_COMMANDS 27

const char *nic_command_name(uint32_t index);
/* Returns what CMD then reads. */
uint32_t nic_command_run(struct nic *nic, uint32_t code);

#endif
