// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reports the driver's and the device's counters, to "ip -s link" and "ethtool -S". */

#include "compat/net.h"
#include "net/net.h"

static const char *const pvrdma_eth_counter_names[PVRDMA_ETH_COUNTERS] = {
#define PVRDMA_ETH_COUNTER(id, name) name,
#include "net/counter_list.h"
#undef PVRDMA_ETH_COUNTER
};

/* The device's counters need no list of ids: each is indexed by its place in the device's block. */
static const char *const pvrdma_nic_stat_names[PVRDMA_NIC_STATS] = {
	[PVRDMA_NIC_TX_STAT(TSOPktsTxOK)] = "tx_tso_packets",
	[PVRDMA_NIC_TX_STAT(TSOBytesTxOK)] = "tx_tso_bytes",
	[PVRDMA_NIC_TX_STAT(ucastPktsTxOK)] = "tx_unicast_packets",
	[PVRDMA_NIC_TX_STAT(ucastBytesTxOK)] = "tx_unicast_bytes",
	[PVRDMA_NIC_TX_STAT(mcastPktsTxOK)] = "tx_multicast_packets",
	[PVRDMA_NIC_TX_STAT(mcastBytesTxOK)] = "tx_multicast_bytes",
	[PVRDMA_NIC_TX_STAT(bcastPktsTxOK)] = "tx_broadcast_packets",
	[PVRDMA_NIC_TX_STAT(bcastBytesTxOK)] = "tx_broadcast_bytes",
	[PVRDMA_NIC_TX_STAT(pktsTxError)] = "tx_errors",
	[PVRDMA_NIC_TX_STAT(pktsTxDiscard)] = "tx_discards",
	[PVRDMA_NIC_RX_STAT(LROPktsRxOK)] = "rx_lro_packets",
	[PVRDMA_NIC_RX_STAT(LROBytesRxOK)] = "rx_lro_bytes",
	[PVRDMA_NIC_RX_STAT(ucastPktsRxOK)] = "rx_unicast_packets",
	[PVRDMA_NIC_RX_STAT(ucastBytesRxOK)] = "rx_unicast_bytes",
	[PVRDMA_NIC_RX_STAT(mcastPktsRxOK)] = "rx_multicast_packets",
	[PVRDMA_NIC_RX_STAT(mcastBytesRxOK)] = "rx_multicast_bytes",
	[PVRDMA_NIC_RX_STAT(bcastPktsRxOK)] = "rx_broadcast_packets",
	[PVRDMA_NIC_RX_STAT(bcastBytesRxOK)] = "rx_broadcast_bytes",
	[PVRDMA_NIC_RX_STAT(pktsRxOutOfBuf)] = "rx_out_of_buffers",
	[PVRDMA_NIC_RX_STAT(pktsRxError)] = "rx_errors",
};

void pvrdma_eth_init_stats(struct pvrdma_eth *eth)
{
	for (u32 queue = 0; queue < eth->max_queues; queue++) {
		u64_stats_init(&eth->xmit_counters[queue].sync);
		u64_stats_init(&eth->poll_counters[queue].sync);
	}
}

/* Sums a counter over all queues, including those that are no longer in use. */
static u64 pvrdma_eth_total(const struct pvrdma_eth *eth, enum pvrdma_eth_counter counter)
{
	u64 total = 0;

	for (u32 queue = 0; queue < eth->max_queues; queue++)
		total += pvrdma_eth_queue_counter(eth, queue, counter);
	return total;
}

void pvrdma_eth_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *stats)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	u64 device[PVRDMA_NIC_STATS];

	pvrdma_nic_get_stats(&eth->nic, device);

	stats->tx_packets = pvrdma_eth_total(eth, PVRDMA_TX_PACKETS);
	stats->tx_bytes = pvrdma_eth_total(eth, PVRDMA_TX_BYTES);
	stats->tx_dropped = pvrdma_eth_total(eth, PVRDMA_TX_DROPPED) +
			    device[PVRDMA_NIC_TX_STAT(pktsTxDiscard)];
	stats->tx_errors = pvrdma_eth_total(eth, PVRDMA_TX_BAD_COMPLETIONS) +
			   device[PVRDMA_NIC_TX_STAT(pktsTxError)];

	stats->rx_packets = pvrdma_eth_total(eth, PVRDMA_RX_PACKETS);
	stats->rx_bytes = pvrdma_eth_total(eth, PVRDMA_RX_BYTES);
	stats->rx_dropped = pvrdma_eth_total(eth, PVRDMA_RX_ALLOC_FAILURES);
	/* A device may count the frames that it hands us marked as bad, so a sum could double. */
	stats->rx_errors = max(device[PVRDMA_NIC_RX_STAT(pktsRxError)],
			       pvrdma_eth_total(eth, PVRDMA_RX_FRAME_ERRORS)) +
			   pvrdma_eth_total(eth, PVRDMA_RX_BAD_COMPLETIONS);
	stats->rx_missed_errors = device[PVRDMA_NIC_RX_STAT(pktsRxOutOfBuf)];
	stats->multicast = device[PVRDMA_NIC_RX_STAT(mcastPktsRxOK)];
}

/*
 * "ethtool -S" lists, in this order: "recoveries", the totals of the driver's counters, the totals
 * of the device's, the driver's counters for each queue, and the rows of stats_stock.c. This
 * function, pvrdma_eth_get_strings() and pvrdma_eth_get_ethtool_stats() must agree on that.
 */
int pvrdma_eth_get_sset_count(struct net_device *netdev, int set)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	return 1 + PVRDMA_ETH_COUNTERS + PVRDMA_NIC_STATS + eth->max_queues * PVRDMA_ETH_COUNTERS +
	       pvrdma_eth_count_stock_stats(eth);
}

void pvrdma_eth_get_strings(struct net_device *netdev, u32 set, u8 *names)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	if (set != ETH_SS_STATS)
		return;

	ethtool_puts(&names, "recoveries");
	for (int i = 0; i < PVRDMA_ETH_COUNTERS; i++)
		ethtool_puts(&names, pvrdma_eth_counter_names[i]);
	for (size_t i = 0; i < PVRDMA_NIC_STATS; i++)
		ethtool_sprintf(&names, "device_%s", pvrdma_nic_stat_names[i]);
	for (u32 queue = 0; queue < eth->max_queues; queue++) {
		for (int i = 0; i < PVRDMA_ETH_COUNTERS; i++)
			ethtool_sprintf(&names, "queue%u_%s", queue, pvrdma_eth_counter_names[i]);
	}
	pvrdma_eth_name_stock_stats(eth, names);
}

void pvrdma_eth_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats,
				  u64 *values)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	*values++ = eth->recoveries;
	for (int i = 0; i < PVRDMA_ETH_COUNTERS; i++)
		*values++ = pvrdma_eth_total(eth, i);
	pvrdma_nic_get_stats(&eth->nic, values);
	values += PVRDMA_NIC_STATS;
	for (u32 queue = 0; queue < eth->max_queues; queue++) {
		for (int i = 0; i < PVRDMA_ETH_COUNTERS; i++)
			*values++ = pvrdma_eth_queue_counter(eth, queue, i);
	}
	pvrdma_eth_get_stock_stats(eth, values);
}
