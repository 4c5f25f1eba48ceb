/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A transmit queue: a ring of descriptors, a data ring and a ring of completions.
 *
 * Sending a packet has three steps. Staging maps or copies its bytes, and records them in slots.
 * Publishing writes the descriptors and makes them valid. Ending the batch rings the doorbell, if
 * the host needs one; txdoorbell.c explains when that happens.
 */
#ifndef PVRDMA_NET_TX_H
#define PVRDMA_NET_TX_H

#include <linux/netdevice.h>

#include "net/counters.h"
#include "net/nic.h"
#include "net/ring.h"

/**
 * struct pvrdma_tx_slot - the driver's record of one transmit descriptor
 * @skb: the packet, if this is the last descriptor of an skb; otherwise NULL
 * @frame: the frame, if this is the descriptor of an XDP frame; otherwise NULL
 * @dma: the DMA address of the descriptor's bytes
 * @len: the number of bytes
 * @bql_bytes: the bytes that were reported to byte queue limits for @skb
 * @mapped: @dma is a mapping that must be undone; if false, it points into the data ring
 *
 * The driver frees packets by these records, and never reads a descriptor back from the ring.
 */
struct pvrdma_tx_slot {
	struct sk_buff *skb;
	struct xdp_frame *frame;
	dma_addr_t dma;
	u32 len;
	u32 bql_bytes;
	bool mapped;
};

/**
 * struct pvrdma_txq - a transmit queue
 * @nic: the device
 * @index: the queue's number
 * @stack_queue: the stack's queue, whose lock (__netif_tx_lock()) is "the transmit lock"
 * @xmit_counters: the counters that are written under the transmit lock
 * @poll_counters: the counters that the NAPI poll writes
 * @slots: a record for each descriptor of @ring
 * @data: the data ring, into which a short packet or a short linear part is copied
 * @ring: the descriptors that the device reads
 * @published: the index after the last packet that has been published
 * @deferred: the highest value that the driver has written to txNumDeferred in the current batch,
 *   or 0 if the batch is empty
 * @carries_xdp: an XDP frame has been sent since the start, so netpoll must not take completions
 * @comp: the completion ring
 * @next_to_clean: the index of the oldest slot that has not been completed
 * @completed: the number of good completions since the queue was started
 *
 * The caller sets the fields from @nic to @poll_counters before pvrdma_txq_alloc(). The transmit
 * lock guards @ring, @published, @deferred and @carries_xdp. While the queue runs, only its NAPI
 * poll writes @comp, @next_to_clean and @completed. The slots from @next_to_clean up to @published
 * belong to the poll and the others to the transmit path; each side passes slots to the other with
 * a store-release of its own index.
 */
struct pvrdma_txq {
	struct pvrdma_nic *nic;
	u32 index;
	struct netdev_queue *stack_queue;
	struct pvrdma_eth_counters *xmit_counters;
	struct pvrdma_eth_counters *poll_counters;

	struct pvrdma_tx_slot *slots;
	struct pvrdma_desc_ring data;

	struct pvrdma_desc_ring ring ____cacheline_aligned_in_smp;
	u32 published;
	u32 deferred;
	bool carries_xdp;

	struct pvrdma_desc_ring comp ____cacheline_aligned_in_smp;
	u32 next_to_clean;
	u32 completed;
};

int pvrdma_txq_alloc(struct pvrdma_txq *txq, const struct pvrdma_nic_config *config);
void pvrdma_txq_free(struct pvrdma_txq *txq);

/* pvrdma_txq_start() and pvrdma_txq_stop() need an inactive device. */
void pvrdma_txq_start(struct pvrdma_txq *txq);
void pvrdma_txq_stop(struct pvrdma_txq *txq);

netdev_tx_t pvrdma_txq_xmit(struct pvrdma_txq *txq, struct sk_buff *skb);
void pvrdma_txq_poll(struct pvrdma_txq *txq, int budget);
bool pvrdma_txq_has_work(const struct pvrdma_txq *txq);

/* XDP shares the ring with the stack, so both XDP functions take the transmit lock themselves. */
int pvrdma_txq_xmit_frames(struct pvrdma_txq *txq, struct xdp_frame **frames, int count);
int pvrdma_txq_queue_frame(struct pvrdma_txq *txq, struct xdp_frame *frame);

/* txdoorbell.c: the caller of the next three functions holds the transmit lock. */
void pvrdma_txq_add_to_batch(struct pvrdma_txq *txq, u32 wire_packets);
void pvrdma_txq_end_batch(struct pvrdma_txq *txq);
void pvrdma_txq_end_batch_unless_plugged(struct pvrdma_txq *txq);

/* txdoorbell.c: the NAPI poll calls the next three functions, without the transmit lock. */
void pvrdma_txq_lock_and_end_batch(struct pvrdma_txq *txq);

/**
 * pvrdma_tx_plug() - delay this CPU's transmit doorbells until the caller's poll ends
 * @nic: the device. The plug covers all its transmit queues, since the stack may pick any of them.
 *
 * Context: A NAPI poll, which must call pvrdma_tx_unplug() before it returns.
 */
void pvrdma_tx_plug(const struct pvrdma_nic *nic);

/**
 * pvrdma_tx_unplug() - end the caller's plug
 *
 * Context: The NAPI poll that called pvrdma_tx_plug().
 * Return: a bit for each transmit queue whose doorbell is waiting. The caller must pass each of
 *   those queues to pvrdma_txq_lock_and_end_batch().
 */
unsigned long pvrdma_tx_unplug(void);

#endif
