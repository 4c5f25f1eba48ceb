/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a function makes of a frame from the cable: docs/abi/vmxnet3-device.md, 14. */
#ifndef MODEL_ETHERNET_RX_H
#define MODEL_ETHERNET_RX_H

#include "base.h"

struct frame {
	const uint8_t *data;
	uint32_t length;
	/* A tag that the sender's device adds is not in the data. */
	bool tagged;
	uint16_t tci;
	/* With several segments, it is a merged packet. */
	uint32_t segments;
	uint32_t mss;
	uint32_t wire_length; /* of the longest segment */
	uint32_t wire_bytes; /* of them all */
};

bool rx_can_merge(const struct nic *nic, uint32_t segments, bool in_tunnel);
/* Returns false if there are no buffers for it. A merged packet's segments may still fit. */
bool rx_receive(struct nic *nic, const struct frame *frame);

#endif
