// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_verbs.h>

void probe(const struct ib_device_ops *ops, struct uverbs_attr_bundle *attrs)
{
	ops->create_cq(NULL, NULL, attrs);
}
