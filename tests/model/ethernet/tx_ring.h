/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Takes packets from a TX ring and completes them: docs/abi/vmxnet3-device.md, 9 and 10. */
#ifndef MODEL_ETHERNET_TX_RING_H
#define MODEL_ETHERNET_TX_RING_H

#include "queue.h"

/* Not if it is stopped or hung. */
bool tx_ring_is_served(const struct tx_queue *queue);
bool tx_ring_has_packet(const struct tx_queue *queue);
/* Sends every packet that is valid, and returns how many. */
uint32_t tx_ring_drain(struct tx_queue *queue);

#endif
