/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The eventfds by which a function interrupts its guest. */
#ifndef MODEL_VECTORS_H
#define MODEL_VECTORS_H

#include <linux/vfio.h>

#include "base.h"

/* INTx, MSI and MSI-X, by VFIO's numbers. */
#define VECTOR_TYPES (VFIO_PCI_MSIX_IRQ_INDEX + 1)
#define MAX_VECTORS 65

struct vectors {
	uint32_t offered[VECTOR_TYPES];
	int eventfds[VECTOR_TYPES][MAX_VECTORS];
	bool intx_masked; /* from each INTx until QEMU has seen the guest serve it */
};

void vectors_init(struct vectors *vectors);
/* Takes over the descriptor, which is -1 to disconnect the vector. */
void vector_connect(struct vectors *vectors, uint32_t type, uint32_t vector, int eventfd);
void vectors_disconnect(struct vectors *vectors, uint32_t type);
bool vector_is_connected(const struct vectors *vectors, uint32_t type, uint32_t vector);
/* Does nothing if the vector is not connected, or is INTx and masked. */
void vector_signal(struct vectors *vectors, uint32_t type, uint32_t vector);

#endif
