/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Wake-on-LAN. A frame that would wake the machine is only counted. */
#ifndef MODEL_ETHERNET_WAKE_H
#define MODEL_ETHERNET_WAKE_H

#include "base.h"
#include "common/fields.h"

uint32_t wake_load(struct nic *nic);
void wake_watch(struct nic *nic, const uint8_t *frame, uint32_t length);
void wake_describe(json_object *object, struct nic *nic);

#endif
