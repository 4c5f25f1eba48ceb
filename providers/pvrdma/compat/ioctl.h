/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Calls to the driver's own uverbs methods. */
#ifndef PVRDMA_COMPAT_IOCTL_H
#define PVRDMA_COMPAT_IOCTL_H

#include <stdint.h>

/**
 * pvrdma_call_device_method() - call a method of UVERBS_OBJECT_DEVICE that has no attributes
 * @cmd_fd: the context's command file
 * @driver_id: the driver's value of enum rdma_driver_id
 * @method: a value of enum pvrdma_device_method
 *
 * Return: 0, or a positive errno.
 */
int pvrdma_call_device_method(int cmd_fd, uint32_t driver_id, uint16_t method);

/**
 * pvrdma_call_cq_method() - call a method of UVERBS_OBJECT_CQ whose attributes are all CQs
 * @cmd_fd: the context's command file
 * @driver_id: the driver's value of enum rdma_driver_id
 * @method: a value of enum pvrdma_cq_method
 * @first_attr: the attribute ID for the first of @handles; a second handle gets the next ID
 * @handles: the CQs' uverbs handles, not their device handles
 * @nhandles: 1 or 2
 *
 * Return: 0, or a positive errno.
 */
int pvrdma_call_cq_method(int cmd_fd, uint32_t driver_id, uint16_t method, uint16_t first_attr,
			  const uint32_t *handles, unsigned int nhandles);

#endif
