/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Checksums, segmentation and tags: docs/abi/vmxnet3-device.md, 12. */
#ifndef MODEL_ETHERNET_OFFLOAD_H
#define MODEL_ETHERNET_OFFLOAD_H

#include "queue.h"

/* What a run of TX descriptors says. The short names are those of the first one's fields. */
struct tx_packet {
	uint8_t frame[MAX_FRAME];
	uint32_t length;
	uint32_t ndescriptors;
	uint32_t first_length;
	bool from_slot;
	uint32_t om;
	uint32_t hlen;
	uint32_t msscof;
	uint32_t oco;
	uint32_t ti;
	uint32_t tci;
};

bool offload_segments(const struct tx_packet *packet);
/* Puts the packet on the cable. Fails, with a complaint, if the driver prepared it wrongly. */
int offload_send(struct tx_queue *queue, struct tx_packet *packet);

#endif
