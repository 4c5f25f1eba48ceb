/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest RDMA core's interfaces on older kernels. */
#ifndef PVRDMA_COMPAT_RDMA_H
#define PVRDMA_COMPAT_RDMA_H

#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "compat/compat.h"

#ifndef HAVE_RDMA_UMEM_GET_VA
#define ib_umem_get_va ib_umem_get
#endif

static inline int compat_udata_in(struct ib_udata *udata, void *req, size_t size, size_t min_size)
{
	int err;

	if (udata->inlen < min_size)
		return -EINVAL;

	err = copy_struct_from_user(req, size, udata->inbuf, udata->inlen);
	return err == -E2BIG ? -EOPNOTSUPP : err;
}

static inline int compat_udata_out(struct ib_udata *udata, const void *resp, size_t size)
{
	size_t length = min(size, udata->outlen);

	if (copy_to_user(udata->outbuf, resp, length) ||
	    clear_user(udata->outbuf + length, udata->outlen - length))
		return -EFAULT;
	return 0;
}

#ifndef ib_copy_validate_udata_in
#define ib_copy_validate_udata_in(udata, req, last_member) \
	compat_udata_in(udata, &(req), sizeof(req), offsetofend(typeof(req), last_member))
#endif

#ifndef ib_respond_udata
#define ib_respond_udata(udata, resp) compat_udata_out(udata, &(resp), sizeof(resp))
#endif

#ifndef HAVE_RDMA_IS_UDATA_IN_EMPTY
static inline int ib_is_udata_in_empty(struct ib_udata *udata)
{
	return !udata || ib_is_udata_cleared(udata, 0, udata->inlen) ? 0 : -EOPNOTSUPP;
}
#endif

#ifndef HAVE_RDMA_NO_UDATA_IO
static inline int ib_no_udata_io(struct ib_udata *udata)
{
	if (udata && udata->outlen && clear_user(udata->outbuf, udata->outlen))
		return -EFAULT;
	return ib_is_udata_in_empty(udata);
}
#endif

/* Newer cores send port events themselves, unless the driver has this op. */
#ifdef HAVE_RDMA_REPORT_PORT_EVENT
static inline void compat_ignore_port_event(struct ib_device *ibdev, struct net_device *netdev,
					    unsigned long event)
{
}

static inline void compat_driver_sends_port_events(struct ib_device *ibdev)
{
	ibdev->ops.report_port_event = compat_ignore_port_event;
}
#else
static inline void compat_driver_sends_port_events(struct ib_device *ibdev)
{
}
#endif

/*
 * An older ib_free_cq() cancels its work item while the CQ can still raise an event, which would
 * queue it again. A driver whose events are not in step with its interrupts must cancel it anew.
 */
#ifdef HAVE_RDMA_PRE_DESTROY_CQ
static inline void compat_set_pre_destroy_cq(struct ib_device *ibdev, int (*op)(struct ib_cq *cq))
{
	ibdev->ops.pre_destroy_cq = op;
}

static inline void compat_cq_destroyed(struct ib_cq *cq)
{
}
#else
static inline void compat_set_pre_destroy_cq(struct ib_device *ibdev, int (*op)(struct ib_cq *cq))
{
}

static inline void compat_cq_destroyed(struct ib_cq *cq)
{
	if (cq->poll_ctx == IB_POLL_WORKQUEUE || cq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE)
		cancel_work_sync(&cq->work);
}
#endif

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

#if defined(HAVE_RDMA_DMAH)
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

#endif
