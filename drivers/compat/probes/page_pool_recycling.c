// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/skbuff.h>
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
