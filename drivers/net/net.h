/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Function 0 as a netdev: its private data, and the functions that the files of this folder share.
 *
 * The Ethernet driver has three layers. nic.h is the device layer, with the registers and the
 * commands. tx.h and rx.h are the queues. The files that include this header form the netdev on top
 * of both, and control.c, which starts and stops the function, is the one to read first.
 *
 * The lock order, outermost first, is:
 *
 * - the RTNL, which guards the configuration and every start and stop;
 * - the netdev's address lock, which serialises changes to the receive filter;
 * - nic.lock, which guards the command register.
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

/**
 * struct pvrdma_channel - a transmit and a receive queue that share an interrupt and a NAPI poll
 * @txq: the transmit queue; allocated only if @has_txq
 * @rxq: the receive queue; allocated only if @has_rxq
 * @napi: polls both queues
 * @eth: the netdev's private data
 * @has_txq: false if the host allows fewer transmit queues than this channel's index needs
 * @has_rxq: false if the host allows fewer receive queues than this channel's index needs
 * @intr: the device's interrupt index, which is also the number of the PCI vector
 * @polls: how often the poll has run; written by the poll, and read by the health check
 * @polls_seen: the value of @polls at the last health check
 * @unserved_checks: the number of consecutive health checks that found completions waiting although
 *   no poll had run or was scheduled
 * @irq_name: the interrupt's name in /proc/interrupts
 *
 * While the function runs, only the health check uses @polls_seen and @unserved_checks.
 */
struct pvrdma_channel {
	struct pvrdma_txq txq;
	struct pvrdma_rxq rxq;
	struct napi_struct napi;
	struct pvrdma_eth *eth;
	bool has_txq;
	bool has_rxq;
	u32 intr;
	u32 polls;
	u32 polls_seen;
	u32 unserved_checks;
	char irq_name[IFNAMSIZ + sizeof("-rxtx-4294967295")];
};

/**
 * struct pvrdma_channels - all the channels of one configuration
 * @count: the number of entries in @channel
 * @ntxqs: the number of channels that have a transmit queue; they come first in @channel
 * @channel: the channels
 *
 * pvrdma_eth_reconfigure() allocates a second set before it stops the first, so that a failed
 * allocation leaves the netdev running.
 */
struct pvrdma_channels {
	u32 count;
	u32 ntxqs;
	struct pvrdma_channel channel[];
};

/**
 * enum pvrdma_eth_state - how far function 0 has been started
 * @PVRDMA_ETH_STOPPED: the device is inactive, and uses neither the rings nor the buffers
 * @PVRDMA_ETH_RUNNING: the device is active, and the driver serves its queues
 * @PVRDMA_ETH_ACTIVE: the device is active and has its receive buffers, but the driver neither
 *   polls nor transmits
 *
 * A start goes from STOPPED through ACTIVE to RUNNING, and a stop goes the opposite way. Open and
 * resume start the function, close and suspend stop it, and a restart is a stop followed by a
 * start. A suspend with wake-on-LAN stays in ACTIVE, so that the device can match wake-up packets.
 */
enum pvrdma_eth_state {
	PVRDMA_ETH_STOPPED,
	PVRDMA_ETH_RUNNING,
	PVRDMA_ETH_ACTIVE,
};

/**
 * struct pvrdma_eth - the netdev's private data
 * @netdev: the netdev
 * @nic: the device layer's state
 * @max_queues: the most channels that the CPUs, the host and the interrupt vectors allow; fixed at
 *   probe
 * @idle_napi: a NAPI instance that serves no queue; see pvrdma_eth_add_idle_napi()
 * @channels: the queues while the netdev is up, and otherwise NULL. The data path reads the pointer
 *   without the RTNL, so it changes only while polls and transmission are disabled.
 * @config: the settings in force, or those for the next open if the netdev is down
 * @state: how far the function has been started. pvrdma_eth_xdp_xmit() and pvrdma_eth_set_rx_mode()
 *   read it without the RTNL.
 * @xdp_prog: the attached XDP program, on which the driver holds a reference, or NULL
 * @wake_on: the WAKE_* bits that the user has chosen
 * @speed_mbps: the link speed that the device last reported
 * @recoveries: the number of restarts that followed a fault
 * @health: the history that decides when to hand over to vmxnet3
 * @event_irq_name: the event interrupt's name in /proc/interrupts
 * @vlans: the VLAN ids that the stack has asked for
 * @all_vlans: the VLAN filter is turned off. netdev->features cannot be used for this: the core
 *   removes the VLAN ids before it clears the feature, and tagged frames would be lost in between.
 * @events: the VMXNET3_ECR_* bits that @event_work has yet to handle
 * @stalled: the queues that have failed since the last start; bits are set atomically
 * @event_work: handles link changes and recoveries, which need the RTNL
 * @health_work: the periodic check for stalled queues; see health.c
 * @tx_timeouts: the number of ndo_tx_timeout calls; written only by that op
 * @xmit_counters: each channel's counters that are written under its transmit queue's lock
 * @poll_counters: each channel's counters that are written by its NAPI poll
 *
 * The RTNL guards the fields from @channels to @all_vlans. pvrdma_eth_set_rx_mode() reads @vlans
 * and @all_vlans without it, so each change to those two is followed by loading the filter again.
 */
struct pvrdma_eth {
	struct net_device *netdev;
	struct pvrdma_nic nic;
	u32 max_queues;
	struct napi_struct idle_napi;

	struct pvrdma_channels *channels;
	struct pvrdma_nic_config config;
	enum pvrdma_eth_state state;
	struct bpf_prog *xdp_prog;
	u32 wake_on;
	u32 speed_mbps;
	u64 recoveries;
	struct pvrdma_health health;
	char event_irq_name[IFNAMSIZ + sizeof("-event")];
	DECLARE_BITMAP(vlans, VLAN_N_VID);
	bool all_vlans;

	atomic_t events;
	struct pvrdma_queue_set stalled;
	struct work_struct event_work;
	struct delayed_work health_work;
	u64 tx_timeouts;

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

/* Passes VMXNET3_ECR_* bits to pvrdma_eth_event_work(). May be called from any context. */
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
