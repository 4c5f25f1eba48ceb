// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Repeats the counters under stock vmxnet3's names and in its order, so that scripts that parse its
 * "ethtool -S" keep working.
 */

#include "compat/net.h"
#include "net/net.h"

/**
 * struct pvrdma_stock_stat - one row of stock vmxnet3's listing, as a sum of counters
 * @name: stock vmxnet3's name for the row, with its indentation
 * @device: a bit for each of the device's counters to add, by PVRDMA_NIC_TX_STAT() or
 *   PVRDMA_NIC_RX_STAT()
 * @driver: a bit for each &enum pvrdma_eth_counter to add
 */
struct pvrdma_stock_stat {
	const char *name;
	unsigned long device;
	unsigned long driver;
};

#define PVRDMA_TX_STAT(field) .device = BIT(PVRDMA_NIC_TX_STAT(field))
#define PVRDMA_RX_STAT(field) .device = BIT(PVRDMA_NIC_RX_STAT(field))

/*
 * In both tables the first row shows the queue's number. Any other row that names no counter is for
 * an event that this driver does not count, and stays 0.
 */
static const struct pvrdma_stock_stat pvrdma_stock_tx_stats[] = {
	{ "Tx Queue#" },
	{ "  TSO pkts tx", PVRDMA_TX_STAT(TSOPktsTxOK) },
	{ "  TSO bytes tx", PVRDMA_TX_STAT(TSOBytesTxOK) },
	{ "  ucast pkts tx", PVRDMA_TX_STAT(ucastPktsTxOK) },
	{ "  ucast bytes tx", PVRDMA_TX_STAT(ucastBytesTxOK) },
	{ "  mcast pkts tx", PVRDMA_TX_STAT(mcastPktsTxOK) },
	{ "  mcast bytes tx", PVRDMA_TX_STAT(mcastBytesTxOK) },
	{ "  bcast pkts tx", PVRDMA_TX_STAT(bcastPktsTxOK) },
	{ "  bcast bytes tx", PVRDMA_TX_STAT(bcastBytesTxOK) },
	{ "  pkts tx err", PVRDMA_TX_STAT(pktsTxError) },
	{ "  pkts tx discard", PVRDMA_TX_STAT(pktsTxDiscard) },
	{ "  drv dropped tx total", .driver = BIT(PVRDMA_TX_DROPPED) },
	{ "     too many frags" },
	{ "     giant hdr" },
	{ "     hdr err" },
	{ "     tso" },
	{ "  ring full", .driver = BIT(PVRDMA_TX_RING_FULL) },
	{ "  pkts linearized", .driver = BIT(PVRDMA_TX_LINEARIZED) },
	{ "  hdr cloned" },
	{ "  giant hdr" },
	{ "  xdp xmit", .driver = BIT(PVRDMA_XDP_XMIT) },
	{ "  xdp xmit err", .driver = BIT(PVRDMA_XDP_XMIT_ERRORS) },
};

static const struct pvrdma_stock_stat pvrdma_stock_rx_stats[] = {
	{ "Rx Queue#" },
	{ "  LRO pkts rx", PVRDMA_RX_STAT(LROPktsRxOK) },
	{ "  LRO byte rx", PVRDMA_RX_STAT(LROBytesRxOK) },
	{ "  ucast pkts rx", PVRDMA_RX_STAT(ucastPktsRxOK) },
	{ "  ucast bytes rx", PVRDMA_RX_STAT(ucastBytesRxOK) },
	{ "  mcast pkts rx", PVRDMA_RX_STAT(mcastPktsRxOK) },
	{ "  mcast bytes rx", PVRDMA_RX_STAT(mcastBytesRxOK) },
	{ "  bcast pkts rx", PVRDMA_RX_STAT(bcastPktsRxOK) },
	{ "  bcast bytes rx", PVRDMA_RX_STAT(bcastBytesRxOK) },
	{ "  pkts rx OOB", PVRDMA_RX_STAT(pktsRxOutOfBuf) },
	{ "  pkts rx err", PVRDMA_RX_STAT(pktsRxError) },
	{ "  drv dropped rx total", .driver = BIT(PVRDMA_RX_FRAME_ERRORS) |
					      BIT(PVRDMA_RX_ALLOC_FAILURES) |
					      BIT(PVRDMA_RX_BAD_COMPLETIONS) },
	{ "     err", .driver = BIT(PVRDMA_RX_FRAME_ERRORS) },
	{ "     fcs" },
	{ "  rx buf alloc fail", .driver = BIT(PVRDMA_RX_ALLOC_FAILURES) },
	{ "     xdp packets", .driver = BIT(PVRDMA_XDP_PACKETS) },
	{ "     xdp tx", .driver = BIT(PVRDMA_XDP_TX) },
	{ "     xdp redirects", .driver = BIT(PVRDMA_XDP_REDIRECTS) },
	{ "     xdp drops", .driver = BIT(PVRDMA_XDP_DROPS) },
	{ "     xdp aborted", .driver = BIT(PVRDMA_XDP_ABORTED) },
};

/* The listing has every transmit queue, then every receive queue, and last "tx timeout count". */
static const struct {
	const struct pvrdma_stock_stat *stats;
	size_t count;
} pvrdma_stock_tables[] = {
	{ pvrdma_stock_tx_stats, ARRAY_SIZE(pvrdma_stock_tx_stats) },
	{ pvrdma_stock_rx_stats, ARRAY_SIZE(pvrdma_stock_rx_stats) },
};

int pvrdma_eth_count_stock_stats(const struct pvrdma_eth *eth)
{
	size_t per_queue = ARRAY_SIZE(pvrdma_stock_tx_stats) + ARRAY_SIZE(pvrdma_stock_rx_stats);

	return eth->max_queues * per_queue + 1;
}

void pvrdma_eth_name_stock_stats(const struct pvrdma_eth *eth, u8 *names)
{
	for (size_t table = 0; table < ARRAY_SIZE(pvrdma_stock_tables); table++) {
		for (u32 queue = 0; queue < eth->max_queues; queue++) {
			for (size_t i = 0; i < pvrdma_stock_tables[table].count; i++)
				ethtool_puts(&names, pvrdma_stock_tables[table].stats[i].name);
		}
	}
	ethtool_puts(&names, "tx timeout count");
}

static u64 *pvrdma_stock_get_queue(struct pvrdma_eth *eth, u32 queue,
				   const struct pvrdma_stock_stat *stats, size_t count, u64 *values)
{
	u64 device[PVRDMA_NIC_STATS];
	unsigned int bit;

	pvrdma_nic_get_queue_stats(&eth->nic, queue, device);

	values[0] = queue;
	for (size_t i = 1; i < count; i++) {
		values[i] = 0;
		for_each_set_bit(bit, &stats[i].device, PVRDMA_NIC_STATS)
			values[i] += device[bit];
		for_each_set_bit(bit, &stats[i].driver, PVRDMA_ETH_COUNTERS)
			values[i] += pvrdma_eth_queue_counter(eth, queue, bit);
	}
	return values + count;
}

void pvrdma_eth_get_stock_stats(struct pvrdma_eth *eth, u64 *values)
{
	for (size_t table = 0; table < ARRAY_SIZE(pvrdma_stock_tables); table++) {
		for (u32 queue = 0; queue < eth->max_queues; queue++)
			values = pvrdma_stock_get_queue(eth, queue,
							pvrdma_stock_tables[table].stats,
							pvrdma_stock_tables[table].count, values);
	}
	*values = READ_ONCE(eth->tx_timeouts);
}
