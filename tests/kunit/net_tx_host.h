/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A transmit queue, with the stack's side and the host's side of it. */
#ifndef NET_TX_HOST_H
#define NET_TX_HOST_H

#include "net/tx.h"
#include "net_fixture.h"

#define MSS 1400

/* A packet as the host read it from the ring. */
struct host_packet {
	u8 data[MAX_FRAME];
	u32 len, first_len, ndescs, last_index;
	u32 word2, word3; /* of its first descriptor */
	bool from_data_ring;
};

extern struct tx_host {
	struct pvrdma_txq txq;
	struct Vmxnet3_TxQueueDesc *desc;
	struct host_ring ring, comp;
	u32 live_skbs;
} tx;

int tx_init(struct kunit *test);
void tx_exit(struct kunit *test);
/* Allocates the queue again, after a change to the fixture. */
void tx_rebuild(struct kunit *test);

/* Makes an skb from the start of fixture.frame, with a linear part and fragments of equal size. */
struct sk_buff *make_skb(struct kunit *test, u32 linear, u32 nfrags, u32 frag_size);
struct sk_buff *make_tcp(struct kunit *test, bool v6, u32 nfrags, u32 frag_size);
struct sk_buff *make_tso(struct kunit *test, bool v6, u32 nfrags, u32 frag_size);

netdev_tx_t try_transmit(struct sk_buff *skb, bool more);
void transmit(struct kunit *test, struct sk_buff *skb, bool more);
void tx_poll(void);

bool host_has_packet(void);
const struct host_packet *host_take_packet(struct kunit *test);
void host_complete_tx(u32 index);

/* Transmits a packet, has the host take and complete it, and polls. */
const struct host_packet *send_through(struct kunit *test, struct sk_buff *skb);

static inline u32 take_tx_doorbell(void)
{
	return take_pt_reg(VMXNET3_REG_TXPROD, QUEUE);
}

#endif
