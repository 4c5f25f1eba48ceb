// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/netdevice.h>

void *const probe = dev_core_stats_tx_dropped_inc;
