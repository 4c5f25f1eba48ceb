/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A receive queue, with the host's side and the stack's side of it. */
#ifndef NET_RX_HOST_H
#define NET_RX_HOST_H

#include "net/rx.h"
#include "net_fixture.h"

#define SOP VMXNET3_RCD_SOP
#define EOP VMXNET3_RCD_EOP
#define TCP4_GOOD (VMXNET3_RCD_TUC | VMXNET3_RCD_TCP | VMXNET3_RCD_V4 | VMXNET3_RCD_IPC)
#define HASH 0x12345678

/* The words of a completion, or the bits to add to them. */
struct words {
	u32 word0, word1, word2, word3;
};

#define WORDS(...) ((struct words){ __VA_ARGS__ })

extern struct rx_host {
	struct pvrdma_rxq rxq;
	struct napi_struct napi;
	struct Vmxnet3_RxQueueDesc *desc;
	struct host_ring rings[PVRDMA_RX_RINGS], comp;
} rx;

int rx_init(struct kunit *test);
void rx_exit(struct kunit *test);
/* Allocates the queue again, after a change to the fixture. */
void rx_rebuild(struct kunit *test);

u32 host_fill(struct kunit *test, u32 ring, u32 offset, u32 *len);
void host_complete_rx(struct words words);
void host_complete_buffer(struct kunit *test, u32 ring, u32 ends, u32 len);
void host_post_frame(struct kunit *test, u32 frame_len, struct words first, struct words last);

u32 rx_poll(struct kunit *test);
const struct sk_buff *expect_frame(struct kunit *test, u32 len);
const struct sk_buff *receive(struct kunit *test, u32 len, struct words last);

#endif
