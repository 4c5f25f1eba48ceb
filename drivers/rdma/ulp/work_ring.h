/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The ring of WQEs that a work queue or a pool shares with the device. The functions here need the
 * lock of that work queue or pool.
 */
#ifndef PVRDMA_RDMA_ULP_WORK_RING_H
#define PVRDMA_RDMA_ULP_WORK_RING_H

#include <rdma/ib_verbs.h>

#include "dev/cmd.h"
#include "dev/ring.h"

struct pvrdma_adapter;
struct pvrdma_pd;

/*
 * A kernel ULP's wr_id is usually a kernel pointer, which the device must not be able to corrupt.
 * So the device gets a cookie in its place, and returns the cookie in the CQE. The low 32 bits are
 * the WR's number, by which the queue finds its record of the WR. This bit is set for a receive.
 */
#define PVRDMA_COOKIE_RECV BIT_ULL(32)

/**
 * enum pvrdma_queue_state - the state of a work queue, a pool or a kernel CQ
 * @PVRDMA_QUEUE_OFFLINE: the device does not have the queue. A work queue flushes its WRs in
 *	software, and a pool keeps its receives.
 * @PVRDMA_QUEUE_ONLINE: the device has the queue, and its ring is in use
 * @PVRDMA_QUEUE_PAUSED: the device is being told to destroy the work queue's QP. Posts are only
 *	recorded.
 * @PVRDMA_QUEUE_CLOSED: the owner is destroying the work queue's QP, and wants no more completions
 *
 * A pool or a CQ is only ever offline or online. docs/architecture.md has the transitions.
 */
enum pvrdma_queue_state {
	PVRDMA_QUEUE_OFFLINE,
	PVRDMA_QUEUE_ONLINE,
	PVRDMA_QUEUE_PAUSED,
	PVRDMA_QUEUE_CLOSED,
};

/**
 * struct pvrdma_work_ring - a ring of WQEs, and its doorbell
 * @adapter: the adapter
 * @pd: the PD of the QP or SRQ. Its current DMA key replaces %PVRDMA_DMA_LKEY in each SGE.
 * @buf: the pages of the QP or SRQ
 * @size: the number of slots, and the most SGEs in each
 * @offset: the offset of slot 0 in @buf, in bytes from the end of the header page
 * @stride: the size of a slot in bytes
 * @is_send: whether this is the ring of a send queue
 * @producer: the driver's end of the ring
 * @doorbell_offset: where in the doorbell page to ring
 * @doorbell: the value to write there: the queue's current handle and the SEND or RECV bit
 *
 * The lock of the work queue or pool guards @producer and @doorbell. The other fields are constant.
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

/*
 * Finds the next free slot, which the caller fills and then stages. Returns 0, -ENOMEM if the ring
 * is full, or -EIO if the device's head is corrupt.
 */
static inline int pvrdma_work_ring_next(struct pvrdma_work_ring *ring, void **slot)
{
	int index = pvrdma_producer_peek(&ring->producer);

	if (index < 0)
		return index == PVRDMA_RING_CORRUPT ? -EIO : -ENOMEM;

	*slot = pvrdma_buf_entry(ring->buf, ring->offset + index * ring->stride);
	return 0;
}

/* Converts SGEs to the device's format, and returns the number of bytes that they cover. */
u64 pvrdma_work_ring_write_sges(const struct pvrdma_work_ring *ring, struct pvrdma_sge *to,
				const struct ib_sge *from, u32 num_sge);
/* Stages a WQE for the receive with this @number. Fails as pvrdma_work_ring_next() does. */
int pvrdma_work_ring_stage_recv(struct pvrdma_work_ring *ring, u32 number,
				const struct ib_sge *sges, u32 num_sge);
/* Publishes the staged WQEs, if any, and rings the doorbell or leaves it waiting in a batch. */
void pvrdma_work_ring_publish(struct pvrdma_work_ring *ring);

#endif
