/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* BAR 2: docs/abi/pvrdma-device.md, 17. */
#ifndef MODEL_DOORBELL_H
#define MODEL_DOORBELL_H

#include "base.h"

void doorbell_write(struct device *dev, uint32_t offset, uint32_t value);

#endif
