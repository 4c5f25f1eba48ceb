/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Receive offloads: what a packet's completions tell the stack about it. */
#ifndef PVRDMA_NET_RXOFFLOAD_H
#define PVRDMA_NET_RXOFFLOAD_H

#include <linux/bitfield.h>
#include <linux/skbuff.h>

#include "hw/vmxnet3_hw.h"

/**
 * struct pvrdma_rx_comp - a private copy of a receive completion
 * @ring_id: the rqID field, which names both the queue and one of its rings
 * @index: the buffer's index in that ring
 * @len: the number of bytes that the device wrote
 * @first: the buffer starts a packet
 * @last: the buffer ends a packet
 * @in_data_ring: the bytes are in slot @index of the data ring, and not in the buffer
 * @merged: this is an LRO completion, which has a segment count and an MSS but no RSS hash
 * @inner: the checksum and protocol flags describe the packet inside a tunnel
 * @word0: word 0 of the completion, in CPU byte order
 * @word1: word 1, which is the RSS hash or, if @merged, has the segment count
 * @word2: word 2, which has the error flag and the VLAN tag
 * @word3: word 3, which has the checksum and protocol flags and, if @merged, the MSS
 *
 * The driver works on a copy so that the device cannot change a field after it has been checked.
 */
struct pvrdma_rx_comp {
	u32 ring_id;
	u32 index;
	u32 len;
	bool first;
	bool last;
	bool in_data_ring;
	bool merged;
	bool inner;
	u32 word0;
	u32 word1;
	u32 word2;
	u32 word3;
};

/**
 * struct pvrdma_rx_merge - how the host merged TCP segments into one packet (LRO)
 * @mss: the size of the segments, or 0 from a host that does not report it
 * @segments: the number of segments
 * @inner: the segments came through a tunnel
 *
 * Every field is 0 if the packet's first completion is not an LRO completion.
 */
struct pvrdma_rx_merge {
	u16 mss;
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

/**
 * pvrdma_rx_apply_offloads() - set a packet's checksum state, GSO fields, hash and VLAN tag
 * @skb: the whole packet, after eth_type_trans()
 * @last: the packet's last completion
 * @merge: what the packet's first completion said about LRO
 */
void pvrdma_rx_apply_offloads(struct sk_buff *skb, const struct pvrdma_rx_comp *last,
			      const struct pvrdma_rx_merge *merge);

#endif
