// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The device's attributes, as kernel clients and programs see them. */

#include "rdma/query.h"

static u64 pvrdma_device_cap_flags(const struct pvrdma_caps *caps, bool for_kernel)
{
	u64 flags = IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_RC_RNR_NAK_GEN |
		    IB_DEVICE_SYS_IMAGE_GUID;

	/* Only kernel QPs are known to take these requests (U17). */
	if (for_kernel && caps->max_fast_reg_pages)
		flags |= IB_DEVICE_MEM_MGT_EXTENSIONS;
	return flags;
}

int pvrdma_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	const struct pvrdma_dev *dev = &to_adapter(ibdev)->dev;
	const struct pvrdma_caps *caps = &dev->caps;

	*attr = (struct ib_device_attr){
		.fw_ver = caps->fw_ver,
		.sys_image_guid = caps->sys_image_guid,
		.vendor_id = dev->pdev->vendor,
		.vendor_part_id = dev->pdev->device,
		.hw_ver = caps->hw_ver,
		.device_cap_flags = pvrdma_device_cap_flags(caps, attr == &ibdev->attrs),
		.page_size_cap = PVRDMA_PAGE_SIZE,
		.max_mr_size = caps->max_mr_size,
		.max_fast_reg_page_list_len = caps->max_fast_reg_pages,
		.max_pd = caps->max_pd,
		.max_mr = caps->max_mr,
		.max_ah = caps->max_ah,
		.max_cq = caps->max_cq,
		.max_cqe = caps->max_cqe,
		.max_qp = caps->max_qp,
		.max_qp_wr = caps->max_qp_wr,
		.max_send_sge = caps->max_sge,
		.max_recv_sge = caps->max_sge,
		.max_sge_rd = caps->max_sge_rd,
		.max_qp_rd_atom = caps->max_qp_rd_atom,
		.max_qp_init_rd_atom = caps->max_qp_init_rd_atom,
		.max_res_rd_atom = caps->max_qp_rd_atom * caps->max_qp,
		.atomic_cap = caps->has_atomics ? IB_ATOMIC_HCA : IB_ATOMIC_NONE,
		.max_srq = caps->max_srq,
		.max_srq_wr = caps->max_srq_wr,
		.max_srq_sge = caps->max_srq_sge,
		.max_pkeys = caps->max_pkeys,
		.local_ca_ack_delay = caps->local_ca_ack_delay,
	};
	return ib_no_udata_io(udata);
}

/*
 * The core answers the first version of this command from the attributes that it keeps for kernel
 * clients, and never asks the driver. The stock provider uses it for ibv_query_device().
 */
int pvrdma_query_device_legacy(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *ibcontext = ib_uverbs_get_ucontext(attrs);
	struct ib_uverbs_query_device_resp resp = {};
	const struct ib_device_attr *attr;
	struct ib_device *ibdev;

	if (IS_ERR(ibcontext))
		return PTR_ERR(ibcontext);

	ibdev = ibcontext->device;
	attr = &ibdev->attrs;
	resp.node_guid = ibdev->node_guid;
	resp.phys_port_cnt = ibdev->phys_port_cnt;
	resp.device_cap_flags = pvrdma_device_cap_flags(&to_adapter(ibdev)->dev.caps, false);
	resp.max_sge = attr->max_send_sge;
	resp.fw_ver = attr->fw_ver;
	resp.sys_image_guid = attr->sys_image_guid;
	resp.max_mr_size = attr->max_mr_size;
	resp.page_size_cap = attr->page_size_cap;
	resp.vendor_id = attr->vendor_id;
	resp.vendor_part_id = attr->vendor_part_id;
	resp.hw_ver = attr->hw_ver;
	resp.max_qp = attr->max_qp;
	resp.max_qp_wr = attr->max_qp_wr;
	resp.max_sge_rd = attr->max_sge_rd;
	resp.max_cq = attr->max_cq;
	resp.max_cqe = attr->max_cqe;
	resp.max_mr = attr->max_mr;
	resp.max_pd = attr->max_pd;
	resp.max_qp_rd_atom = attr->max_qp_rd_atom;
	resp.max_res_rd_atom = attr->max_res_rd_atom;
	resp.max_qp_init_rd_atom = attr->max_qp_init_rd_atom;
	resp.atomic_cap = attr->atomic_cap;
	resp.max_ah = attr->max_ah;
	resp.max_srq = attr->max_srq;
	resp.max_srq_wr = attr->max_srq_wr;
	resp.max_srq_sge = attr->max_srq_sge;
	resp.max_pkeys = attr->max_pkeys;
	resp.local_ca_ack_delay = attr->local_ca_ack_delay;

	/* The core has checked that the buffer is large enough. */
	return copy_to_user(attrs->ucore.outbuf, &resp, sizeof(resp)) ? -EFAULT : 0;
}
