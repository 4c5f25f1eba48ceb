// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Stock vmxnet3's XDP cannot be probed for, but it came with this header, in Linux 6.6. */
#include <net/page_pool/helpers.h>
#include <linux/netdevice.h>

void probe(struct net_device *netdev)
{
	netdev->xdp_features = NETDEV_XDP_ACT_BASIC;
}
