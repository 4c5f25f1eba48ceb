// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tells the device which frames the netdev wants to receive, and with which offloads. */

#include <linux/etherdevice.h>

#include "compat/net.h"
#include "net/net.h"
#include "net/offload.h"

u64 pvrdma_eth_device_features(netdev_features_t features)
{
	return (features & NETIF_F_RXCSUM ? UPT1_F_RXCSUM : 0) |
	       (features & NETIF_F_HW_VLAN_CTAG_RX ? UPT1_F_RXVLAN : 0) |
	       (features & NETIF_F_LRO ? UPT1_F_LRO : 0) |
	       (features & PVRDMA_TUNNEL_OFFLOADS ? UPT1_F_RXINNEROFLD : 0);
}

static void pvrdma_eth_load_filter_locked(struct pvrdma_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	struct pvrdma_nic_filter filter = {
		.promiscuous = netdev->flags & IFF_PROMISC,
		.all_multicast = netdev->flags & IFF_ALLMULTI,
		.vlans = READ_ONCE(eth->all_vlans) ? NULL : eth->vlans,
	};
	struct netdev_hw_addr *address;

	lockdep_assert_held(&netdev->addr_list_lock);

	/*
	 * A filter lets the device receive, which it must not do before the first receive
	 * doorbells. pvrdma_eth_start() rings those, changes the state, and then loads the filter.
	 */
	if (READ_ONCE(eth->state) == PVRDMA_ETH_STOPPED)
		return;

	netdev_for_each_mc_addr(address, netdev) {
		if (filter.nmulticast < ARRAY_SIZE(filter.multicast))
			memcpy(filter.multicast[filter.nmulticast], address->addr, ETH_ALEN);
		filter.nmulticast++;
	}
	pvrdma_nic_set_filter(&eth->nic, &filter);
}

void pvrdma_eth_load_filter(struct pvrdma_eth *eth)
{
	netif_addr_lock_bh(eth->netdev);
	pvrdma_eth_load_filter_locked(eth);
	netif_addr_unlock_bh(eth->netdev);
}

void pvrdma_eth_set_rx_mode(struct net_device *netdev)
{
	pvrdma_eth_load_filter_locked(netdev_priv(netdev));
}

static int pvrdma_eth_set_vlan(struct net_device *netdev, u16 vid, bool wanted)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	assign_bit(vid, eth->vlans, wanted);
	pvrdma_eth_load_filter(eth);
	return 0;
}

int pvrdma_eth_add_vlan(struct net_device *netdev, __be16 protocol, u16 vid)
{
	return pvrdma_eth_set_vlan(netdev, vid, true);
}

int pvrdma_eth_remove_vlan(struct net_device *netdev, __be16 protocol, u16 vid)
{
	return pvrdma_eth_set_vlan(netdev, vid, false);
}
