/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest kernel's networking interfaces on older kernels. */
#ifndef PVRDMA_COMPAT_NET_H
#define PVRDMA_COMPAT_NET_H

#include <linux/netdevice.h>
#include <net/netdev_queues.h>
#include <net/sch_generic.h>

#include "compat/compat.h"
#include "compat/ethtool.h"

#ifdef HAVE_NET_UNALIGNED
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef HAVE_NET_PAGE_POOL_HELPERS
#include <net/page_pool/helpers.h>
#else
#include <net/page_pool.h>
#endif

/*
 * Creates a page pool that hands out fragments. Where the kernel supports it, the pool recycles
 * them without locking during the poll of @napi.
 */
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

/*
 * Native XDP is offered only on kernels whose stock vmxnet3 has it. On other kernels, "ip link set
 * xdp" gives vmxnet3 generic XDP, which accepts any MTU. Native XDP limits the MTU, so offering it
 * there could break a set-up that works with vmxnet3.
 */
#ifdef HAVE_NET_NATIVE_XDP
#define compat_native_xdp_ptr(op) (op)

static inline void compat_announce_native_xdp(struct net_device *netdev)
{
	netdev->xdp_features = NETDEV_XDP_ACT_BASIC | NETDEV_XDP_ACT_REDIRECT |
			       NETDEV_XDP_ACT_NDO_XMIT;
}
#else
#define compat_native_xdp_ptr(op) NULL

static inline void compat_announce_native_xdp(struct net_device *netdev)
{
}
#endif

#ifndef HAVE_NET_TXQ_HAS_NO_QUEUE
static inline bool qdisc_txq_has_no_queue(const struct netdev_queue *txq)
{
	return !rcu_dereference_raw(txq->qdisc)->enqueue;
}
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

#endif
