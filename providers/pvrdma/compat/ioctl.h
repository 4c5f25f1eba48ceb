/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Calls to the driver's own uverbs methods. */
#ifndef PVRDMA_COMPAT_IOCTL_H
#define PVRDMA_COMPAT_IOCTL_H

#include <stdint.h>

/* For a method of the device object that has no attributes. Returns 0 or an errno. */
int pvrdma_call_device_method(int cmd_fd, uint32_t driver_id, uint16_t method);
/* For a method of the CQ object, whose attributes from @first_attr on are one or two CQs. */
int pvrdma_call_cq_method(int cmd_fd, uint32_t driver_id, uint16_t method, uint16_t first_attr,
			  const uint32_t *handles, unsigned int nhandles);

#endif
