/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Adapts the ops that create CQs and MRs to an older RDMA core. */
#ifndef PVRDMA_COMPAT_RDMA_OPS_H
#define PVRDMA_COMPAT_RDMA_OPS_H

#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "compat/probed.h"

/*
 * Each macro below takes a function with an op's newest signature, and defines
 * <function>_op with the signature that this kernel has.
 */
struct ib_dmah;

static inline struct uverbs_attr_bundle *compat_bundle_of(struct ib_udata *udata)
{
	return udata ? container_of(udata, struct uverbs_attr_bundle, driver_udata) : NULL;
}

#ifdef HAVE_RDMA_CREATE_CQ_BUNDLE
#define COMPAT_CREATE_CQ_OP(fn)                                                  \
	static int fn##_op(struct ib_cq *cq, const struct ib_cq_init_attr *attr, \
			   struct uverbs_attr_bundle *attrs)                     \
	{                                                                        \
		return fn(cq, attr, attrs);                                      \
	}
#else
#define COMPAT_CREATE_CQ_OP(fn)                                                  \
	static int fn##_op(struct ib_cq *cq, const struct ib_cq_init_attr *attr, \
			   struct ib_udata *udata)                               \
	{                                                                        \
		return fn(cq, attr, compat_bundle_of(udata));                    \
	}
#endif

#ifdef HAVE_RDMA_DMAH
#define COMPAT_REG_USER_MR_OP(fn)                                                              \
	static struct ib_mr *fn##_op(struct ib_pd *pd, u64 start, u64 length, u64 iova,        \
				     int access, struct ib_dmah *dmah, struct ib_udata *udata) \
	{                                                                                      \
		return fn(pd, start, length, iova, access, dmah, udata);                       \
	}
#else
#define COMPAT_REG_USER_MR_OP(fn)                                                       \
	static struct ib_mr *fn##_op(struct ib_pd *pd, u64 start, u64 length, u64 iova, \
				     int access, struct ib_udata *udata)                \
	{                                                                               \
		return fn(pd, start, length, iova, access, NULL, udata);                \
	}
#endif

#if !defined(HAVE_RDMA_UMEM_DMABUF_PINNED)
#define COMPAT_REG_DMABUF_OP(fn)
#elif defined(HAVE_RDMA_DMAH)
#define COMPAT_REG_DMABUF_OP(fn)                                                                 \
	static struct ib_mr *fn##_op(struct ib_pd *pd, u64 offset, u64 length, u64 iova, int fd, \
				     int access, struct ib_dmah *dmah,                           \
				     struct uverbs_attr_bundle *attrs)                           \
	{                                                                                        \
		return fn(pd, offset, length, iova, fd, access, dmah, attrs);                    \
	}
#elif defined(HAVE_RDMA_DMABUF_BUNDLE)
#define COMPAT_REG_DMABUF_OP(fn)                                                                 \
	static struct ib_mr *fn##_op(struct ib_pd *pd, u64 offset, u64 length, u64 iova, int fd, \
				     int access, struct uverbs_attr_bundle *attrs)               \
	{                                                                                        \
		return fn(pd, offset, length, iova, fd, access, NULL, attrs);                    \
	}
#else
#define COMPAT_REG_DMABUF_OP(fn)                                                                 \
	static struct ib_mr *fn##_op(struct ib_pd *pd, u64 offset, u64 length, u64 iova, int fd, \
				     int access, struct ib_udata *udata)                         \
	{                                                                                        \
		return fn(pd, offset, length, iova, fd, access, NULL, compat_bundle_of(udata));  \
	}
#endif

#ifdef HAVE_RDMA_UMEM_DMABUF_PINNED
#define compat_set_reg_dmabuf(ibdev, op) ((ibdev)->ops.reg_user_mr_dmabuf = (op))
#else
#define compat_set_reg_dmabuf(...)
#endif

#endif
