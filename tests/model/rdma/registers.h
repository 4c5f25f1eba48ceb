/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* BAR 1: docs/abi/pvrdma-device.md, 5. */
#ifndef MODEL_REGISTERS_H
#define MODEL_REGISTERS_H

#include "base.h"

uint32_t register_read(struct device *dev, uint32_t offset);
void register_write(struct device *dev, uint32_t offset, uint32_t value);

#endif
