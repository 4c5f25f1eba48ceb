// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/ethtool.h>

void probe(const struct ethtool_ops *ops)
{
	ops->get_ringparam(NULL, NULL, NULL, NULL);
}
