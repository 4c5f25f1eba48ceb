/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* As much of the kernel's networking interfaces as the Ethernet driver uses. */
#ifndef KERNEL_NET_H
#define KERNEL_NET_H

#include <netinet/in.h>

#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>

#include "base.h"

#define IFNAMSIZ 16
#define VLAN_HLEN 4
#define VLAN_N_VID 4096
#define NET_SKB_PAD 64
#define NET_IP_ALIGN 2
#define MAX_SKB_FRAGS 17
#define SKB_WITH_OVERHEAD(size) ((size) - 320)

enum {
	IFF_PROMISC = 1,
	IFF_ALLMULTI = 2
};
enum {
	CHECKSUM_NONE,
	CHECKSUM_UNNECESSARY,
	CHECKSUM_PARTIAL
};
enum {
	SKB_GSO_TCPV4 = 1,
	SKB_GSO_TCPV6 = 2
};
enum pkt_hash_types {
	PKT_HASH_TYPE_NONE,
	PKT_HASH_TYPE_L3,
	PKT_HASH_TYPE_L4
};

#define netdev_features_t u64
enum {
	NETIF_F_CSUM_MASK = BIT(0),
	NETIF_F_GSO_MASK = BIT(1),
	NETIF_F_RXCSUM = BIT(2),
	NETIF_F_LRO = BIT(3),
	NETIF_F_RXHASH = BIT(4),
	NETIF_F_HW_VLAN_CTAG_TX = BIT(5),
	NETIF_F_HW_VLAN_CTAG_RX = BIT(6),
};

struct skb_frag {
	struct page *page;
	u32 offset;
	u32 size;
};

#define skb_frag_t struct skb_frag
#define skb_frag_page(frag) ((frag)->page)
#define skb_frag_off(frag) ((frag)->offset)
#define skb_frag_size(frag) ((frag)->size)

struct skb_shared_info {
	int nr_frags;
	u32 gso_size, gso_segs, gso_type;
	struct skb_frag frags[MAX_SKB_FRAGS];
};

/* It owns its head and its fragments' pages. */
struct sk_buff {
	u8 *head, *data;
	u32 len, data_len;
	__be16 protocol;
	int ip_summed, csum_start, csum_offset;
	bool vlan_present, vlan_in_frame, recycles;
	u16 vlan_tci, rx_queue;
	u32 hash;
	enum pkt_hash_types hash_type;
	struct skb_shared_info info;
};

#define skb_shinfo(skb) ((struct skb_shared_info *)&(skb)->info)
#define skb_headlen(skb) ((skb)->len - (skb)->data_len)
#define skb_is_gso(skb) ((skb)->info.gso_size)
#define skb_is_gso_tcp(skb) ((skb)->info.gso_type)
#define skb_network_offset(skb) ETH_HLEN
#define skb_checksum_start_offset(skb) ((skb)->csum_start)
#define skb_transport_offset(skb) ((skb)->csum_start)
#define skb_tcp_all_headers(skb) ((skb)->csum_start + tcp_hdr(skb)->doff * 4)
#define ip_hdr(skb) ((struct iphdr *)((skb)->data + ETH_HLEN))
#define ipv6_hdr(skb) ((struct ipv6hdr *)((skb)->data + ETH_HLEN))
#define tcp_hdr(skb) ((struct tcphdr *)((skb)->data + (skb)->csum_start))
#define vlan_get_protocol(skb) ((skb)->protocol)
#define vlan_features_check(skb, features) (features)
#define skb_vlan_tag_present(skb) ((skb)->vlan_present)
#define skb_vlan_tag_get(skb) ((skb)->vlan_tci)
#define skb_vlan_tagged_multi(skb) ((skb)->vlan_present && (skb)->vlan_in_frame)
#define __vlan_hwaccel_put_tag(skb, tpid, tci) ((skb)->vlan_present = true, (skb)->vlan_tci = (tci))
#define skb_set_hash(skb, value, type) ((skb)->hash = (value), (skb)->hash_type = (type))
#define skb_record_rx_queue(skb, queue) ((skb)->rx_queue = (queue))
#define skb_mark_for_recycle(skb) ((skb)->recycles = true)
#define skb_reserve(skb, bytes) ((skb)->data += (bytes))
#define __skb_put(skb, bytes) ((skb)->len += (bytes))
#define skb_cow_head(skb, headroom) 0
#define skb_tx_timestamp(skb) ((void)(skb))
#define eth_type_trans(skb, netdev) (((struct ethhdr *)(skb)->data)->h_proto)
#define eth_get_headlen(netdev, data, len) (ETH_HLEN + sizeof(struct iphdr) + sizeof(struct tcphdr))
#define dev_kfree_skb_any dev_kfree_skb
#define napi_consume_skb(skb, budget) dev_kfree_skb(skb)

struct sk_buff *napi_build_skb(void *head, u32 size);
void dev_kfree_skb(struct sk_buff *skb);
void skb_add_rx_frag(struct sk_buff *skb, int i, struct page *page, u32 offset, u32 size,
		     u32 truesize);
int skb_copy_bits(const struct sk_buff *skb, int offset, void *to, u32 len);
int skb_linearize(struct sk_buff *skb);
__sum16 tcp_v4_check(u16 len, __be32 source, __be32 destination, u32 base);
void tcp_v6_gso_csum_prep(struct sk_buff *skb);

struct netdev_queue {
	bool stopped;
	u32 bytes_in_flight;
};

struct netdev_hw_addr {
	u8 addr[ETH_ALEN];
};

struct net_device {
	char name[IFNAMSIZ];
	u8 dev_addr[ETH_ALEN];
	u32 mtu, flags;
	netdev_features_t features;
	bool carrier, detached, addr_list_lock;
	u32 real_queues;
	struct netdev_queue queues[8];
	u32 ngroups;
	struct netdev_hw_addr groups[64];
	void *priv;
};

struct napi_struct {
	struct net_device *dev;
	int (*poll)(struct napi_struct *napi, int budget);
	bool enabled;
};

/* What tests set and observe. */
extern struct stack {
	bool rtnl;
	bool xmit_more;
	struct napi_struct *scheduled;
	u32 nreceived;
	struct sk_buff *received; /* the latest */
} stack;

#define rtnl_lock() spin_set(&stack.rtnl, true)
#define rtnl_unlock() spin_set(&stack.rtnl, false)
#define ASSERT_RTNL() assert_true(stack.rtnl)
#define synchronize_net() ((void)0)
#define net_ratelimit() true
#define netdev_err kernel_log
#define netdev_warn kernel_log

struct ethtool_stats;
struct rtnl_link_stats64;
#define netdev_priv(netdev) ((netdev)->priv)
#define netif_carrier_on(netdev) ((netdev)->carrier = true)
#define netif_carrier_off(netdev) ((netdev)->carrier = false)
#define netif_device_present(netdev) (!(netdev)->detached)
#define netif_device_attach(netdev) ((netdev)->detached = false)
#define netif_device_detach(netdev) ((netdev)->detached = true)
#define netif_addr_lock_bh(netdev) spin_set(&(netdev)->addr_list_lock, true)
#define netif_addr_unlock_bh(netdev) spin_set(&(netdev)->addr_list_lock, false)
#define netif_set_real_num_queues(netdev, tx, rx) ((netdev)->real_queues = (tx), 0)
#define netdev_for_each_mc_addr(each, netdev) \
	for (each = (netdev)->groups; each < (netdev)->groups + (netdev)->ngroups; each++)

enum netdev_tx {
	NETDEV_TX_OK,
	NETDEV_TX_BUSY
};
#define netdev_tx_t enum netdev_tx
#define netdev_get_tx_queue(netdev, index) (&(netdev)->queues[index])
#define netdev_xmit_more() stack.xmit_more
#define netif_xmit_stopped(queue) ((queue)->stopped)
#define txq_trans_cond_update(queue) ((void)(queue))
#define netdev_tx_reset_queue(queue) ((queue)->bytes_in_flight = 0)
#define __netdev_tx_sent_queue(queue, bytes, more) ((queue)->bytes_in_flight += (bytes), !(more))
#define netif_txq_maybe_stop(queue, room, least, wake) !((queue)->stopped = (room) < (least))
#define netif_tx_disable(netdev) stack_stop_queues(netdev, true)
#define netif_tx_wake_all_queues(netdev) stack_stop_queues(netdev, false)
void stack_stop_queues(struct net_device *netdev, bool stopped);
void netif_txq_completed_wake(struct netdev_queue *queue, u32 packets, u32 bytes, u32 room,
			      u32 wake_room);

#define netif_napi_add(netdev, napi, function) \
	(*(napi) = (struct napi_struct){ netdev, function, 0 })
#define netif_napi_del(napi) assert_false((napi)->enabled)
#define napi_enable(napi) spin_set(&(napi)->enabled, true)
#define napi_disable(napi) spin_set(&(napi)->enabled, false)
#define napi_schedule_irqoff(napi) (stack.scheduled = (napi))
#define napi_complete_done(napi, work) (stack.scheduled = NULL, true)
void napi_gro_receive(struct napi_struct *napi, struct sk_buff *skb);

enum {
	PP_FLAG_DMA_MAP,
	PP_FLAG_DMA_SYNC_DEV
};

struct page_pool_params {
	int flags, pool_size, nid, max_len;
	struct device *dev;
	enum dma_data_direction dma_dir;
};

/* Buffers start this far into their pages, so that a forgotten offset shows. */
#define POOL_OFFSET 256

struct page_pool;
#define compat_page_pool_create(params, napi) (kernel_alloc(sizeof(*(params))) ?: ERR_PTR(-ENOMEM))
#define page_pool_destroy kernel_free
#define page_pool_alloc_frag(pool, offset, size, gfp) \
	kernel_alloc((*(offset) = POOL_OFFSET) + (size))
#define page_pool_put_full_page(pool, page, direct) kernel_free(page)
#define page_pool_get_dma_addr(page) ((uintptr_t)(page))

#endif
