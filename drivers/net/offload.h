/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Transmit offloads: which packets the device can checksum and segment, and how to ask it to. */
#ifndef PVRDMA_NET_OFFLOAD_H
#define PVRDMA_NET_OFFLOAD_H

#include <linux/netdevice.h>

#define PVRDMA_TUNNEL_OFFLOADS (NETIF_F_GSO_UDP_TUNNEL | NETIF_F_GSO_UDP_TUNNEL_CSUM)

/**
 * struct pvrdma_offload - the offloads that a packet's first descriptor asks for
 * @word2: the bits to add to word 2 of that descriptor
 * @word3: the bits to add to word 3 of that descriptor
 * @wire_packets: the number of frames that the packet becomes, which is 1 without TSO
 */
struct pvrdma_offload {
	u32 word2;
	u32 word3;
	u32 wire_packets;
};

netdev_features_t pvrdma_offload_check(struct sk_buff *skb, struct net_device *netdev,
				       netdev_features_t features);
int pvrdma_offload_prepare(struct sk_buff *skb, struct pvrdma_offload *offload);

#endif
