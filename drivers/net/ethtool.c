// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The table of ethtool operations, and the operations for the link, the rings and the channels. */

#include "compat/net.h"
#include "net/net.h"

static void pvrdma_eth_get_drvinfo(struct net_device *netdev, struct ethtool_drvinfo *info)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	strscpy(info->driver, KBUILD_MODNAME, sizeof(info->driver));
	strscpy(info->version, PVRDMA_MODULE_VERSION, sizeof(info->version));
	strscpy(info->bus_info, pci_name(eth->nic.pdev), sizeof(info->bus_info));
}

static int pvrdma_eth_get_link_ksettings(struct net_device *netdev,
					 struct ethtool_link_ksettings *settings)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	bool up = netif_carrier_ok(netdev);

	ethtool_link_ksettings_zero_link_mode(settings, supported);
	ethtool_link_ksettings_zero_link_mode(settings, advertising);
	ethtool_link_ksettings_add_link_mode(settings, supported, 1000baseT_Full);
	ethtool_link_ksettings_add_link_mode(settings, supported, 10000baseT_Full);
	ethtool_link_ksettings_add_link_mode(settings, supported, TP);
	ethtool_link_ksettings_add_link_mode(settings, advertising, TP);

	settings->base.port = PORT_TP;
	settings->base.autoneg = AUTONEG_DISABLE;
	settings->base.speed = up ? eth->speed_mbps : SPEED_UNKNOWN;
	settings->base.duplex = up ? DUPLEX_FULL : DUPLEX_UNKNOWN;
	return 0;
}

static void pvrdma_eth_get_ringparam(struct net_device *netdev, struct ethtool_ringparam *rings,
				     struct kernel_ethtool_ringparam *kernel_rings,
				     struct netlink_ext_ack *extack)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	rings->tx_max_pending = VMXNET3_TX_RING_MAX_SIZE;
	rings->rx_max_pending = VMXNET3_RX_RING_MAX_SIZE;
	rings->rx_jumbo_max_pending = VMXNET3_RX_RING2_MAX_SIZE;
	rings->tx_pending = eth->config.tx_size;
	rings->rx_pending = eth->config.rx_size[PVRDMA_RX_HEAD];
	rings->rx_jumbo_pending = eth->config.rx_size[PVRDMA_RX_BODY];

	/* As with vmxnet3, "rx-mini" is the size of a slot of the receive data ring. */
	if (pvrdma_nic_has(&eth->nic, PVRDMA_REV_DATA_RINGS))
		rings->rx_mini_max_pending = VMXNET3_RXDATA_DESC_MAX_SIZE;
	rings->rx_mini_pending = eth->config.rx_slot_size;
}

static int pvrdma_eth_set_ringparam(struct net_device *netdev, struct ethtool_ringparam *rings,
				    struct kernel_ethtool_ringparam *kernel_rings,
				    struct netlink_ext_ack *extack)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct pvrdma_nic_config config = eth->config;

	config.tx_size = pvrdma_desc_ring_round_size(rings->tx_pending);
	config.rx_size[PVRDMA_RX_HEAD] = pvrdma_desc_ring_round_size(rings->rx_pending);
	config.rx_size[PVRDMA_RX_BODY] = pvrdma_desc_ring_round_size(rings->rx_jumbo_pending);
	config.rx_slot_size = ALIGN(rings->rx_mini_pending, VMXNET3_RXDATA_DESC_SIZE_ALIGN);
	return pvrdma_eth_reconfigure(eth, &config);
}

static void pvrdma_eth_get_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	channels->max_combined = eth->max_queues;
	channels->combined_count = eth->config.nqueues;
	channels->max_other = pvrdma_nic_has_event_vector(&eth->nic);
	channels->other_count = channels->max_other;
}

static int pvrdma_eth_set_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct pvrdma_nic_config config = eth->config;

	if (channels->combined_count !=
		    pvrdma_nic_usable_queues(&eth->nic, channels->combined_count) ||
	    channels->other_count != pvrdma_nic_has_event_vector(&eth->nic))
		return -EINVAL;

	/* If the user has set an RSS table, the core has checked that it fits the new count. */
	config.nqueues = channels->combined_count;
	if (!netif_is_rxfh_configured(netdev))
		pvrdma_eth_spread_rss(eth, &config);
	return pvrdma_eth_reconfigure(eth, &config);
}

static u32 pvrdma_eth_get_rx_ring_count(struct net_device *netdev)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	return pvrdma_nic_rxqs_of(&eth->nic, eth->config.nqueues);
}

static u32 pvrdma_eth_get_rxfh_key_size(struct net_device *netdev)
{
	return UPT1_RSS_MAX_KEY_SIZE;
}

static u32 pvrdma_eth_get_rxfh_indir_size(struct net_device *netdev)
{
	return UPT1_RSS_MAX_IND_TABLE_SIZE;
}

COMPAT_DEFINE_RXFH(pvrdma_eth_get_rxfh, pvrdma_eth_set_rxfh)
COMPAT_DEFINE_RXFH_FIELDS(pvrdma_eth_set_rxfh_fields)
COMPAT_DEFINE_RX_RING_COUNT(pvrdma_eth_get_rx_ring_count, pvrdma_eth_get_rxfh_fields)

const struct ethtool_ops pvrdma_ethtool_ops = {
	.supported_coalesce_params = ETHTOOL_COALESCE_RX_USECS | ETHTOOL_COALESCE_MAX_FRAMES |
				     ETHTOOL_COALESCE_USE_ADAPTIVE_RX,
	.get_drvinfo = pvrdma_eth_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = pvrdma_eth_get_link_ksettings,
	.get_ts_info = ethtool_op_get_ts_info,
	.get_regs_len = pvrdma_eth_get_regs_len,
	.get_regs = pvrdma_eth_get_regs,
	.get_wol = pvrdma_eth_get_wol,
	.set_wol = pvrdma_eth_set_wol,
	.get_coalesce = pvrdma_eth_get_coalesce,
	.set_coalesce = pvrdma_eth_set_coalesce,
	.get_ringparam = pvrdma_eth_get_ringparam,
	.set_ringparam = pvrdma_eth_set_ringparam,
	.get_channels = pvrdma_eth_get_channels,
	.set_channels = pvrdma_eth_set_channels,
	.get_sset_count = pvrdma_eth_get_sset_count,
	.get_strings = pvrdma_eth_get_strings,
	.get_ethtool_stats = pvrdma_eth_get_ethtool_stats,
	.get_rxfh_key_size = pvrdma_eth_get_rxfh_key_size,
	.get_rxfh_indir_size = pvrdma_eth_get_rxfh_indir_size,
	COMPAT_RXFH_OPS(pvrdma_eth_get_rxfh, pvrdma_eth_set_rxfh),
	COMPAT_RXFH_FIELDS_OPS(pvrdma_eth_get_rxfh_fields, pvrdma_eth_set_rxfh_fields),
	COMPAT_RX_RING_COUNT_OP(pvrdma_eth_get_rx_ring_count),
};
