/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Allocates and frees QPs for an RDMA core that leaves that to the driver. */
#ifndef PVRDMA_COMPAT_RDMA_QP_H
#define PVRDMA_COMPAT_RDMA_QP_H

#include <linux/slab.h>
#include <rdma/ib_verbs.h>

#include "compat/probed.h"

#ifdef HAVE_RDMA_CORE_ALLOCATES_QP
#define COMPAT_DEFINE_QP(...)
#define COMPAT_QP_OPS(create, destroy, type, member) \
	.create_qp = (create), .destroy_qp = (destroy), INIT_RDMA_OBJ_SIZE(ib_qp, type, member)
#else
/*
 * An older RDMA core fills in the ib_qp, and starts to track it, only after create_qp has returned.
 * The driver's create function needs the fields below before then, and so does the handling of any
 * asynchronous event that arrives in between.
 */
static inline struct ib_qp *compat_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,
					     struct ib_udata *udata, size_t size,
					     int (*create)(struct ib_qp *, struct ib_qp_init_attr *,
							   struct ib_udata *))
{
	struct ib_qp *qp = kzalloc(size, GFP_KERNEL);
	int err;

	if (!qp)
		return ERR_PTR(-ENOMEM);

	qp->device = pd->device;
	qp->pd = pd;
	qp->real_qp = qp;
	qp->qp_type = init->qp_type;
	qp->send_cq = init->send_cq;
	qp->recv_cq = init->recv_cq;
	qp->srq = init->srq;
	qp->event_handler = init->event_handler;
	qp->qp_context = init->qp_context;

	err = create(qp, init, udata);
	if (!err)
		return qp;

	kfree(qp);
	return ERR_PTR(err);
}

#define COMPAT_DEFINE_QP(create, destroy, type, member)                                      \
	static_assert(offsetof(struct type, member) == 0);                                   \
	static struct ib_qp *create##_compat(struct ib_pd *pd, struct ib_qp_init_attr *init, \
					     struct ib_udata *udata)                         \
	{                                                                                    \
		return compat_create_qp(pd, init, udata, sizeof(struct type), create);       \
	}                                                                                    \
	static int destroy##_compat(struct ib_qp *qp, struct ib_udata *udata)                \
	{                                                                                    \
		int err = destroy(qp, udata);                                                \
		if (!err)                                                                    \
			kfree(qp);                                                           \
		return err;                                                                  \
	}
#define COMPAT_QP_OPS(create, destroy, ...) \
	.create_qp = create##_compat, .destroy_qp = destroy##_compat
#endif

#endif
