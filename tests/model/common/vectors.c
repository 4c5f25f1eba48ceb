// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/eventfd.h>
#include <unistd.h>

#include "vectors.h"

void vectors_init(struct vectors *vectors)
{
	memset(vectors->eventfds, -1, sizeof(vectors->eventfds));
}

bool vector_is_connected(const struct vectors *vectors, uint32_t type, uint32_t vector)
{
	return vectors->eventfds[type][vector] >= 0;
}

void vector_connect(struct vectors *vectors, uint32_t type, uint32_t vector, int eventfd)
{
	if (vector_is_connected(vectors, type, vector))
		close(vectors->eventfds[type][vector]);
	vectors->eventfds[type][vector] = eventfd;
	vectors->intx_masked = false;
}

void vectors_disconnect(struct vectors *vectors, uint32_t type)
{
	for (uint32_t vector = 0; vector < vectors->offered[type]; vector++)
		vector_connect(vectors, type, vector, -1);
}

void vector_signal(struct vectors *vectors, uint32_t type, uint32_t vector)
{
	if (type == VFIO_PCI_INTX_IRQ_INDEX) {
		if (vectors->intx_masked)
			return;
		vectors->intx_masked = true;
	}
	if (vector_is_connected(vectors, type, vector))
		eventfd_write(vectors->eventfds[type][vector], 1);
}
