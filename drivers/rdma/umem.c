// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Pins user memory and lists it for the device. */

#include "rdma/verbs.h"

/*
 * Huge pages too are listed in pieces of 4096 bytes (U13). Taking those one by one from
 * the core's block iterator would be a large part of the cost of a registration.
 */
void pvrdma_umem_list(struct ib_umem *umem, struct pvrdma_pdir *pdir, u32 first_page)
{
	u32 end_page = first_page + ib_umem_num_dma_blocks(umem, PVRDMA_PAGE_SIZE);
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_dma_sg(&umem->sgt_append.sgt, sg, i) {
		u64 start = sg_dma_address(sg);
		u64 end = ALIGN(start + sg_dma_len(sg), PVRDMA_PAGE_SIZE);
		u32 npages;

		/* A later segment that starts within a page continues the one before it. */
		start = i ? ALIGN(start, PVRDMA_PAGE_SIZE) : ALIGN_DOWN(start, PVRDMA_PAGE_SIZE);
		npages = min_t(u64, (end - start) / PVRDMA_PAGE_SIZE, end_page - first_page);
		pvrdma_pdir_set(pdir, first_page, start, npages);
		first_page += npages;
	}
}

/* The device works from the ring's geometry, so the program's buffer must hold all of it. */
int pvrdma_umem_pin_ring(struct ib_device *ibdev, u64 addr, u32 size, u32 npages,
			 struct ib_umem **umem)
{
	struct ib_umem *pinned;

	if (!IS_ALIGNED(addr, PVRDMA_PAGE_SIZE) || size / PVRDMA_PAGE_SIZE < npages)
		return -EINVAL;

	pinned = ib_umem_get_va(ibdev, addr, npages * PVRDMA_PAGE_SIZE, IB_ACCESS_LOCAL_WRITE);
	if (IS_ERR(pinned))
		return PTR_ERR(pinned);

	*umem = pinned;
	return 0;
}

/* Makes a queue that starts with the pages of @umem, or one in kernel memory if that is NULL. */
int pvrdma_queue_alloc(struct pvrdma_adapter *adapter, struct pvrdma_buf *buf, u32 npages,
		       struct ib_umem *umem)
{
	int err;

	if (!umem)
		return pvrdma_buf_alloc(&adapter->dev, buf, npages);

	err = pvrdma_pdir_alloc(&adapter->dev, &buf->pdir, npages);
	if (!err)
		pvrdma_umem_list(umem, &buf->pdir, 0);
	return err;
}
