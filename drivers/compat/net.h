/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest kernel's networking interfaces on older kernels. */
#ifndef PVRDMA_COMPAT_NET_H
#define PVRDMA_COMPAT_NET_H

#include <linux/netdevice.h>
#include <linux/tcp.h>

#if __has_include("net/netdev_queues.h")
#include <net/netdev_queues.h>
#endif

#if __has_include("linux/unaligned.h")
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#if __has_include("net/page_pool/helpers.h")
#include <net/page_pool/helpers.h>
#else
#include <net/page_pool.h>
#endif

#include "compat/compat.h"
#include "compat/ethtool.h"

/* A pool that hands out fragments, and recycles them without locking within @napi's poll. */
static inline struct page_pool *compat_page_pool_create(struct page_pool_params *params,
							struct napi_struct *napi)
{
#ifdef PP_FLAG_PAGE_FRAG
	params->flags |= PP_FLAG_PAGE_FRAG;
#endif
#ifdef HAVE_NET_PAGE_POOL_OWNER
	params->napi = napi;
	params->netdev = napi->dev;
#endif
	return page_pool_create(params);
}

/* 1 if the queue still runs, 0 if it is stopped, and -1 if room appeared while it was stopping. */
#ifndef netif_txq_maybe_stop
#define netif_txq_maybe_stop(txq, get_room, stop_room, start_room)   \
	({                                                           \
		struct netdev_queue *__txq = (txq);                  \
		int __runs = (get_room) >= (stop_room);              \
		if (unlikely(!__runs)) {                             \
			netif_tx_stop_queue(__txq);                  \
			/* Pairs with netif_txq_completed_wake(). */ \
			smp_mb__after_atomic();                      \
			if ((get_room) >= (start_room)) {            \
				netif_tx_start_queue(__txq);         \
				__runs = -1;                         \
			}                                            \
		}                                                    \
		__runs;                                              \
	})
#endif

#ifndef netif_txq_completed_wake
static inline void netif_txq_completed_wake(struct netdev_queue *txq, u32 packets, u32 bytes,
					    u32 room, u32 wake_room)
{
	if (!packets)
		return;

	netdev_tx_completed_queue(txq, packets, bytes);
	/* Pairs with netif_txq_maybe_stop(), which looks for room again after stopping. */
	smp_mb();
	if (room >= wake_room && netif_tx_queue_stopped(txq))
		netif_tx_wake_queue(txq);
}
#endif

#ifndef HAVE_NET_NAPI_ADD_WITHOUT_WEIGHT
#define netif_napi_add(dev, napi, poll) netif_napi_add(dev, napi, poll, NAPI_POLL_WEIGHT)
#endif

#ifndef HAVE_NET_TXQ_TRANS_COND_UPDATE
static inline void txq_trans_cond_update(struct netdev_queue *txq)
{
	WRITE_ONCE(txq->trans_start, jiffies);
}
#endif

#ifndef HAVE_NET_CORE_STATS
static inline void dev_core_stats_tx_dropped_inc(struct net_device *dev)
{
	atomic_long_inc(&dev->tx_dropped);
}
#endif

#ifndef HAVE_NET_SKB_TCP_ALL_HEADERS
static inline int skb_tcp_all_headers(const struct sk_buff *skb)
{
	return skb_transport_offset(skb) + tcp_hdrlen(skb);
}
#endif

#endif
