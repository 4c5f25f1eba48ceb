/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest RDMA core's interfaces on older kernels. */
#ifndef PVRDMA_COMPAT_RDMA_H
#define PVRDMA_COMPAT_RDMA_H

#include <rdma/ib_verbs.h>

#include "compat/compat.h"
#include "compat/rdma_ops.h"
#include "compat/rdma_port.h"
#include "compat/rdma_qp.h"
#include "compat/rdma_udata.h"
#include "compat/rdma_umem.h"

#ifndef HAVE_RDMA_QP_ATTR_STANDARD_BITS
#define IB_QP_ATTR_STANDARD_BITS (IB_QP_DEST_QPN | (IB_QP_DEST_QPN - 1))
#endif

/* An older RDMA core refuses every command that the driver has not listed, even with its op set. */
static inline void compat_allow_usual_commands(struct ib_device *ibdev)
{
#ifdef HAVE_RDMA_EX_CMD_MASK
	ibdev->uverbs_cmd_mask |=
		BIT_ULL(IB_USER_VERBS_CMD_ALLOC_PD) |
		BIT_ULL(IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL) |
		BIT_ULL(IB_USER_VERBS_CMD_CREATE_CQ) | BIT_ULL(IB_USER_VERBS_CMD_CREATE_QP) |
		BIT_ULL(IB_USER_VERBS_CMD_CREATE_SRQ) | BIT_ULL(IB_USER_VERBS_CMD_CREATE_XSRQ) |
		BIT_ULL(IB_USER_VERBS_CMD_DEALLOC_PD) | BIT_ULL(IB_USER_VERBS_CMD_DEREG_MR) |
		BIT_ULL(IB_USER_VERBS_CMD_DESTROY_CQ) | BIT_ULL(IB_USER_VERBS_CMD_DESTROY_QP) |
		BIT_ULL(IB_USER_VERBS_CMD_DESTROY_SRQ) | BIT_ULL(IB_USER_VERBS_CMD_GET_CONTEXT) |
		BIT_ULL(IB_USER_VERBS_CMD_MODIFY_QP) | BIT_ULL(IB_USER_VERBS_CMD_MODIFY_SRQ) |
		BIT_ULL(IB_USER_VERBS_CMD_QUERY_DEVICE) | BIT_ULL(IB_USER_VERBS_CMD_QUERY_PORT) |
		BIT_ULL(IB_USER_VERBS_CMD_QUERY_QP) | BIT_ULL(IB_USER_VERBS_CMD_QUERY_SRQ) |
		BIT_ULL(IB_USER_VERBS_CMD_REG_MR);
	ibdev->uverbs_ex_cmd_mask |= BIT_ULL(IB_USER_VERBS_EX_CMD_CREATE_CQ) |
				     BIT_ULL(IB_USER_VERBS_EX_CMD_CREATE_QP) |
				     BIT_ULL(IB_USER_VERBS_EX_CMD_MODIFY_QP) |
				     BIT_ULL(IB_USER_VERBS_EX_CMD_QUERY_DEVICE);
#endif
}

static inline void compat_set_device_group(struct ib_device *ibdev,
					   const struct attribute_group *group)
{
#ifdef HAVE_RDMA_DEVICE_GROUP
	ibdev->ops.device_group = group;
#else
	rdma_set_device_sysfs_group(ibdev, group);
#endif
}

/*
 * A newer RDMA core sends port events itself, from the netdev's state, unless the driver has a
 * report_port_event op. This driver sends its own port events, so it supplies an empty op.
 */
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
 * A newer ib_free_cq() calls the pre_destroy_cq op, which stops the CQ's completion events, before
 * it cancels the CQ's work item. An older one has no such op, so a late completion event can queue
 * the work item again. There, the driver calls compat_cq_destroyed() once the CQ can have no more
 * events, to cancel the work item a second time.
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

#endif
