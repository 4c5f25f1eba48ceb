/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Puts a packet in a queue's buffers: docs/abi/vmxnet3-device.md, 13. */
#ifndef MODEL_ETHERNET_RX_RING_H
#define MODEL_ETHERNET_RX_RING_H

#include "queue.h"

struct delivery {
	const uint8_t *data;
	uint32_t length;
	bool merged;
	/* For a type 4 completion, or 0 segments for none. */
	uint32_t segments;
	uint32_t mss;
	struct completion last; /* the fields that only a packet's last completion has */
};

void rx_doorbell(struct rx_queue *queue, uint32_t ring, uint32_t value);
/* Fails, and uses no buffer, unless there are enough for the whole packet. */
bool rx_ring_fill(struct rx_queue *queue, const struct delivery *delivery);

#endif
