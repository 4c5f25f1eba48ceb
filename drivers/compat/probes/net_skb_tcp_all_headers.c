// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/tcp.h>

void *const probe = skb_tcp_all_headers;
