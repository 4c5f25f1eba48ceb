// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/ethtool.h>

size_t probe(void)
{
	return sizeof(struct ethtool_rxfh_param);
}
