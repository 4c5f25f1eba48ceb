/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ring of WQEs that a kernel queue shares with the device. The queue's lock guards it. */
#ifndef PVRDMA_RDMA_ULP_WORK_RING_H
#define PVRDMA_RDMA_ULP_WORK_RING_H

#include <rdma/ib_verbs.h>

#include "dev/cmd.h"
#include "dev/ring.h"

struct pvrdma_adapter;
struct pvrdma_pd;

/*
 * A ULP's wr_id is a kernel pointer, so the device gets a cookie in its place: the number by
 * which the queue finds its record of the request, with this bit for a receive.
 */
#define PVRDMA_COOKIE_RECV BIT_ULL(32)

/* Of a kernel work queue, receive pool or CQ. docs/architecture.md has the transitions. */
enum pvrdma_queue_state {
	PVRDMA_QUEUE_OFFLINE, /* the device does not have the queue */
	PVRDMA_QUEUE_ONLINE,
	PVRDMA_QUEUE_PAUSED, /* the device is being told to destroy it; posts are only recorded */
	PVRDMA_QUEUE_CLOSED, /* its owner is destroying it, and wants no more completions */
};

/**
 * struct pvrdma_work_ring - a ring of WQEs, and its doorbell
 * @adapter: where it lives
 * @pd: whose DMA key its requests use
 * @buf: the pages of its QP or SRQ
 * @size: its slots, and the SGEs that fit each
 * @offset: of slot 0 in @buf
 * @stride: the bytes of a slot
 * @is_send: whether it is an SQ. The fields up to here are constant.
 * @producer: our end of the ring
 * @doorbell_offset: in the doorbell page
 * @doorbell: what to write there
 */
struct pvrdma_work_ring {
	struct pvrdma_adapter *adapter;
	const struct pvrdma_pd *pd;
	const struct pvrdma_buf *buf;
	struct pvrdma_queue_size size;
	u32 offset;
	u32 stride;
	bool is_send;
	struct pvrdma_producer producer;
	u32 doorbell_offset;
	u32 doorbell;
};

/* Gives the next free slot, which the caller fills and then stages. */
static inline int pvrdma_work_ring_next(struct pvrdma_work_ring *ring, void **slot)
{
	int index = pvrdma_producer_peek(&ring->producer);

	if (index < 0)
		return index == PVRDMA_RING_CORRUPT ? -EIO : -ENOMEM;

	*slot = pvrdma_buf_entry(ring->buf, ring->offset + index * ring->stride);
	return 0;
}

/* Returns the number of bytes that the SGEs cover. */
u64 pvrdma_work_ring_write_sges(const struct pvrdma_work_ring *ring, struct pvrdma_sge *to,
				const struct ib_sge *from, u32 num_sge);
int pvrdma_work_ring_stage_recv(struct pvrdma_work_ring *ring, u32 number,
				const struct ib_sge *sges, u32 num_sge);
/* If anything was staged, rings the doorbell or leaves it to the open batch. */
void pvrdma_work_ring_publish(struct pvrdma_work_ring *ring);

#endif
