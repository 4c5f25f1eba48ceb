/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Function 0 as a netdev.
 *
 * Locks, outermost first: the RTNL, which guards the configuration and every start and stop; the
 * netdev's address lock, which orders changes to the filter; and nic.lock.
 */
#ifndef PVRDMA_NET_NET_H
#define PVRDMA_NET_NET_H

#include <linux/ethtool.h>
#include <linux/if_vlan.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>

#include "compat/net.h"
#include "net/counters.h"
#include "net/health.h"
#include "net/nic.h"
#include "net/rx.h"
#include "net/tx.h"

/* A transmit and a receive queue, with the interrupt and the poll that they share. */
struct pvrdma_channel {
	struct pvrdma_txq txq;
	struct pvrdma_rxq rxq;
	struct napi_struct napi;
	struct pvrdma_eth *eth;
	/* A host may allow more queues in one direction. The surplus channels then have only one.
	 */
	bool has_txq;
	bool has_rxq;
	u32 intr;
	u32 polls;
	/* The health check's own: the count that it last saw, and for how many checks. */
	u32 polls_seen;
	u32 unserved_checks;
	char irq_name[IFNAMSIZ + sizeof("-rxtx-4294967295")];
};

struct pvrdma_channels {
	u32 count;
	u32 ntxqs; /* the first so many have a transmit queue */
	struct pvrdma_channel channel[];
};

/*
 * STOPPED -> ACTIVE -> RUNNING  at open, and in the second half of a restart or of a suspend
 * RUNNING -> ACTIVE -> STOPPED  at close, and in the first half of those
 *
 * A suspend with wake-on-LAN goes only as far as ACTIVE.
 */
enum pvrdma_eth_state {
	PVRDMA_ETH_STOPPED,
	PVRDMA_ETH_RUNNING,
	PVRDMA_ETH_ACTIVE, /* the device has its buffers, but nothing serves its queues */
};

struct pvrdma_eth {
	struct net_device *netdev;
	struct pvrdma_nic nic;
	u32 max_queues;
	struct napi_struct idle_napi; /* see pvrdma_eth_add_idle_napi() */

	/* Guarded by the RTNL. The channels change only while transmission is disabled. */
	struct pvrdma_channels *channels; /* while the netdev is up */
	struct pvrdma_nic_config config;
	enum pvrdma_eth_state state; /* XDP and the filter also read it */
	struct bpf_prog *xdp_prog;
	u32 wake_on; /* WAKE_* */
	u32 speed_mbps;
	u64 recoveries;
	struct pvrdma_health health;
	char event_irq_name[IFNAMSIZ + sizeof("-event")];
	DECLARE_BITMAP(vlans, VLAN_N_VID);
	bool all_vlans; /* the core removes the ids before netdev->features shows the filter off */

	atomic_t events; /* VMXNET3_ECR_* bits, for event_work */
	struct pvrdma_queue_set stalled; /* likewise */
	struct work_struct event_work;
	struct delayed_work health_work;
	u64 tx_timeouts; /* written only by the stack's watchdog */

	struct pvrdma_eth_counters xmit_counters[PVRDMA_NIC_MAX_QUEUES];
	struct pvrdma_eth_counters poll_counters[PVRDMA_NIC_MAX_QUEUES];
};

/* channel.c */
struct pvrdma_channels *pvrdma_channels_alloc(struct pvrdma_eth *eth,
					      const struct pvrdma_nic_config *config);
void pvrdma_channels_free(struct pvrdma_channels *channels);
int pvrdma_channels_start(struct pvrdma_eth *eth);
void pvrdma_channels_stop(struct pvrdma_eth *eth);
void pvrdma_channels_offer_buffers(struct pvrdma_eth *eth);
void pvrdma_channels_enable(struct pvrdma_eth *eth);
void pvrdma_channels_disable(struct pvrdma_eth *eth);
void pvrdma_channels_set_xdp(struct pvrdma_eth *eth, struct bpf_prog *prog);

/* control.c */
int pvrdma_eth_try_activation(struct pvrdma_eth *eth);
int pvrdma_eth_open(struct net_device *netdev);
int pvrdma_eth_close(struct net_device *netdev);
int pvrdma_eth_reconfigure(struct pvrdma_eth *eth, const struct pvrdma_nic_config *config);
void pvrdma_eth_suspend(struct pvrdma_eth *eth, bool may_wake);
int pvrdma_eth_resume(struct pvrdma_eth *eth);
void pvrdma_eth_event_work(struct work_struct *work);

static inline void pvrdma_eth_schedule_events(struct pvrdma_eth *eth, u32 events)
{
	atomic_or(events, &eth->events);
	schedule_work(&eth->event_work);
}

static inline void pvrdma_eth_report_tx_stall(struct pvrdma_eth *eth, u32 queue)
{
	set_bit(queue, &eth->stalled.tx);
	pvrdma_eth_schedule_events(eth, VMXNET3_ECR_TQERR);
}

static inline void pvrdma_eth_report_rx_stall(struct pvrdma_eth *eth, u32 queue)
{
	set_bit(queue, &eth->stalled.rx);
	pvrdma_eth_schedule_events(eth, VMXNET3_ECR_RQERR);
}

static inline int pvrdma_eth_set_queue_counts(struct pvrdma_eth *eth, u32 nqueues)
{
	return netif_set_real_num_queues(eth->netdev, pvrdma_nic_txqs_of(&eth->nic, nqueues),
					 pvrdma_nic_rxqs_of(&eth->nic, nqueues));
}

static inline u64 pvrdma_eth_queue_counter(const struct pvrdma_eth *eth, u32 queue,
					   enum pvrdma_eth_counter counter)
{
	return pvrdma_eth_counter_read(&eth->xmit_counters[queue], counter) +
	       pvrdma_eth_counter_read(&eth->poll_counters[queue], counter);
}

/* health.c */
void pvrdma_eth_health_work(struct work_struct *work);
void pvrdma_eth_start_health_checks(struct pvrdma_eth *eth);
void pvrdma_eth_stop_health_checks(struct pvrdma_eth *eth);
u32 pvrdma_eth_progress(const struct pvrdma_eth *eth, const struct pvrdma_queue_set *failed);

/* wake.c */
int pvrdma_eth_set_wol(struct net_device *netdev, struct ethtool_wolinfo *wol);
void pvrdma_eth_get_wol(struct net_device *netdev, struct ethtool_wolinfo *wol);
void pvrdma_eth_arm_wake(struct pvrdma_eth *eth);

/* filter.c */
u64 pvrdma_eth_device_features(netdev_features_t features);
void pvrdma_eth_load_filter(struct pvrdma_eth *eth);
void pvrdma_eth_set_rx_mode(struct net_device *netdev);
int pvrdma_eth_add_vlan(struct net_device *netdev, __be16 protocol, u16 vid);
int pvrdma_eth_remove_vlan(struct net_device *netdev, __be16 protocol, u16 vid);

/* netdev.c */
int pvrdma_eth_setup(struct pvrdma_eth *eth);

/* xdp.c */
int pvrdma_eth_bpf(struct net_device *netdev, struct netdev_bpf *request);
int pvrdma_eth_xdp_xmit(struct net_device *netdev, int count, struct xdp_frame **frames, u32 flags);

/* ethtool.c */
extern const struct ethtool_ops pvrdma_ethtool_ops;

/* coalesce.c */
int pvrdma_eth_get_coalesce(struct net_device *netdev, struct ethtool_coalesce *settings,
			    struct kernel_ethtool_coalesce *kernel_settings,
			    struct netlink_ext_ack *extack);
int pvrdma_eth_set_coalesce(struct net_device *netdev, struct ethtool_coalesce *settings,
			    struct kernel_ethtool_coalesce *kernel_settings,
			    struct netlink_ext_ack *extack);

/* rss.c */
void pvrdma_eth_spread_rss(const struct pvrdma_eth *eth, struct pvrdma_nic_config *config);
int pvrdma_eth_get_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh);
int pvrdma_eth_set_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh,
			struct netlink_ext_ack *extack);
int pvrdma_eth_get_rxfh_fields(struct net_device *netdev, struct ethtool_rxfh_fields *fields);
int pvrdma_eth_set_rxfh_fields(struct net_device *netdev, const struct ethtool_rxfh_fields *fields,
			       struct netlink_ext_ack *extack);

/* dump.c */
int pvrdma_eth_get_regs_len(struct net_device *netdev);
void pvrdma_eth_get_regs(struct net_device *netdev, struct ethtool_regs *regs, void *words);

/* stats_stock.c */
int pvrdma_eth_count_stock_stats(const struct pvrdma_eth *eth);
void pvrdma_eth_name_stock_stats(const struct pvrdma_eth *eth, u8 *names);
void pvrdma_eth_get_stock_stats(struct pvrdma_eth *eth, u64 *values);

/* stats.c */
void pvrdma_eth_init_stats(struct pvrdma_eth *eth);
void pvrdma_eth_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *stats);
int pvrdma_eth_get_sset_count(struct net_device *netdev, int set);
void pvrdma_eth_get_strings(struct net_device *netdev, u32 set, u8 *names);
void pvrdma_eth_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats,
				  u64 *values);

#endif
