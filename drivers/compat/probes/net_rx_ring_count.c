// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/ethtool.h>

bool probe(const struct ethtool_ops *ops)
{
	return ops->get_rx_ring_count;
}
