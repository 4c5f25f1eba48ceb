// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "context.h"
#include "device.h"

static int open_ring(struct device *dev, struct event_ring *events,
		     const struct pvrdma_ring_page_info *info, uint32_t entry_size)
{
	int err;

	if (info->num_pages != PVRDMA_NUM_RING_PAGES)
		return complain(dev, "an event ring of %u pages (U18)", info->num_pages);
	err = pages_load(dev, &events->pages, info->pdir_dma, info->num_pages);
	if (err)
		return err;

	ring_expect_zeroed(dev, KERNEL_CONTEXT, &events->pages);
	events->ring = (struct ring){
		.dev = dev,
		.pages = &events->pages,
		.role = RING_REPORT,
		.first_page = 1,
		/* The stock driver's masks reach only the first data page. */
		.nslots = PVRDMA_PAGE_SIZE / entry_size,
		.stride = entry_size,
	};
	return 0;
}

int events_open(struct device *dev)
{
	int err = open_ring(dev, &dev->async, &dev->shared.async_ring_pages,
			    sizeof(struct pvrdma_eqe));

	if (!err)
		err = open_ring(dev, &dev->notifications, &dev->shared.cq_ring_pages,
				sizeof(struct pvrdma_cqne));
	if (err)
		events_close(dev);
	return err;
}

void events_close(struct device *dev)
{
	pages_free(&dev->async.pages);
	pages_free(&dev->notifications.pages);
}

/* A full ring is overwritten, as it would be by a device that shares the stock driver's test. */
static void post(struct ring *ring, const void *entry, uint32_t cause)
{
	uint32_t head;

	if (!ring_read_guest_index(ring, &head))
		return;
	if (ring_distance(ring, head, ring->own_index) == ring->nslots)
		note(ring->dev, "the event ring of %u slots overran", ring->nslots);
	memcpy(ring_slot(ring, ring->own_index), entry, ring->stride);
	ring_advance(ring, 1);
	irq_raise(ring->dev, cause);
}

void event_raise(struct device *dev, uint32_t type, uint32_t info)
{
	post(&dev->async.ring, &(struct pvrdma_eqe){ type, info }, PVRDMA_INTR_CAUSE_ASYNC);
}

void event_notify_cq(struct device *dev, uint32_t handle)
{
	post(&dev->notifications.ring, &(struct pvrdma_cqne){ handle }, PVRDMA_INTR_CAUSE_CQ);
}
