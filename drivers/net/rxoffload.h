/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Receive offloads: what a packet's completions tell the stack about it. */
#ifndef PVRDMA_NET_RXOFFLOAD_H
#define PVRDMA_NET_RXOFFLOAD_H

#include <linux/bitfield.h>
#include <linux/skbuff.h>

#include "hw/vmxnet3_hw.h"

/* A private copy of a completion, which the device cannot change once it has been checked. */
struct pvrdma_rx_comp {
	u32 ring_id;
	u32 index;
	u32 len;
	bool first;
	bool last;
	bool in_data_ring; /* the packet is in that ring's slot, and not in the buffer */
	bool merged; /* it has a segment count and an MSS, in place of the hash */
	bool inner; /* its flags describe the packet inside a tunnel */
	u32 word0;
	u32 word1;
	u32 word2;
	u32 word3;
};

/* How the host merged a packet. All 0 if it did not, or does not say. */
struct pvrdma_rx_merge {
	u16 mss; /* older hosts give 0 */
	u8 segments;
	bool inner;
};

static inline struct pvrdma_rx_merge pvrdma_rx_comp_merge(const struct pvrdma_rx_comp *first)
{
	if (!first->merged)
		return (struct pvrdma_rx_merge){};

	return (struct pvrdma_rx_merge){
		.mss = FIELD_GET(VMXNET3_RCD_MSS, first->word3),
		.segments = FIELD_GET(VMXNET3_RCD_SEGCNT, first->word1),
		.inner = first->inner,
	};
}

void pvrdma_rx_apply_offloads(struct sk_buff *skb, const struct pvrdma_rx_comp *last,
			      const struct pvrdma_rx_merge *merge);

#endif
