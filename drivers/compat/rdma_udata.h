/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Supplies the newest RDMA core's helpers for a command's driver data on older kernels. */
#ifndef PVRDMA_COMPAT_RDMA_UDATA_H
#define PVRDMA_COMPAT_RDMA_UDATA_H

#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "compat/probed.h"

static inline int compat_udata_in(struct ib_udata *udata, void *req, size_t size, size_t min_size)
{
	int err;

	if (udata->inlen < min_size)
		return -EINVAL;

	err = copy_struct_from_user(req, size, udata->inbuf, udata->inlen);
	return err == -E2BIG ? -EOPNOTSUPP : err;
}

static inline int compat_udata_out(struct ib_udata *udata, const void *resp, size_t size)
{
	size_t length = min(size, udata->outlen);

	if (copy_to_user(udata->outbuf, resp, length) ||
	    clear_user(udata->outbuf + length, udata->outlen - length))
		return -EFAULT;
	return 0;
}

#ifndef ib_copy_validate_udata_in
#define ib_copy_validate_udata_in(udata, req, last_member) \
	compat_udata_in(udata, &(req), sizeof(req), offsetofend(typeof(req), last_member))
#endif

#ifndef ib_respond_udata
#define ib_respond_udata(udata, resp) compat_udata_out(udata, &(resp), sizeof(resp))
#endif

#ifndef HAVE_RDMA_IS_UDATA_IN_EMPTY
static inline int ib_is_udata_in_empty(struct ib_udata *udata)
{
	return !udata || ib_is_udata_cleared(udata, 0, udata->inlen) ? 0 : -EOPNOTSUPP;
}
#endif

#ifndef HAVE_RDMA_NO_UDATA_IO
static inline int ib_no_udata_io(struct ib_udata *udata)
{
	if (udata && udata->outlen && clear_user(udata->outbuf, udata->outlen))
		return -EFAULT;
	return ib_is_udata_in_empty(udata);
}
#endif

#endif
