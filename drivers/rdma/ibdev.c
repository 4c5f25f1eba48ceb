// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The ib_device: its ops and its registration. */

#include <linux/module.h>

#include "rdma/ah.h"
#include "rdma/context.h"
#include "rdma/cq.h"
#include "rdma/gid.h"
#include "rdma/ibdev.h"
#include "rdma/inspect.h"
#include "rdma/mmap.h"
#include "rdma/mr.h"
#include "rdma/pd.h"
#include "rdma/pma.h"
#include "rdma/port.h"
#include "rdma/qp.h"
#include "rdma/qp_state.h"
#include "rdma/query.h"
#include "rdma/srq.h"
#include "rdma/stats.h"
#include "rdma/uapi.h"
#include "rdma/ulp/poll.h"
#include "rdma/ulp/post.h"

/* A limit is needed because kernel ULPs create a CQ, and some an SRQ, for each vector. */
#define PVRDMA_MAX_COMP_VECTORS 64U

static int pvrdma_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *modify)
{
	if (mask & ~IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;

	if (mask)
		memcpy(ibdev->node_desc, modify->node_desc, sizeof(ibdev->node_desc));
	return 0;
}

static void pvrdma_get_dev_fw_str(struct ib_device *ibdev, char *str)
{
	u64 version = to_adapter(ibdev)->dev.caps.fw_ver;

	snprintf(str, IB_FW_VERSION_NAME_MAX, "%u.%u.%u", upper_32_bits(version),
		 upper_16_bits(lower_32_bits(version)), lower_16_bits(version));
}

COMPAT_CREATE_CQ_OP(pvrdma_create_cq)
COMPAT_DEFINE_QP(pvrdma_create_qp, pvrdma_destroy_qp, pvrdma_qp, ibqp)
COMPAT_GET_LINK_LAYER_OP(pvrdma_get_link_layer)
COMPAT_GET_PORT_IMMUTABLE_OP(pvrdma_get_port_immutable)
COMPAT_PROCESS_MAD_OP(pvrdma_process_mad)
COMPAT_QUERY_PKEY_OP(pvrdma_query_pkey)
COMPAT_QUERY_PORT_OP(pvrdma_query_port)
COMPAT_REG_USER_MR_OP(pvrdma_reg_user_mr)
COMPAT_REG_DMABUF_OP(pvrdma_reg_user_mr_dmabuf)

static const struct ib_device_ops pvrdma_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_VMW_PVRDMA,
	.uverbs_abi_ver = PVRDMA_UVERBS_ABI_VERSION,

	.add_gid = pvrdma_add_gid,
	.alloc_mr = pvrdma_alloc_mr,
	.alloc_pd = pvrdma_alloc_pd,
	.alloc_ucontext = pvrdma_alloc_ucontext,
	.create_ah = pvrdma_create_ah,
	.create_cq = pvrdma_create_cq_op,
	.dealloc_pd = pvrdma_dealloc_pd,
	.dealloc_ucontext = pvrdma_dealloc_ucontext,
	.del_gid = pvrdma_del_gid,
	.dereg_mr = pvrdma_dereg_mr,
	.destroy_ah = pvrdma_destroy_ah,
	.destroy_cq = pvrdma_destroy_cq,
	.disassociate_ucontext = pvrdma_disassociate_ucontext,
	.get_dev_fw_str = pvrdma_get_dev_fw_str,
	.get_dma_mr = pvrdma_get_dma_mr,
	.get_link_layer = pvrdma_get_link_layer_op,
	.get_port_immutable = pvrdma_get_port_immutable_op,
	.map_mr_sg = pvrdma_map_mr_sg,
	.mmap = pvrdma_mmap,
	.modify_device = pvrdma_modify_device,
	.modify_qp = pvrdma_modify_qp,
	.poll_cq = pvrdma_poll_cq,
	.post_recv = pvrdma_post_recv,
	.post_send = pvrdma_post_send,
	.process_mad = pvrdma_process_mad_op,
	.query_ah = pvrdma_query_ah,
	.query_device = pvrdma_query_device,
	.query_pkey = pvrdma_query_pkey_op,
	.query_port = pvrdma_query_port_op,
	.query_qp = pvrdma_query_qp,
	.reg_user_mr = pvrdma_reg_user_mr_op,
	.req_notify_cq = pvrdma_req_notify_cq,
	COMPAT_QP_OPS(pvrdma_create_qp, pvrdma_destroy_qp, pvrdma_qp, ibqp),

	INIT_RDMA_OBJ_SIZE(ib_ah, pvrdma_ah, ibah),
	INIT_RDMA_OBJ_SIZE(ib_cq, pvrdma_cq, ibcq),
	INIT_RDMA_OBJ_SIZE(ib_pd, pvrdma_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, pvrdma_context, ibcontext),
};

static const struct ib_device_ops pvrdma_srq_ops = {
	.create_srq = pvrdma_create_srq,
	.destroy_srq = pvrdma_destroy_srq,
	.modify_srq = pvrdma_modify_srq,
	.post_srq_recv = pvrdma_post_srq_recv,
	.query_srq = pvrdma_query_srq,

	INIT_RDMA_OBJ_SIZE(ib_srq, pvrdma_srq, ibsrq),
};

static void pvrdma_ibdev_init(struct pvrdma_adapter *adapter)
{
	struct ib_device *ibdev = &adapter->ibdev;

	ibdev->dev.parent = &adapter->dev.pdev->dev;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->node_guid = adapter->dev.caps.node_guid;
	ibdev->phys_port_cnt = 1;
	ibdev->driver_def = pvrdma_uapi_defs;
	ibdev->uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);
	ibdev->num_comp_vectors = min(num_online_cpus(), PVRDMA_MAX_COMP_VECTORS);
	strscpy(ibdev->node_desc, "VMware paravirtual RDMA adapter", sizeof(ibdev->node_desc));

	ib_set_device_ops(ibdev, &pvrdma_ops);
	ib_set_device_ops(ibdev, &pvrdma_stats_ops);
	ib_set_device_ops(ibdev, &pvrdma_inspect_ops);
	if (adapter->dev.caps.max_srq)
		ib_set_device_ops(ibdev, &pvrdma_srq_ops);
	compat_allow_usual_commands(ibdev);
	compat_set_device_group(ibdev, &pvrdma_attribute_group);
	compat_set_reg_dmabuf(ibdev, pvrdma_reg_user_mr_dmabuf_op);
	compat_set_pre_destroy_cq(ibdev, pvrdma_pre_destroy_cq);
	compat_driver_sends_port_events(ibdev);
}

int pvrdma_ibdev_register(struct pvrdma_adapter *adapter)
{
	int err;

	pvrdma_ibdev_init(adapter);

	/* Before registering, so that kernel ULPs find the netdev and its GIDs from the start. */
	err = pvrdma_port_start(adapter);
	if (err)
		return err;

	err = ib_register_device(&adapter->ibdev, "vmw_pvrdma%d", &adapter->dev.pdev->dev);
	if (err) {
		pvrdma_port_stop(adapter);
		return err;
	}

	mutex_lock(&adapter->dev.lock);
	WRITE_ONCE(adapter->registration, PVRDMA_REGISTERED);
	pvrdma_port_registered(adapter);
	mutex_unlock(&adapter->dev.lock);
	return 0;
}

void pvrdma_ibdev_unregister(struct pvrdma_adapter *adapter)
{
	/*
	 * The RDMA core unmaps the doorbell pages too, but only after it has destroyed the queues.
	 * Until then an application could ring for a queue that is gone.
	 */
	mutex_lock(&adapter->dev.lock);
	WRITE_ONCE(adapter->registration, PVRDMA_LEAVING);
	pvrdma_doorbells_revoke_all(adapter);
	mutex_unlock(&adapter->dev.lock);

	pvrdma_port_stop(adapter);
	pvrdma_disconnects_cancel(adapter);
	ib_unregister_device(&adapter->ibdev);
}
