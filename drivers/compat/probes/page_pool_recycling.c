// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/skbuff.h>
/*
 * No probe can see whether GRO and TCP keep page-pool fragments apart from other pages. Ubuntu's
 * 5.15 and EL 9.2 do not, and would free a page that the device still owns. This header is younger
 * than both fixes.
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
