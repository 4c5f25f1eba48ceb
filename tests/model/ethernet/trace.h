/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A decoded record of what the driver says to the Ethernet function. */
#ifndef MODEL_ETHERNET_TRACE_H
#define MODEL_ETHERNET_TRACE_H

#include "common/fields.h"
#include "offload.h"

typedef void nic_describer(struct json_object *object, struct nic *nic);

/* These do nothing while there is no trace. */
void nic_trace_command(struct nic *nic, const char *name, uint32_t result, nic_describer *describe);
void nic_trace_tx_packet(const struct tx_queue *queue, const struct tx_packet *packet);
void nic_trace_rx_buffer(const struct rx_queue *queue, uint32_t ring,
			 const struct Vmxnet3_RxDesc *descriptor);

#endif
