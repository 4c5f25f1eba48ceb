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
	struct sk_buff *skb; /* on a packet's last descriptor only */
	dma_addr_t dma;
	u32 len;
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
	u32 head; /* the end of the slots that are ready to be completed */
	bool doorbell_due;

	/* Written by the poll. */
	struct pvrdma_desc_ring comp ____cacheline_aligned_in_smp;
	u32 tail; /* the oldest slot that has not been completed */
};

int pvrdma_txq_alloc(struct pvrdma_txq *txq, const struct pvrdma_nic_config *config);
void pvrdma_txq_free(struct pvrdma_txq *txq);

/* Both need the device inactive. */
void pvrdma_txq_start(struct pvrdma_txq *txq);
void pvrdma_txq_stop(struct pvrdma_txq *txq);

netdev_tx_t pvrdma_txq_xmit(struct pvrdma_txq *txq, struct sk_buff *skb);
void pvrdma_txq_poll(struct pvrdma_txq *txq, int budget);

#endif
