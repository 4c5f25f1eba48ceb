/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The counters that a provider can add to, each with its ID and its name in "rdma statistic". A
 * counter's place in this list is its index in a stripe, which is ABI, so only append. A new
 * counter needs no feature bit, since an older driver ignores it.
 *
 * abi.h includes this list to make the enum, and the driver's stats.c to make the names, so it has
 * no include guard. docs/driver.md says what each counter counts.
 */
PVRDMA_COUNTER(PVRDMA_COUNTER_TX_MESSAGES, "tx_messages")
PVRDMA_COUNTER(PVRDMA_COUNTER_TX_BYTES, "tx_bytes")
PVRDMA_COUNTER(PVRDMA_COUNTER_RX_MESSAGES, "rx_messages")
PVRDMA_COUNTER(PVRDMA_COUNTER_RX_BYTES, "rx_bytes")
PVRDMA_COUNTER(PVRDMA_COUNTER_DOORBELLS, "doorbells")
PVRDMA_COUNTER(PVRDMA_COUNTER_FLUSH_ERRORS, "flush_errors")
PVRDMA_COUNTER(PVRDMA_COUNTER_RETRY_ERRORS, "retry_errors")
PVRDMA_COUNTER(PVRDMA_COUNTER_RNR_ERRORS, "rnr_errors")
PVRDMA_COUNTER(PVRDMA_COUNTER_REMOTE_ERRORS, "remote_errors")
PVRDMA_COUNTER(PVRDMA_COUNTER_LOCAL_ERRORS, "local_errors")
PVRDMA_COUNTER(PVRDMA_COUNTER_BAD_CQES, "bad_cqes")
/*
 * The TX counters count every WR that is posted to a send queue, and the two READ counters count
 * the RDMA reads among them. Add to a READ counter before its TX counter: the driver subtracts
 * READ_BYTES from TX_BYTES, and the result must never be too high.
 */
PVRDMA_COUNTER(PVRDMA_COUNTER_READ_MESSAGES, "read_messages")
PVRDMA_COUNTER(PVRDMA_COUNTER_READ_BYTES, "read_bytes")
