/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The Ethernet function's state, as the control socket and the trace show it. */
#ifndef MODEL_ETHERNET_STATUS_H
#define MODEL_ETHERNET_STATUS_H

#include "base.h"
#include "common/fields.h"

extern const struct field tx_stats_fields[];
extern const struct field rx_stats_fields[];

void nic_describe_features(json_object *object, struct nic *nic);
/* What the driver gave at activation. */
void nic_describe_activation(json_object *object, struct nic *nic);
void nic_describe(json_object *object, struct nic *nic);

#endif
