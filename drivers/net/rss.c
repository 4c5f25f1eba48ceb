// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ethtool's view of RSS: the key, the table, and which fields are hashed. */

#include "compat/net.h"
#include "net/net.h"

#define PVRDMA_HASH_ADDRESSES (RXH_IP_SRC | RXH_IP_DST)
#define PVRDMA_HASH_PORTS (RXH_L4_B_0_1 | RXH_L4_B_2_3)

/* Fills the RSS table of @config with the default, which spreads flows evenly over its queues. */
void pvrdma_eth_spread_rss(const struct pvrdma_eth *eth, struct pvrdma_nic_config *config)
{
	u32 nrxqs = pvrdma_nic_rxqs_of(&eth->nic, config->nqueues);

	for (size_t i = 0; i < ARRAY_SIZE(config->rss_table); i++)
		config->rss_table[i] = ethtool_rxfh_indir_default(i, nrxqs);
}

int pvrdma_eth_get_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	rxfh->hfunc = ETH_RSS_HASH_TOP;
	if (rxfh->key)
		memcpy(rxfh->key, eth->config.rss_key, sizeof(eth->config.rss_key));
	for (size_t i = 0; rxfh->indir && i < ARRAY_SIZE(eth->config.rss_table); i++)
		rxfh->indir[i] = eth->config.rss_table[i];
	return 0;
}

int pvrdma_eth_set_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh,
			struct netlink_ext_ack *extack)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct pvrdma_nic_config config = eth->config;

	if (rxfh->hfunc != ETH_RSS_HASH_NO_CHANGE && rxfh->hfunc != ETH_RSS_HASH_TOP) {
		NL_SET_ERR_MSG_MOD(extack, "the device hashes with Toeplitz only");
		return -EOPNOTSUPP;
	}

	for (size_t i = 0; rxfh->indir && i < ARRAY_SIZE(config.rss_table); i++)
		config.rss_table[i] = rxfh->indir[i];

	/* An active device accepts a new table, but reads the key only when it is activated. */
	if (rxfh->key && memcmp(config.rss_key, rxfh->key, sizeof(config.rss_key))) {
		memcpy(config.rss_key, rxfh->key, sizeof(config.rss_key));
		return pvrdma_eth_reconfigure(eth, &config);
	}

	eth->config = config;
	pvrdma_nic_set_rss_table(&eth->nic, config.rss_table);
	return 0;
}

/* The bit that adds a flow's ports or SPI to its hash, or 0 if this device has none. */
static u32 pvrdma_rss_optional_field(const struct pvrdma_nic *nic, u32 flow_type)
{
	if (!pvrdma_nic_has(nic, PVRDMA_REV_RSS_FIELDS))
		return 0;

	switch (flow_type) {
	case UDP_V4_FLOW:
		return VMXNET3_RSS_FIELDS_UDPIP4;
	case UDP_V6_FLOW:
		return VMXNET3_RSS_FIELDS_UDPIP6;
	case AH_ESP_V4_FLOW:
	case AH_V4_FLOW:
	case ESP_V4_FLOW:
		return VMXNET3_RSS_FIELDS_ESPIP4;
	case AH_ESP_V6_FLOW:
	case AH_V6_FLOW:
	case ESP_V6_FLOW:
		return pvrdma_nic_has(nic, PVRDMA_REV_RSS_ESP_IPV6) ? VMXNET3_RSS_FIELDS_ESPIP6 : 0;
	default:
		return 0;
	}
}

static u32 pvrdma_rss_always_hashed(u32 flow_type)
{
	switch (flow_type) {
	case TCP_V4_FLOW:
	case TCP_V6_FLOW:
		return PVRDMA_HASH_ADDRESSES | PVRDMA_HASH_PORTS;
	case UDP_V4_FLOW:
	case UDP_V6_FLOW:
	case SCTP_V4_FLOW:
	case SCTP_V6_FLOW:
	case AH_ESP_V4_FLOW:
	case AH_ESP_V6_FLOW:
	case AH_V4_FLOW:
	case AH_V6_FLOW:
	case ESP_V4_FLOW:
	case ESP_V6_FLOW:
	case IPV4_FLOW:
	case IPV6_FLOW:
		return PVRDMA_HASH_ADDRESSES;
	default:
		return 0;
	}
}

int pvrdma_eth_get_rxfh_fields(struct net_device *netdev, struct ethtool_rxfh_fields *fields)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	fields->data = pvrdma_rss_always_hashed(fields->flow_type);
	if (eth->nic.tuning.rss_fields & pvrdma_rss_optional_field(&eth->nic, fields->flow_type))
		fields->data |= PVRDMA_HASH_PORTS;
	return 0;
}

int pvrdma_eth_set_rxfh_fields(struct net_device *netdev, const struct ethtool_rxfh_fields *fields,
			       struct netlink_ext_ack *extack)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct pvrdma_nic_tuning *tuning = &eth->nic.tuning;
	u32 optional = pvrdma_rss_optional_field(&eth->nic, fields->flow_type);
	u32 always = pvrdma_rss_always_hashed(fields->flow_type);

	if (fields->data != always && !(optional && fields->data == (always | PVRDMA_HASH_PORTS))) {
		NL_SET_ERR_MSG_MOD(extack, "the device cannot hash this flow on those fields");
		return -EINVAL;
	}
	if (!optional)
		return 0;

	if (fields->data & PVRDMA_HASH_PORTS)
		tuning->rss_fields |= optional;
	else
		tuning->rss_fields &= ~optional;
	tuning->rss_fields_chosen = true;
	pvrdma_nic_sync_rss_fields(&eth->nic);
	return 0;
}
