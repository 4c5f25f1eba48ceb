/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A stand-in for function 0 that insists on what QEMU forgives, and does what QEMU never does:
 * docs/abi/vmxnet3-device.md, section 25. A broken rule fails the test.
 */
#ifndef HOST_H
#define HOST_H

#include "hw/vmxnet3_hw.h"

#define HOST_MAX_FRAME (65535 + ETH_HLEN)

struct host_ring {
	void *entries;
	u32 size;
	u32 next;
	bool gen;
};

struct host_queue {
	struct Vmxnet3_TxQueueDesc *tx_desc;
	struct Vmxnet3_RxQueueDesc *rx_desc;
	struct host_ring tx, tx_comp, rx[2], rx_comp;
	u32 tx_doorbells, tx_prod;
	u32 rx_doorbells[2], rx_prod[2];
	u32 tx_error, rx_error;
};

/* A packet as the host read it from a transmit ring. */
struct host_packet {
	u8 data[HOST_MAX_FRAME];
	u32 len, first_len, ndescs, last_index;
	u32 word2, word3; /* of its first descriptor */
	bool from_data_ring;
};

extern struct host {
	u8 bars[2][4096];

	/* Settings. */
	u32 revisions, conf_intr, link;
	int refusals; /* how many activations to refuse */
	u64 rx_out_of_buffers;

	/* State. */
	struct pci_dev pdev;
	bool selected[2], active, line_asserted;
	u32 activations, mtu, nqueues, result;
	u64 area_dma;
	struct Vmxnet3_DriverShared *area;
	u8 mac[ETH_ALEN];
	bool masked[VMXNET3_MAX_INTRS];
	struct host_queue queues[VMXNET3_MAX_TX_QUEUES];

	/* As last loaded by a command. */
	u64 features;
	u32 rx_mode, ngroups;
	u8 groups[64][ETH_ALEN];
	__le32 vlans[VMXNET3_VFT_SIZE];
	struct UPT1_RSSConf rss;
} host;

extern const u8 host_perm_mac[ETH_ALEN];

/* Interrupts, which must be enabled, and runs the handler. */
void host_interrupt(u32 intr);

bool host_has_packet(u32 queue);
const struct host_packet *host_take_packet(u32 queue);
void host_complete_tx(u32 queue, u32 index);

/* Takes the next buffer of a receive ring, which must be armed. Returns its index. */
u32 host_take_buffer(u32 queue, u32 ring, u8 **buffer, u32 *capacity);
void host_complete_rx(u32 queue, u32 word0, u32 hash, u32 word2, u32 word3);

#endif
