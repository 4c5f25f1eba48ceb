// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/ethtool.h>

void probe(u8 **data)
{
	ethtool_puts(data, "");
}
