// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What we add to the core's user interface. */

#include "rdma/pvrdma.h"
#include "rdma/uapi.h"

#define UVERBS_MODULE_NAME pvrdma
#include <rdma/uverbs_named_ioctl.h>

static int UVERBS_HANDLER(PVRDMA_METHOD_START_BACKSTOP)(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *ibcontext = ib_uverbs_get_ucontext(attrs);

	return IS_ERR(ibcontext) ? PTR_ERR(ibcontext) :
				   pvrdma_backstop_start(to_context(ibcontext));
}

DECLARE_UVERBS_NAMED_METHOD(PVRDMA_METHOD_START_BACKSTOP);

ADD_UVERBS_METHODS(pvrdma_device_methods, UVERBS_OBJECT_DEVICE,
		   &UVERBS_METHOD(PVRDMA_METHOD_START_BACKSTOP));

const struct uapi_definition pvrdma_uapi_defs[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_DEVICE, &pvrdma_device_methods),
	{},
};
