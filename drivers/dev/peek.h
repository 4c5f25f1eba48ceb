/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads what the device has written to a buffer that we know only by its DMA address. */
#ifndef PVRDMA_DEV_PEEK_H
#define PVRDMA_DEV_PEEK_H

#include <linux/types.h>

struct pvrdma_dev;

/**
 * pvrdma_peek() - copy from a buffer that is known only by its DMA address
 * @dev: the device, which must have finished writing to the buffer
 * @to: receives the bytes
 * @from: an address from dma_map_single() with DMA_FROM_DEVICE. It must still be mapped.
 * @size: the number of bytes to copy, which must be no more than were mapped
 *
 * Context: Any context.
 * Return: true, or false with nothing copied if @from does not lead to the kernel's memory.
 */
bool pvrdma_peek(struct pvrdma_dev *dev, void *to, dma_addr_t from, size_t size);

#endif
