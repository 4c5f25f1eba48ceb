// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The device's attributes, as kernel ULPs and applications see them. */

#include "rdma/query.h"

static u64 pvrdma_device_cap_flags(const struct pvrdma_caps *caps, bool for_kernel)
{
	u64 flags = IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_RC_RNR_NAK_GEN |
		    IB_DEVICE_SYS_IMAGE_GUID;

	/*
	 * It is not known whether fast registration and invalidation work on user QPs (U17), so
	 * only kernel ULPs are offered them. The RDMA core answers the legacy QUERY_DEVICE command
	 * from the kernel's attributes, so for that command the provider has to hide the flag. A
	 * driver cannot replace the command's handler: the core would go on calling it after the
	 * module is unloaded.
	 */
	if (for_kernel && caps->max_fast_reg_pages)
		flags |= IB_DEVICE_MEM_MGT_EXTENSIONS;
	return flags;
}

int pvrdma_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	const struct pvrdma_dev *dev = &to_adapter(ibdev)->dev;
	const struct pvrdma_caps *caps = &dev->caps;
	/* At registration, the RDMA core has us fill in ibdev->attrs, which kernel ULPs read. */
	bool for_kernel = attr == &ibdev->attrs;

	*attr = (struct ib_device_attr){
		.fw_ver = caps->fw_ver,
		.sys_image_guid = caps->sys_image_guid,
		.vendor_id = dev->pdev->vendor,
		.vendor_part_id = dev->pdev->device,
		.hw_ver = caps->hw_ver,
		.device_cap_flags = pvrdma_device_cap_flags(caps, for_kernel),
		.page_size_cap = PVRDMA_PAGE_SIZE,
		/* The largest whole number of pages that can be registered at any page offset. */
		.max_mr_size = pvrdma_caps_max_mr_length(caps, PVRDMA_PAGE_SIZE),
		.max_fast_reg_page_list_len = caps->max_fast_reg_pages,
		.max_pd = pvrdma_table_user_limit(caps, PVRDMA_KIND_PD),
		.max_mr = pvrdma_table_user_limit(caps, PVRDMA_KIND_MR),
		.max_ah = caps->max_ah,
		.max_cq = pvrdma_table_user_limit(caps, PVRDMA_KIND_CQ),
		.max_cqe = caps->max_cqe,
		.max_qp = pvrdma_table_user_limit(caps, PVRDMA_KIND_QP),
		.max_qp_wr = caps->max_qp_wr,
		.max_send_sge = caps->max_sge,
		.max_recv_sge = caps->max_sge,
		.max_sge_rd = caps->max_sge_rd,
		.max_qp_rd_atom = caps->max_qp_rd_atom,
		.max_qp_init_rd_atom = caps->max_qp_init_rd_atom,
		.max_res_rd_atom = caps->max_qp_rd_atom * caps->max_qp,
		.atomic_cap = caps->has_atomics ? IB_ATOMIC_HCA : IB_ATOMIC_NONE,
		.max_srq = pvrdma_table_user_limit(caps, PVRDMA_KIND_SRQ),
		.max_srq_wr = caps->max_srq_wr,
		.max_srq_sge = caps->max_srq_sge,
		.max_pkeys = caps->max_pkeys,
		.local_ca_ack_delay = caps->local_ca_ack_delay,
	};
	return ib_no_udata_io(udata);
}
