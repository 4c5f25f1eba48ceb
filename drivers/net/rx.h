/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A receive queue. */
#ifndef PVRDMA_NET_RX_H
#define PVRDMA_NET_RX_H

#include <linux/netdevice.h>
#include <net/xdp.h>

#include "net/counters.h"
#include "net/rxoffload.h"
#include "net/rxring.h"
#include "net/tx.h"

struct pvrdma_rxq {
	/* Given by the owner, before pvrdma_rxq_alloc(). */
	struct pvrdma_nic *nic;
	u32 index;
	struct napi_struct *napi;
	struct pvrdma_eth_counters *counters;
	struct pvrdma_txq *txq; /* for XDP_TX */
	/* The owner may replace this at any time, but sets one only if the buffers suit XDP. */
	struct bpf_prog *xdp_prog;

	/* The rest belongs to the poll. */
	struct pvrdma_desc_ring comp;
	struct pvrdma_rx_ring rings[PVRDMA_RX_RINGS];
	struct pvrdma_desc_ring data; /* a slot for each head buffer; or none, with size 0 */
	struct sk_buff *skb; /* a packet whose last buffer is still to come */
	u32 nbufs; /* the completions that it has had */
	struct pvrdma_rx_merge merge; /* what the first of them said */
	bool discarding; /* the rest of a packet that has been dropped, or taken by XDP */
	u32 completed; /* good packets since it was started */
	u32 bad_in_a_row; /* bad completions since the last of those */

	/* What XDP has left to be done at the end of the poll. */
	bool xdp_transmitted;
	bool xdp_redirected;
	struct xdp_rxq_info xdp_info;
};

int pvrdma_rxq_alloc(struct pvrdma_rxq *rxq, const struct pvrdma_nic_config *config);
void pvrdma_rxq_free(struct pvrdma_rxq *rxq);

/* Both need the device inactive. Once it is active, pvrdma_rxq_ring_doorbells() offers it the
 * buffers. */
void pvrdma_rxq_start(struct pvrdma_rxq *rxq);
void pvrdma_rxq_stop(struct pvrdma_rxq *rxq);
void pvrdma_rxq_ring_doorbells(struct pvrdma_rxq *rxq);

int pvrdma_rxq_poll(struct pvrdma_rxq *rxq, int budget);
bool pvrdma_rxq_has_work(const struct pvrdma_rxq *rxq);

/* rxxdp.c */
int pvrdma_rxq_register_xdp(struct pvrdma_rxq *rxq);
bool pvrdma_rxq_run_xdp(struct pvrdma_rxq *rxq, struct bpf_prog *prog, struct xdp_buff *xdp);
void pvrdma_rxq_finish_xdp(struct pvrdma_rxq *rxq);

#endif
