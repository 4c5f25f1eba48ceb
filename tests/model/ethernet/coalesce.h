/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The coalescing block. It is checked and kept, but only a rate that the driver sets has effect. */
#ifndef MODEL_ETHERNET_COALESCE_H
#define MODEL_ETHERNET_COALESCE_H

#include "base.h"
#include "common/fields.h"

/* To the host's own choice. */
void coalesce_reset(struct nic *nic);
uint32_t coalesce_set(struct nic *nic);
uint32_t coalesce_get(struct nic *nic);
void coalesce_describe(json_object *object, struct nic *nic);

#endif
