/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Orders to misbehave, and the points at which the Ethernet function asks for them. */
#ifndef MODEL_ETHERNET_FAULT_H
#define MODEL_ETHERNET_FAULT_H

#include "common/fields.h"
#include "queue.h"

enum nic_fault {
	/* These stand until they have struck often enough. */
	NIC_FAULT_REFUSE_ACTIVATE,
	NIC_FAULT_NO_INTERRUPTS,
	NIC_FAULT_HANG,
	NIC_FAULT_TX_ERROR,
	NIC_FAULT_RX_ERROR,
	NIC_FAULT_CORRUPT_FRAME,
	NIC_FAULT_BAD_FRAME,
	NIC_FAULT_PATCH_TX,
	NIC_FAULT_PATCH_RX,
	/* These act at once. */
	NIC_FAULT_EVENT,
	NIC_FAULT_INTERRUPT,
	NIC_FAULT_COUNT,
	NIC_FAULTS,
};

/* Returns a failure(), or NULL. */
const char *nic_fault_inject(struct nic *nic, json_object *arguments);
/* Adds to @unspent each order that has yet to do what was ordered. */
void nic_fault_clear(struct nic *nic, json_object *unspent);

bool nic_fault_refuses_activation(struct nic *nic);
/* For a device that has just become active: mutes it, or hangs or stops its queues, as ordered. */
void nic_fault_disable(struct nic *nic);

bool nic_fault_strikes_frame(struct rx_queue *queue, enum nic_fault kind, uint32_t frame_length);
void nic_fault_patch_tx(struct tx_queue *queue, struct completion *completion,
			uint32_t frame_length);
void nic_fault_patch_rx(struct rx_queue *queue, struct completion *completion,
			uint32_t frame_length, bool merged);

#endif
