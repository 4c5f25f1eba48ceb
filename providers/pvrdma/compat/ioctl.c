// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Makes the ioctl itself: the kernel's format is fixed, and libibverbs's command buffer is not.
 *
 * This file must not include libibverbs's headers. They define enum rdma_driver_id, and so does
 * the header below in older kernels.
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
