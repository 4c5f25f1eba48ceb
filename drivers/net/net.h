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

#include "net/counters.h"
#include "net/nic.h"
#include "net/rx.h"
#include "net/tx.h"

/* A transmit and a receive queue, with the interrupt and the poll that they share. */
struct pvrdma_channel {
	struct pvrdma_txq txq;
	struct pvrdma_rxq rxq;
	struct napi_struct napi;
	struct pvrdma_eth *eth;
	u32 intr;
	char irq_name[IFNAMSIZ + sizeof("-rxtx-4294967295")];
};

struct pvrdma_channels {
	u32 count;
	struct pvrdma_channel channel[];
};

struct pvrdma_eth {
	struct net_device *netdev;
	struct pvrdma_nic nic;
	u32 max_queues;

	/* Guarded by the RTNL. The channels change only while transmission is disabled. */
	struct pvrdma_channels *channels; /* while the netdev is up */
	struct pvrdma_nic_config config;
	bool started;
	u32 speed_mbps;
	u64 recoveries;
	char event_irq_name[IFNAMSIZ + sizeof("-event")];
	DECLARE_BITMAP(vlans, VLAN_N_VID);
	bool all_vlans; /* the core removes the ids before netdev->features shows the filter off */

	atomic_t events; /* VMXNET3_ECR_* bits, for event_work */
	struct work_struct event_work;

	struct pvrdma_eth_counters xmit_counters[PVRDMA_NIC_MAX_QUEUES];
	struct pvrdma_eth_counters poll_counters[PVRDMA_NIC_MAX_QUEUES];
};

/* channel.c */
struct pvrdma_channels *pvrdma_channels_alloc(struct pvrdma_eth *eth,
					      const struct pvrdma_nic_config *config);
void pvrdma_channels_free(struct pvrdma_channels *channels);
int pvrdma_channels_start(struct pvrdma_eth *eth);
void pvrdma_channels_stop(struct pvrdma_eth *eth);
void pvrdma_channels_enable(struct pvrdma_eth *eth);
void pvrdma_channels_disable(struct pvrdma_eth *eth);

/* control.c */
int pvrdma_eth_open(struct net_device *netdev);
int pvrdma_eth_close(struct net_device *netdev);
int pvrdma_eth_reconfigure(struct pvrdma_eth *eth, const struct pvrdma_nic_config *config);
void pvrdma_eth_suspend(struct pvrdma_eth *eth);
int pvrdma_eth_resume(struct pvrdma_eth *eth);
void pvrdma_eth_event_work(struct work_struct *work);

static inline void pvrdma_eth_post_events(struct pvrdma_eth *eth, u32 events)
{
	atomic_or(events, &eth->events);
	schedule_work(&eth->event_work);
}

/* filter.c */
u64 pvrdma_eth_device_features(netdev_features_t features);
void pvrdma_eth_load_filter(struct pvrdma_eth *eth);
void pvrdma_eth_set_rx_mode(struct net_device *netdev);
int pvrdma_eth_add_vlan(struct net_device *netdev, __be16 protocol, u16 vid);
int pvrdma_eth_remove_vlan(struct net_device *netdev, __be16 protocol, u16 vid);

/* netdev.c */
int pvrdma_eth_setup(struct pvrdma_eth *eth);

/* ethtool.c */
extern const struct ethtool_ops pvrdma_ethtool_ops;
void pvrdma_eth_spread_rss(struct pvrdma_nic_config *config);

/* stats.c */
void pvrdma_eth_init_stats(struct pvrdma_eth *eth);
void pvrdma_eth_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *stats);
int pvrdma_eth_get_sset_count(struct net_device *netdev, int set);
void pvrdma_eth_get_strings(struct net_device *netdev, u32 set, u8 *names);
void pvrdma_eth_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats,
				  u64 *values);

#endif
