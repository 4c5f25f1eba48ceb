/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest RDMA core's interfaces for pinned memory on older kernels. */
#ifndef PVRDMA_COMPAT_RDMA_UMEM_H
#define PVRDMA_COMPAT_RDMA_UMEM_H

#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>

#include "compat/probed.h"

/* Calls ib_umem_get_va() or its older equivalent. EL 8 finds the device through @udata. */
static inline struct ib_umem *compat_umem_get_va(struct ib_device *ibdev, struct ib_udata *udata,
						 unsigned long addr, size_t size, int access)
{
#if defined(HAVE_RDMA_UMEM_GET_VA)
	return ib_umem_get_va(ibdev, addr, size, access);
#elif defined(HAVE_RDMA_UMEM_GET_UDATA)
	return ib_umem_get(udata, addr, size, access);
#else
	return ib_umem_get(ibdev, addr, size, access);
#endif
}

/*
 * Calls ib_umem_release() for a umem that may have outlived its user context. EL 8 finds the device
 * through umem->context but holds no reference on that context, so a temporary one is put there.
 */
static inline void compat_umem_release(struct ib_device *ibdev, struct ib_umem *umem)
{
#ifdef HAVE_RDMA_UMEM_GET_UDATA
	struct ib_ucontext stand_in = { .device = ibdev };

	if (umem)
		umem->context = &stand_in;
#endif
	ib_umem_release(umem);
}

/* Returns the umem's scatter table. An older RDMA core keeps the entry counts outside the table. */
static inline struct sg_table compat_umem_sgt(const struct ib_umem *umem)
{
#ifdef HAVE_RDMA_UMEM_SGT_APPEND
	return umem->sgt_append.sgt;
#else
	return (struct sg_table){
		.sgl = umem->sg_head.sgl,
		.nents = umem->nmap,
		.orig_nents = umem->sg_nents,
	};
#endif
}

/*
 * Without pinned dma-buf memory, the definitions below only let the driver's reg_user_mr_dmabuf op
 * compile. The op never runs, because compat_set_reg_dmabuf() does not install it.
 */
#ifndef HAVE_RDMA_UMEM_DMABUF_PINNED
struct compat_umem_dmabuf {
	struct ib_umem umem;
};

#define ib_umem_dmabuf compat_umem_dmabuf
#define ib_umem_dmabuf_get_pinned(...) ERR_PTR(-EOPNOTSUPP)
#endif

#endif
