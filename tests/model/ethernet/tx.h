/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Doorbells, and a host that polls: docs/abi/vmxnet3-device.md, 11. */
#ifndef MODEL_ETHERNET_TX_H
#define MODEL_ETHERNET_TX_H

#include "queue.h"

void tx_doorbell(struct tx_queue *queue, uint32_t value);

#endif
