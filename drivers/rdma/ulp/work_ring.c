// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The ring of WQEs that a work queue or a pool shares with the device. */

#include "rdma/pvrdma.h"

u64 pvrdma_work_ring_write_sges(const struct pvrdma_work_ring *ring, struct pvrdma_sge *to,
				const struct ib_sge *from, u32 num_sge)
{
	u32 dma_lkey = READ_ONCE(ring->pd->dma_lkey);
	u64 length = 0;

	for (u32 i = 0; i < num_sge; i++) {
		to[i].addr = cpu_to_le64(from[i].addr);
		to[i].length = cpu_to_le32(from[i].length);
		to[i].lkey = cpu_to_le32(from[i].lkey == PVRDMA_DMA_LKEY ? dma_lkey : from[i].lkey);
		length += from[i].length;
	}
	return length;
}

int pvrdma_work_ring_stage_recv(struct pvrdma_work_ring *ring, u32 number,
				const struct ib_sge *sges, u32 num_sge)
{
	struct pvrdma_rq_wqe_hdr *hdr;
	void *slot;
	int err;

	err = pvrdma_work_ring_next(ring, &slot);
	if (err)
		return err;

	hdr = slot;
	*hdr = (struct pvrdma_rq_wqe_hdr){
		.wr_id = cpu_to_le64(PVRDMA_COOKIE_RECV | number),
		.num_sge = cpu_to_le32(num_sge),
	};
	pvrdma_work_ring_write_sges(ring, (struct pvrdma_sge *)(hdr + 1), sges, num_sge);
	pvrdma_producer_stage(&ring->producer);
	return 0;
}

void pvrdma_work_ring_publish(struct pvrdma_work_ring *ring)
{
	if (pvrdma_producer_publish(&ring->producer) && !pvrdma_batch_add(ring))
		pvrdma_ring_doorbell(ring->adapter, ring->doorbell_offset, ring->doorbell);
}
