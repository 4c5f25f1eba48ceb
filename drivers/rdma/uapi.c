// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The driver's own ioctl methods, which it adds to the RDMA core's user interface. */

#include "rdma/cq.h"
#include "rdma/notify.h"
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

static int UVERBS_HANDLER(PVRDMA_METHOD_JOIN_CQ)(struct uverbs_attr_bundle *attrs)
{
	return pvrdma_cq_join(to_cq(uverbs_attr_get_obj(attrs, PVRDMA_ATTR_CQ)),
			      to_cq(uverbs_attr_get_obj(attrs, PVRDMA_ATTR_BASE_CQ)));
}

DECLARE_UVERBS_NAMED_METHOD(PVRDMA_METHOD_JOIN_CQ,
			    UVERBS_ATTR_IDR(PVRDMA_ATTR_CQ, UVERBS_OBJECT_CQ, UVERBS_ACCESS_WRITE,
					    UA_MANDATORY),
			    UVERBS_ATTR_IDR(PVRDMA_ATTR_BASE_CQ, UVERBS_OBJECT_CQ,
					    UVERBS_ACCESS_READ, UA_MANDATORY));

static int UVERBS_HANDLER(PVRDMA_METHOD_WAKE_CQ)(struct uverbs_attr_bundle *attrs)
{
	pvrdma_cq_wake(to_cq(uverbs_attr_get_obj(attrs, PVRDMA_ATTR_CQ)));
	return 0;
}

DECLARE_UVERBS_NAMED_METHOD(PVRDMA_METHOD_WAKE_CQ,
			    UVERBS_ATTR_IDR(PVRDMA_ATTR_CQ, UVERBS_OBJECT_CQ, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

ADD_UVERBS_METHODS(pvrdma_cq_methods, UVERBS_OBJECT_CQ, &UVERBS_METHOD(PVRDMA_METHOD_JOIN_CQ),
		   &UVERBS_METHOD(PVRDMA_METHOD_WAKE_CQ));

const struct uapi_definition pvrdma_uapi_defs[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_DEVICE, &pvrdma_device_methods),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_CQ, &pvrdma_cq_methods),
	{},
};
