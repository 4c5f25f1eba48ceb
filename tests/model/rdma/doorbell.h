/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* BAR 2: docs/abi/pvrdma-device.md, 17. */
#ifndef MODEL_DOORBELL_H
#define MODEL_DOORBELL_H

#include "object.h"

/* The context through whose page a QP, CQ or SRQ must be rung. */
uint32_t doorbell_owner(enum object_kind kind, const void *object);
/* The context that answers for an access at @offset in BAR 2. */
uint32_t doorbell_page_owner(const struct device *dev, uint32_t offset);
void doorbell_write(struct device *dev, uint32_t offset, uint32_t value);

#endif
