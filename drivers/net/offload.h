/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Transmit offloads: which packets the device can finish, and how it is asked to. */
#ifndef PVRDMA_NET_OFFLOAD_H
#define PVRDMA_NET_OFFLOAD_H

#include <linux/netdevice.h>

#define PVRDMA_TUNNEL_OFFLOADS (NETIF_F_GSO_UDP_TUNNEL | NETIF_F_GSO_UDP_TUNNEL_CSUM)

/* What a packet's first descriptor carries besides its buffer. */
struct pvrdma_offload {
	u32 word2;
	u32 word3;
	u32 wire_packets;
};

netdev_features_t pvrdma_offload_check(struct sk_buff *skb, struct net_device *netdev,
				       netdev_features_t features);
int pvrdma_offload_prepare(struct sk_buff *skb, struct pvrdma_offload *offload);

#endif
