// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The netdev's operations, features and defaults. */

#include <linux/etherdevice.h>

#include "compat/net.h"
#include "net/net.h"
#include "net/offload.h"

#define PVRDMA_ETH_DEFAULT_TX_SIZE 512
#define PVRDMA_ETH_DEFAULT_RX_HEAD_SIZE 1024
#define PVRDMA_ETH_DEFAULT_RX_BODY_SIZE 512
#define PVRDMA_ETH_DEFAULT_RX_SLOT_SIZE 128
#define PVRDMA_ETH_TX_TIMEOUT (5 * HZ)

#define PVRDMA_ETH_OFFLOADS                                                            \
	(NETIF_F_SG | NETIF_F_HW_CSUM | NETIF_F_HIGHDMA | NETIF_F_TSO | NETIF_F_TSO6 | \
	 NETIF_F_RXCSUM | NETIF_F_LRO | NETIF_F_RXHASH)
#define PVRDMA_ETH_VLAN_OFFLOADS \
	(NETIF_F_HW_VLAN_CTAG_TX | NETIF_F_HW_VLAN_CTAG_RX | NETIF_F_HW_VLAN_CTAG_FILTER)

static netdev_tx_t pvrdma_eth_xmit(struct sk_buff *skb, struct net_device *netdev)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	u16 queue = skb_get_queue_mapping(skb);

	/* A sender that bypasses the qdisc may have picked a queue that has since been removed. */
	if (unlikely(queue >= eth->channels->ntxqs)) {
		dev_core_stats_tx_dropped_inc(netdev);
		dev_kfree_skb_any(skb);
		return NETDEV_TX_OK;
	}

	return pvrdma_txq_xmit(&eth->channels->channel[queue].txq, skb);
}

static void pvrdma_eth_tx_timeout(struct net_device *netdev, unsigned int queue)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	WRITE_ONCE(eth->tx_timeouts, eth->tx_timeouts + 1);
	pvrdma_eth_report_tx_stall(eth, queue);
}

static int pvrdma_eth_change_mtu(struct net_device *netdev, int mtu)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct pvrdma_nic_config config = eth->config;
	int err;

	if (eth->xdp_prog && mtu > PVRDMA_XDP_MAX_MTU) {
		netdev_info(netdev, "with XDP the largest MTU is %zu\n", PVRDMA_XDP_MAX_MTU);
		return -EINVAL;
	}

	config.mtu = mtu;
	err = pvrdma_eth_reconfigure(eth, &config);
	if (!err)
		WRITE_ONCE(netdev->mtu, mtu);
	return err;
}

static int pvrdma_eth_set_mac_address(struct net_device *netdev, void *address)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	int err = eth_mac_addr(netdev, address);

	if (!err)
		pvrdma_nic_set_mac(&eth->nic, netdev->dev_addr);
	return err;
}

static netdev_features_t pvrdma_eth_fix_features(struct net_device *netdev,
						 netdev_features_t features)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	/*
	 * LRO needs RXCSUM, because the stack cannot verify the checksum of a merged packet. LRO
	 * also excludes XDP, which handles only packets that fit in one buffer.
	 */
	if (!(features & NETIF_F_RXCSUM) || eth->xdp_prog)
		features &= ~NETIF_F_LRO;
	return features;
}

static int pvrdma_eth_set_features(struct net_device *netdev, netdev_features_t features)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	pvrdma_nic_set_features(&eth->nic, pvrdma_eth_device_features(features));
	WRITE_ONCE(eth->all_vlans, !(features & NETIF_F_HW_VLAN_CTAG_FILTER));
	pvrdma_eth_load_filter(eth);
	return 0;
}

static const struct net_device_ops pvrdma_netdev_ops = {
	.ndo_open = pvrdma_eth_open,
	.ndo_stop = pvrdma_eth_close,
	.ndo_start_xmit = pvrdma_eth_xmit,
	.ndo_features_check = pvrdma_offload_check,
	.ndo_tx_timeout = pvrdma_eth_tx_timeout,
	.ndo_change_mtu = pvrdma_eth_change_mtu,
	.ndo_validate_addr = eth_validate_addr,
	.ndo_set_mac_address = pvrdma_eth_set_mac_address,
	.ndo_fix_features = pvrdma_eth_fix_features,
	.ndo_set_features = pvrdma_eth_set_features,
	.ndo_set_rx_mode = pvrdma_eth_set_rx_mode,
	.ndo_vlan_rx_add_vid = pvrdma_eth_add_vlan,
	.ndo_vlan_rx_kill_vid = pvrdma_eth_remove_vlan,
	.ndo_get_stats64 = pvrdma_eth_get_stats64,
	.ndo_bpf = compat_native_xdp_ptr(pvrdma_eth_bpf),
	.ndo_xdp_xmit = compat_native_xdp_ptr(pvrdma_eth_xdp_xmit),
};

static void pvrdma_eth_init_config(struct pvrdma_eth *eth)
{
	struct pvrdma_nic_config *config = &eth->config;

	config->mtu = eth->netdev->mtu;
	config->nqueues = eth->max_queues;
	config->tx_size = PVRDMA_ETH_DEFAULT_TX_SIZE;
	config->rx_size[PVRDMA_RX_HEAD] = PVRDMA_ETH_DEFAULT_RX_HEAD_SIZE;
	config->rx_size[PVRDMA_RX_BODY] = PVRDMA_ETH_DEFAULT_RX_BODY_SIZE;
	config->tx_slot_size = pvrdma_nic_tx_slot_size(&eth->nic);
	if (pvrdma_nic_has(&eth->nic, PVRDMA_REV_DATA_RINGS))
		config->rx_slot_size = PVRDMA_ETH_DEFAULT_RX_SLOT_SIZE;
	netdev_rss_key_fill(config->rss_key, sizeof(config->rss_key));
	pvrdma_eth_spread_rss(eth, config);
}

static void pvrdma_eth_init_mac(struct pvrdma_eth *eth)
{
	u8 mac[ETH_ALEN] __aligned(2);

	pvrdma_nic_get_perm_mac(&eth->nic, mac);
	if (is_valid_ether_addr(mac)) {
		eth_hw_addr_set(eth->netdev, mac);
		return;
	}

	dev_warn(&eth->nic.pdev->dev, "invalid MAC address %pM; using a random one\n", mac);
	eth_hw_addr_random(eth->netdev);
}

static void pvrdma_eth_init_features(struct pvrdma_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	netdev_features_t offloads = PVRDMA_ETH_OFFLOADS;

	netdev->features = offloads | PVRDMA_ETH_VLAN_OFFLOADS;

	/* Tunnel offloads are off by default: some hosts have silently dropped their traffic. */
	if (pvrdma_nic_has(&eth->nic, PVRDMA_REV_TUNNELS)) {
		offloads |= PVRDMA_TUNNEL_OFFLOADS;
		netdev->hw_enc_features = offloads | NETIF_F_HW_VLAN_CTAG_TX;
	}

	netdev->hw_features = offloads | PVRDMA_ETH_VLAN_OFFLOADS;
	netdev->vlan_features = offloads;
	compat_announce_native_xdp(netdev);
}

/* Only netpoll and busy polling call this. */
static int pvrdma_eth_idle_poll(struct napi_struct *napi, int budget)
{
	if (budget)
		napi_complete_done(napi, 0);
	return 0;
}

static void pvrdma_eth_disable_idle_napi(void *napi)
{
	napi_disable(napi);
}

/*
 * Adds a NAPI instance that serves no queue, so that udev and pre-up scripts can enable threaded
 * NAPI while the netdev is down. The kernel refuses that for a netdev without NAPI instances, and
 * those of the channels exist only while the netdev is up. The instance is enabled because some
 * kernels wait for ever when they stop the thread of a disabled one.
 */
static int pvrdma_eth_add_idle_napi(struct pvrdma_eth *eth)
{
	netif_napi_add(eth->netdev, &eth->idle_napi, pvrdma_eth_idle_poll);
	napi_enable(&eth->idle_napi);
	return devm_add_action_or_reset(&eth->nic.pdev->dev, pvrdma_eth_disable_idle_napi,
					&eth->idle_napi);
}

/* Readies the netdev for registration, once the device has its vectors. */
int pvrdma_eth_setup(struct pvrdma_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	int err;

	INIT_WORK(&eth->event_work, pvrdma_eth_event_work);
	INIT_DELAYED_WORK(&eth->health_work, pvrdma_eth_health_work);
	pvrdma_eth_init_stats(eth);
	pvrdma_eth_init_config(eth);
	pvrdma_eth_init_mac(eth);
	pvrdma_eth_init_features(eth);

	netdev->netdev_ops = &pvrdma_netdev_ops;
	netdev->ethtool_ops = &pvrdma_ethtool_ops;
	netdev->watchdog_timeo = PVRDMA_ETH_TX_TIMEOUT;
	netdev->min_mtu = VMXNET3_MIN_MTU;
	netdev->max_mtu = pvrdma_nic_max_mtu(&eth->nic);
	netdev->priv_flags |= IFF_LIVE_ADDR_CHANGE;
	netif_carrier_off(netdev);

	err = pvrdma_eth_set_queue_counts(eth, eth->config.nqueues);
	if (err)
		return err;

	return pvrdma_eth_add_idle_napi(eth);
}
