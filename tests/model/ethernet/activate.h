/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* ACTIVATE_DEV and UPDATE_FEATURE: docs/abi/vmxnet3-device.md, 5. */
#ifndef MODEL_ETHERNET_ACTIVATE_H
#define MODEL_ETHERNET_ACTIVATE_H

#include "base.h"

/* Each returns its command's result. */
uint32_t nic_activate(struct nic *nic);
uint32_t nic_load_features(struct nic *nic);

#endif
