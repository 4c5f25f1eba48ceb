// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What administrators can read: sysfs files, and the handles in "rdma resource -dd". */

#include <rdma/restrack.h>

#include "rdma/inspect.h"

static const struct pvrdma_dev *pvrdma_sysfs_dev(struct device *device)
{
	return &rdma_device_to_drv_device(device, struct pvrdma_adapter, ibdev)->dev;
}

/* The in-tree driver has hca_type, hw_rev and board_id, so scripts may look for them. */
static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "VMW_PVRDMA\n");
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t hw_rev_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", PVRDMA_REV_ID);
}
static DEVICE_ATTR_RO(hw_rev);

static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", PVRDMA_BOARD_ID);
}
static DEVICE_ATTR_RO(board_id);

static ssize_t device_version_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", pvrdma_sysfs_dev(device)->caps.version);
}
static DEVICE_ATTR_RO(device_version);

static ssize_t dma_bytes_show(struct device *device, struct device_attribute *attr, char *buf)
{
	long npages = atomic_long_read(&pvrdma_sysfs_dev(device)->npages);

	return sysfs_emit(buf, "%ld\n", npages * PVRDMA_PAGE_SIZE);
}
static DEVICE_ATTR_RO(dma_bytes);

static struct attribute *pvrdma_attributes[] = {
	&dev_attr_hca_type.attr,       &dev_attr_hw_rev.attr,	 &dev_attr_board_id.attr,
	&dev_attr_device_version.attr, &dev_attr_dma_bytes.attr, NULL,
};

const struct attribute_group pvrdma_attribute_group = {
	.attrs = pvrdma_attributes,
};

static int pvrdma_fill_handle(struct sk_buff *msg, const struct pvrdma_object *object)
{
	struct nlattr *table;

	if (!pvrdma_object_is_live(object))
		return 0;

	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);
	if (!table)
		return -EMSGSIZE;

	if (rdma_nl_put_driver_u32(msg, "handle", READ_ONCE(object->handle))) {
		nla_nest_cancel(msg, table);
		return -EMSGSIZE;
	}

	nla_nest_end(msg, table);
	return 0;
}

static int pvrdma_fill_res_cq(struct sk_buff *msg, struct ib_cq *ibcq)
{
	return pvrdma_fill_handle(msg, &to_cq(ibcq)->object);
}

static int pvrdma_fill_res_mr(struct sk_buff *msg, struct ib_mr *ibmr)
{
	return pvrdma_fill_handle(msg, &to_mr(ibmr)->object);
}

static int pvrdma_fill_res_qp(struct sk_buff *msg, struct ib_qp *ibqp)
{
	return pvrdma_fill_handle(msg, &to_qp(ibqp)->object);
}

const struct ib_device_ops pvrdma_inspect_ops = {
	.fill_res_cq_entry = pvrdma_fill_res_cq,
	.fill_res_mr_entry = pvrdma_fill_res_mr,
	.fill_res_qp_entry = pvrdma_fill_res_qp,
};
