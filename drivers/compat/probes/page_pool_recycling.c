// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/skbuff.h>
/*
 * The Ethernet driver needs the two fixes that make GRO and TCP keep page-pool fragments apart from
 * other pages. Ubuntu's 5.15 and EL 9.2 lack them, and would free a page that the device still
 * uses. No probe can detect those fixes, so this one requires a header that was added after both.
 */
#include <net/netdev_queues.h>
#if __has_include("net/page_pool/helpers.h")
#include <net/page_pool/helpers.h>
#else
#include <net/page_pool.h>
#endif

#ifndef CONFIG_PAGE_POOL
#error "The page pool is declared, but not built"
#endif

void *probe(struct sk_buff *skb)
{
	skb_mark_for_recycle(skb);
	return page_pool_alloc_frag;
}
