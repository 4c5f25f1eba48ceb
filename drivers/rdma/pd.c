// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Protection domains. */

#include "rdma/pd.h"

static int pvrdma_pd_create_on_device(struct pvrdma_object *object, u32 *handle)
{
	return pvrdma_cmd_create_pd(&object->adapter->dev, pvrdma_owner_handle(object), handle);
}

static const struct pvrdma_object_type pvrdma_user_pd_type = {
	.kind = PVRDMA_KIND_PD,
	.restore = PVRDMA_RESTORE_ON_DEMAND,
	.create_on_device = pvrdma_pd_create_on_device,
};

static const struct pvrdma_object_type pvrdma_kernel_pd_type = {
	.kind = PVRDMA_KIND_PD,
	.restore = PVRDMA_RESTORE_AT_RESTART,
	.create_on_device = pvrdma_pd_create_on_device,
};

int pvrdma_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct pvrdma_adapter *adapter = to_adapter(ibpd->device);
	struct pvrdma_alloc_pd_resp resp = {};
	struct pvrdma_pd *pd = to_pd(ibpd);
	int err;

	if (!udata)
		return pvrdma_object_create(adapter, &pd->object, &pvrdma_kernel_pd_type);

	xa_init(&pd->dead_keys);
	pd->object.context = udata_to_context(udata);
	pd->object.parents[0] = &pd->object.context->object;
	err = ib_is_udata_in_empty(udata);
	if (err)
		return err;

	err = pvrdma_object_create(adapter, &pd->object, &pvrdma_user_pd_type);
	if (err)
		return err;

	resp.pdn = pd->object.handle;
	err = ib_respond_udata(udata, resp);
	if (err)
		pvrdma_object_destroy(&pd->object);
	return err;
}

int pvrdma_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	pvrdma_object_destroy(&to_pd(ibpd)->object);
	return 0;
}
