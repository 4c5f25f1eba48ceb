/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A receive queue. */
#ifndef PVRDMA_NET_RX_H
#define PVRDMA_NET_RX_H

#include <linux/netdevice.h>

#include "net/counters.h"
#include "net/rxring.h"

struct pvrdma_rxq {
	/* Given by the owner, before pvrdma_rxq_alloc(). */
	struct pvrdma_nic *nic;
	u32 index;
	struct napi_struct *napi;
	struct pvrdma_eth_counters *counters;

	/* The rest belongs to the poll. */
	struct pvrdma_desc_ring comp;
	struct pvrdma_rx_ring rings[PVRDMA_RX_RINGS];
	struct sk_buff *skb; /* a packet whose last buffer is still to come */
	u32 nbufs; /* the completions that it has had */
	bool discarding; /* the rest of a packet that has been dropped and counted */
};

int pvrdma_rxq_alloc(struct pvrdma_rxq *rxq, const struct pvrdma_nic_config *config);
void pvrdma_rxq_free(struct pvrdma_rxq *rxq);

/* Both need the device inactive. Once it is active, pvrdma_rxq_kick() offers it the buffers. */
void pvrdma_rxq_start(struct pvrdma_rxq *rxq);
void pvrdma_rxq_stop(struct pvrdma_rxq *rxq);
void pvrdma_rxq_kick(struct pvrdma_rxq *rxq);

int pvrdma_rxq_poll(struct pvrdma_rxq *rxq, int budget);

#endif
