/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A transmit queue. */
#ifndef PVRDMA_NET_TX_H
#define PVRDMA_NET_TX_H

#include <linux/netdevice.h>

#include "net/counters.h"
#include "net/nic.h"
#include "net/ring.h"

/* The driver's record of a descriptor: the ring itself is never read back. */
struct pvrdma_tx_slot {
	/* A packet's last descriptor has one of these, and the others have neither. */
	struct sk_buff *skb;
	struct xdp_frame *frame;
	dma_addr_t dma;
	u32 len;
	u32 bql_bytes; /* what byte queue limits were told of the skb */
	bool mapped; /* otherwise it points into the data ring */
};

struct pvrdma_txq {
	/* Given by the owner, before pvrdma_txq_alloc(). */
	struct pvrdma_nic *nic;
	u32 index;
	struct netdev_queue *stack_queue;
	struct pvrdma_eth_counters *xmit_counters;
	struct pvrdma_eth_counters *poll_counters;

	struct pvrdma_tx_slot *slots;
	struct pvrdma_desc_ring data;

	/* Written under the stack's lock for the queue. */
	struct pvrdma_desc_ring ring ____cacheline_aligned_in_smp;
	u32 published; /* the end of the slots that are ready to be completed */
	u32 deferred; /* the most that txNumDeferred has been in this batch */
	bool carries_xdp;

	/* Written by the poll. */
	struct pvrdma_desc_ring comp ____cacheline_aligned_in_smp;
	u32 next_to_clean; /* the oldest slot that has not been completed */
	u32 completed; /* completions since it was started */
};

int pvrdma_txq_alloc(struct pvrdma_txq *txq, const struct pvrdma_nic_config *config);
void pvrdma_txq_free(struct pvrdma_txq *txq);

/* Both need the device inactive. */
void pvrdma_txq_start(struct pvrdma_txq *txq);
void pvrdma_txq_stop(struct pvrdma_txq *txq);

netdev_tx_t pvrdma_txq_xmit(struct pvrdma_txq *txq, struct sk_buff *skb);
void pvrdma_txq_poll(struct pvrdma_txq *txq, int budget);
bool pvrdma_txq_has_work(const struct pvrdma_txq *txq);

/* XDP shares the ring with the stack. These take the stack's lock for the queue. */
int pvrdma_txq_xmit_frames(struct pvrdma_txq *txq, struct xdp_frame **frames, int count);
int pvrdma_txq_queue_frame(struct pvrdma_txq *txq, struct xdp_frame *frame);

/* The rest is in txdoorbell.c. These need the stack's lock for the queue. */
void pvrdma_txq_add_to_batch(struct pvrdma_txq *txq, u32 wire_packets);
void pvrdma_txq_end_batch(struct pvrdma_txq *txq);
void pvrdma_txq_end_batch_unless_plugged(struct pvrdma_txq *txq);

/* These are for the poll, which must not hold that lock. */
void pvrdma_txq_lock_and_end_batch(struct pvrdma_txq *txq);
void pvrdma_tx_plug(const struct pvrdma_nic *nic);
unsigned long pvrdma_tx_unplug(void);

#endif
