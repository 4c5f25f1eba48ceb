/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest rdma-core's provider interface on older releases. */
#ifndef PVRDMA_COMPAT_H
#define PVRDMA_COMPAT_H

#include <infiniband/driver.h>
#include <probed.h>

#ifndef HAVE_GET_CONTEXT_FD_ARR
#define ibv_cmd_get_context(context, cmd, cmd_size, fd_arr, resp, resp_size) \
	ibv_cmd_get_context(context, cmd, cmd_size, resp, resp_size)
#endif

#ifndef HAVE_REG_DMABUF_MR_DRIVER
#define ibv_cmd_reg_dmabuf_mr(pd, offset, length, iova, fd, access, vmr, driver) \
	ibv_cmd_reg_dmabuf_mr(pd, offset, length, iova, fd, access, vmr)
#endif

#endif
