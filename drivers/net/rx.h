/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A receive queue: two rings of buffers, a ring of completions and, optionally, a data ring.
 *
 * A packet starts in a buffer of the head ring and, if it is too long for that, continues in
 * buffers of the body ring. The device writes one completion for each buffer. It may put a short
 * packet in the data ring instead of the head buffer; the driver then copies the packet out and
 * offers the buffer again.
 */
#ifndef PVRDMA_NET_RX_H
#define PVRDMA_NET_RX_H

#include <linux/netdevice.h>
#include <net/xdp.h>

#include "net/counters.h"
#include "net/rxoffload.h"
#include "net/rxring.h"
#include "net/tx.h"

/**
 * struct pvrdma_rxq - a receive queue
 * @nic: the device
 * @index: the queue's number
 * @napi: the NAPI instance that polls the queue
 * @counters: the counters that the poll writes
 * @txq: the transmit queue that XDP_TX uses
 * @xdp_prog: the XDP program, or NULL. It may be replaced while the poll runs, but must be NULL
 *   unless the queue was allocated with &pvrdma_nic_config.xdp_buffers.
 * @comp: the completion ring, which has an entry for each buffer of both @rings
 * @rings: the buffer rings, indexed by &enum pvrdma_rx_ring_id
 * @data: the data ring, which has a slot for each head buffer; its size is 0 if there is none
 * @skb: the packet being assembled, whose last buffer is still to come, or NULL
 * @nbufs: the number of completions that @skb has had so far
 * @merge: what the first completion of @skb said about LRO
 * @discarding: the current packet has been dropped, or consumed by XDP, so its remaining
 *   completions are ignored
 * @completed: the number of good packets since the queue was started
 * @bad_in_a_row: the number of malformed completions since the last good packet
 * @xdp_transmitted: XDP_TX has queued a frame in this poll, so the batch of @txq must be ended
 * @xdp_redirected: XDP_REDIRECT has taken a frame in this poll, so xdp_do_flush() is due
 * @xdp_info: the queue's registration with the XDP core; registered only with XDP buffers
 *
 * The caller sets the fields from @nic to @xdp_prog before pvrdma_rxq_alloc(). While the queue
 * runs, only its NAPI poll writes the fields from @comp to @xdp_redirected. The health check reads
 * @comp, @completed and @bad_in_a_row without a lock.
 */
struct pvrdma_rxq {
	struct pvrdma_nic *nic;
	u32 index;
	struct napi_struct *napi;
	struct pvrdma_eth_counters *counters;
	struct pvrdma_txq *txq;
	struct bpf_prog *xdp_prog;

	struct pvrdma_desc_ring comp;
	struct pvrdma_rx_ring rings[PVRDMA_RX_RINGS];
	struct pvrdma_desc_ring data;
	struct sk_buff *skb;
	u32 nbufs;
	struct pvrdma_rx_merge merge;
	bool discarding;
	u32 completed;
	u32 bad_in_a_row;

	bool xdp_transmitted;
	bool xdp_redirected;
	struct xdp_rxq_info xdp_info;
};

int pvrdma_rxq_alloc(struct pvrdma_rxq *rxq, const struct pvrdma_nic_config *config);
void pvrdma_rxq_free(struct pvrdma_rxq *rxq);

/*
 * pvrdma_rxq_start() and pvrdma_rxq_stop() need an inactive device. After activation,
 * pvrdma_rxq_ring_doorbells() tells the device about the buffers.
 */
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
