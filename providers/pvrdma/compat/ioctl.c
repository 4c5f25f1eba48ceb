// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Calls the driver's uverbs methods by a direct ioctl(). The kernel's format for that is fixed,
 * whereas libibverbs's struct ibv_command_buffer is private and differs between releases.
 *
 * This file must not include libibverbs's headers. They define enum rdma_driver_id, and so does
 * <rdma/rdma_user_ioctl_cmds.h> in older kernels.
 */

#include <errno.h>
#include <sys/ioctl.h>

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "ioctl.h"

int pvrdma_call_device_method(int cmd_fd, uint32_t driver_id, uint16_t method)
{
	struct ib_uverbs_ioctl_hdr header = {
		.length = sizeof(header),
		.object_id = UVERBS_OBJECT_DEVICE,
		.method_id = method,
		.driver_id = driver_id,
	};

	return ioctl(cmd_fd, RDMA_VERBS_IOCTL, &header) ? errno : 0;
}

int pvrdma_call_cq_method(int cmd_fd, uint32_t driver_id, uint16_t method, uint16_t first_attr,
			  const uint32_t *handles, unsigned int nhandles)
{
	union {
		struct ib_uverbs_ioctl_hdr header;
		char bytes[sizeof(struct ib_uverbs_ioctl_hdr) + 2 * sizeof(struct ib_uverbs_attr)];
	} call;

	call.header = (struct ib_uverbs_ioctl_hdr){
		.length = sizeof(call.header) + nhandles * sizeof(struct ib_uverbs_attr),
		.object_id = UVERBS_OBJECT_CQ,
		.method_id = method,
		.num_attrs = nhandles,
		.driver_id = driver_id,
	};
	for (unsigned int i = 0; i < nhandles; i++)
		call.header.attrs[i] = (struct ib_uverbs_attr){
			.attr_id = first_attr + i,
			.flags = UVERBS_ATTR_F_MANDATORY,
			.data = handles[i],
		};
	return ioctl(cmd_fd, RDMA_VERBS_IOCTL, &call) ? errno : 0;
}
