// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Allocates the memory of queues: docs/abi/pvrdma-uverbs.md, 5. */

#include <sys/mman.h>
#include <unistd.h>

#include "provider.h"

static uint64_t pvrdma_buf_resource_type(const struct pvrdma_buf *buf)
{
	return (uint64_t)RDMA_DRIVER_VMW_PVRDMA << 32 | buf->kind;
}

static void pvrdma_buf_release(struct pvrdma_buf *buf)
{
	struct pvrdma_pd *pd = buf->allocator;

	if (pd)
		pd->parent.free(&pd->ibv, pd->parent.pd_context, buf->addr,
				pvrdma_buf_resource_type(buf));
	else
		munmap(buf->addr, buf->size);
	buf->addr = NULL;
}

static void *pvrdma_buf_obtain(struct pvrdma_buf *buf, struct pvrdma_pd *pd)
{
	void *addr;

	if (pd && pd->parent.alloc) {
		addr = pd->parent.alloc(&pd->ibv, pd->parent.pd_context, buf->size, getpagesize(),
					pvrdma_buf_resource_type(buf));
		if (addr != IBV_ALLOCATOR_USE_DEFAULT) {
			buf->allocator = pd;
			return addr ? memset(addr, 0, buf->size) : NULL;
		}
	}
	addr = mmap(NULL, buf->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return addr == MAP_FAILED ? NULL : addr;
}

/* Uses @pd's allocator, if there is a @pd and it has one. */
int pvrdma_buf_alloc(struct pvrdma_buf *buf, struct pvrdma_pd *pd, enum pvrdma_buf_kind kind,
		     uint64_t npages)
{
	if (npages > PVRDMA_MAX_REGION_SIZE / PVRDMA_PAGE_SIZE)
		return EINVAL;

	*buf = (struct pvrdma_buf){ .size = npages * PVRDMA_PAGE_SIZE, .kind = kind };
	buf->addr = pvrdma_buf_obtain(buf, pd);
	if (!buf->addr)
		return ENOMEM;

	/* An allocator must align the pages: the in-tree driver would silently drop an offset. */
	if ((uintptr_t)buf->addr % PVRDMA_PAGE_SIZE) {
		pvrdma_buf_release(buf);
		return EINVAL;
	}
	if (ibv_dontfork_range(buf->addr, buf->size)) {
		pvrdma_buf_release(buf);
		return ENOMEM;
	}
	return 0;
}

/* Accepts a zeroed buffer, and one whose allocation failed. */
void pvrdma_buf_free(struct pvrdma_buf *buf)
{
	if (!buf->addr)
		return;
	ibv_dofork_range(buf->addr, buf->size);
	pvrdma_buf_release(buf);
}
