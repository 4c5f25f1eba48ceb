/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The driver's own counters, each with its id and its name in "ethtool -S".
 *
 * counters.h includes this list to make the enum, and stats.c to make the names, so it has no
 * include guard. To add a counter, add a line here, call pvrdma_eth_count() where the event
 * happens, and describe the counter in docs/ethernet.md.
 */
PVRDMA_ETH_COUNTER(PVRDMA_TX_PACKETS, "tx_packets")
PVRDMA_ETH_COUNTER(PVRDMA_TX_BYTES, "tx_bytes")
PVRDMA_ETH_COUNTER(PVRDMA_TX_DOORBELLS, "tx_doorbells")
PVRDMA_ETH_COUNTER(PVRDMA_TX_RING_FULL, "tx_ring_full")
PVRDMA_ETH_COUNTER(PVRDMA_TX_LINEARIZED, "tx_linearized")
PVRDMA_ETH_COUNTER(PVRDMA_TX_DROPPED, "tx_dropped")
PVRDMA_ETH_COUNTER(PVRDMA_TX_BAD_COMPLETIONS, "tx_bad_completions")
PVRDMA_ETH_COUNTER(PVRDMA_RX_PACKETS, "rx_packets")
PVRDMA_ETH_COUNTER(PVRDMA_RX_BYTES, "rx_bytes")
PVRDMA_ETH_COUNTER(PVRDMA_RX_CSUM_VERIFIED, "rx_csum_verified")
PVRDMA_ETH_COUNTER(PVRDMA_RX_ALLOC_FAILURES, "rx_alloc_failures")
PVRDMA_ETH_COUNTER(PVRDMA_RX_FRAME_ERRORS, "rx_frame_errors")
PVRDMA_ETH_COUNTER(PVRDMA_RX_BAD_COMPLETIONS, "rx_bad_completions")
PVRDMA_ETH_COUNTER(PVRDMA_RX_DATA_RING, "rx_data_ring")
PVRDMA_ETH_COUNTER(PVRDMA_XDP_PACKETS, "xdp_packets")
PVRDMA_ETH_COUNTER(PVRDMA_XDP_DROPS, "xdp_drops")
PVRDMA_ETH_COUNTER(PVRDMA_XDP_TX, "xdp_tx")
PVRDMA_ETH_COUNTER(PVRDMA_XDP_REDIRECTS, "xdp_redirects")
PVRDMA_ETH_COUNTER(PVRDMA_XDP_ABORTED, "xdp_aborted")
PVRDMA_ETH_COUNTER(PVRDMA_XDP_XMIT, "xdp_xmit")
PVRDMA_ETH_COUNTER(PVRDMA_XDP_XMIT_ERRORS, "xdp_xmit_errors")
