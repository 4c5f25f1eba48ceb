/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The queues, as their descriptors set them up: docs/abi/vmxnet3-device.md, 6 and 7. */
#ifndef MODEL_ETHERNET_QUEUE_H
#define MODEL_ETHERNET_QUEUE_H

#include "packet.h"
#include "ring.h"

#define RX_RINGS 2

/* A descriptor as the device read it, which must stay so until its completion. */
struct tx_shadow {
	struct Vmxnet3_TxDesc descriptor;
	uint32_t slot_hash;
};

/* The first things that a driver writes for a packet. */
struct tx_glimpse {
	struct Vmxnet3_TxDesc descriptor;
	uint8_t slot[64];
	uint32_t deferred;
};

struct tx_queue {
	struct nic *nic;
	uint32_t number;
	/* These two outlive activations. */
	uint64_t packets;
	struct UPT1_TxStats stats;

	uint64_t descriptor;
	struct Vmxnet3_TxQueueConf conf;
	struct Vmxnet3_QueueStatus status;
	struct nic_ring ring;
	struct completions completions;
	struct tx_shadow *shadows;
	uint32_t uncompleted; /* descriptors, which end at the ring's next */
	bool hung;

	bool polling;
	uint64_t polling_until_ns;
	struct tx_glimpse glimpse;
	struct timer poll_timer;
};

struct rx_queue {
	struct nic *nic;
	uint32_t number;
	/* These two outlive activations. */
	uint64_t packets;
	struct UPT1_RxStats stats;

	uint64_t descriptor;
	struct Vmxnet3_RxQueueConf conf;
	struct Vmxnet3_QueueStatus status;
	struct nic_ring rings[RX_RINGS];
	struct completions completions;
	bool wants_doorbells;
	bool rung[RX_RINGS];
	uint32_t doorbells[RX_RINGS];
};

void queues_init(struct nic *nic);
int queues_open(struct nic *nic);
void queues_close(struct nic *nic);
uint32_t queues_write_status(struct nic *nic);
uint32_t queues_write_stats(struct nic *nic);

struct Vmxnet3_TxQueueCtrl *tx_queue_control(const struct tx_queue *queue);
/* The data slot that belongs to a descriptor. */
uint64_t tx_queue_slot(const struct tx_queue *queue, uint32_t index);

/* Stops the queue until the next activation, and tells the driver. */
void tx_queue_stop(struct tx_queue *queue, enum vmxnet3_queue_error error);
void rx_queue_stop(struct rx_queue *queue, enum vmxnet3_queue_error error);

/* Adds to the counters of a block of statistics, whose unicast packets are at @unicast. */
void stats_count(__le64 *unicast, enum cast cast, uint32_t packets, uint32_t bytes);

#endif
