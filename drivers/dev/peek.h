/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads what the device has written to a buffer that we know only by its DMA address. */
#ifndef PVRDMA_DEV_PEEK_H
#define PVRDMA_DEV_PEEK_H

#include <linux/types.h>

struct pvrdma_dev;

/**
 * pvrdma_peek() - copy from a buffer, in any context
 * @dev: the device, which has finished with the buffer
 * @to: receives the bytes
 * @from: what dma_map_single() gave for DMA_FROM_DEVICE; it must still be mapped
 * @size: no more than was mapped
 *
 * Return: false if the address does not lead to the kernel's memory.
 */
bool pvrdma_peek(struct pvrdma_dev *dev, void *to, dma_addr_t from, size_t size);

#endif
