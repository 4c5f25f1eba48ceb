// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/netdevice.h>

void probe(struct net_device *netdev, struct napi_struct *napi)
{
	netif_napi_add(netdev, napi, NULL);
}
