// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The memory that an object lends to the device. */

#include <linux/highmem.h>
#include <linux/sched/signal.h>

#include "rdma/pvrdma.h"

static size_t pvrdma_umem_npages(struct ib_umem *umem)
{
	return umem ? ib_umem_num_dma_blocks(umem, PVRDMA_PAGE_SIZE) : 0;
}

/*
 * Writes the addresses of @umem's pages to @pdir, from entry @first_page on.
 *
 * It is unknown whether the device supports other page sizes (U13), so huge pages too are listed in
 * pieces of 4096 bytes. Taking those pieces one by one from the RDMA core's block iterator would be
 * a large part of the cost of a registration, so each DMA segment is written as one run.
 */
static void pvrdma_umem_fill_pdir(struct ib_umem *umem, struct pvrdma_pdir *pdir, u32 first_page)
{
	u32 end_page = first_page + pvrdma_umem_npages(umem);
	struct sg_table sgt = compat_umem_sgt(umem);
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_dma_sg(&sgt, sg, i) {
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

int pvrdma_memory_build_pdir(struct pvrdma_dev *dev, struct pvrdma_memory *memory)
{
	struct ib_umem *first = memory->umems[0], *second = memory->umems[1];
	struct pvrdma_pdir *pdir = &memory->buf.pdir;
	int err;

	err = pvrdma_pdir_alloc(dev, pdir, pvrdma_umem_npages(first) + pvrdma_umem_npages(second));
	if (err)
		return err;

	pvrdma_umem_fill_pdir(first, pdir, 0);
	if (second)
		pvrdma_umem_fill_pdir(second, pdir, pvrdma_umem_npages(first));
	return 0;
}

/*
 * Logs a failure to pin memory if RLIMIT_MEMLOCK caused it. The RDMA core's errno is the same as
 * for a lack of memory, so this repeats the core's test. The request was for @npages in all, of
 * which @npinned_already had been pinned before the failure.
 */
static void pvrdma_memory_log_memlock(struct ib_device *ibdev, enum pvrdma_limit limit, int err,
				      u64 npages, u64 npinned_already)
{
	u64 npinned = atomic64_read(&current->mm->pinned_vm) - npinned_already;
	u64 nallowed = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;
	const u32 kib = PAGE_SIZE / SZ_1K;

	if ((err != -ENOMEM && err != -EPERM) || npinned + npages <= nallowed ||
	    capable(CAP_IPC_LOCK))
		return;

	pvrdma_limit_report(
		&to_adapter(ibdev)->dev, limit,
		"asked to pin %llu KiB, but %llu KiB are pinned and RLIMIT_MEMLOCK is %llu KiB",
		npages * kib, npinned * kib, nallowed * kib);
}

struct ib_umem *pvrdma_memory_pin_region(struct ib_device *ibdev, struct ib_udata *udata, u64 addr,
					 u64 length, int access)
{
	struct ib_umem *umem = compat_umem_get_va(ibdev, udata, addr, length, access);

	if (IS_ERR(umem))
		pvrdma_memory_log_memlock(ibdev, PVRDMA_LIMIT_REGION_MEMLOCK, PTR_ERR(umem),
					  PFN_UP(offset_in_page(addr) + length), 0);
	return umem;
}

int pvrdma_memory_pin_rings(struct ib_device *ibdev, struct ib_udata *udata,
			    struct pvrdma_memory *memory, const struct pvrdma_user_ring *rings,
			    u32 nrings)
{
	u64 npages = 0;

	for (u32 i = 0; i < nrings; i++)
		npages += rings[i].npages;

	for (u32 i = 0; i < nrings; i++) {
		const struct pvrdma_user_ring *ring = &rings[i];
		struct ib_umem *umem;

		/* The device relies on the queue's size, so the buffer must hold the whole ring. */
		if (!IS_ALIGNED(ring->addr, PVRDMA_PAGE_SIZE) ||
		    ring->size / PVRDMA_PAGE_SIZE < ring->npages)
			return -EINVAL;

		umem = compat_umem_get_va(ibdev, udata, ring->addr, ring->npages * PVRDMA_PAGE_SIZE,
					  IB_ACCESS_LOCAL_WRITE);
		if (IS_ERR(umem)) {
			pvrdma_memory_log_memlock(ibdev, PVRDMA_LIMIT_QUEUE_MEMLOCK, PTR_ERR(umem),
						  npages, pvrdma_umem_npages(memory->umems[0]));
			return PTR_ERR(umem);
		}
		memory->umems[i] = umem;
	}
	return pvrdma_memory_build_pdir(&to_adapter(ibdev)->dev, memory);
}

void pvrdma_memory_mark_lost(struct pvrdma_memory *memory)
{
	struct pvrdma_queue_header *header;

	/* The quarantine has the memory if the device refused a destroy during its removal. */
	if (!memory->umems[0])
		return;

	header = kmap_local_page(sg_page(compat_umem_sgt(memory->umems[0]).sgl));
	/* A full barrier: the provider must see this mark before the next queue's, or any event. */
	smp_store_mb(header->fate, PVRDMA_QUEUE_LOST);
	kunmap_local(header);
}

void pvrdma_memory_free(struct pvrdma_dev *dev, struct pvrdma_memory *memory)
{
	struct ib_device *ibdev = &dev_to_adapter(dev)->ibdev;

	pvrdma_buf_free(dev, &memory->buf);
	compat_umem_release(ibdev, memory->umems[1]);
	compat_umem_release(ibdev, memory->umems[0]);
	if (memory->uar_index)
		pvrdma_uar_free(dev, memory->uar_index);
}
