// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "context.h"
#include "device.h"

uint64_t context_uar_page(const struct device *dev, uint64_t pfn)
{
	if (device_version(dev) < PVRDMA_PPN64_VERSION)
		pfn = (uint32_t)pfn;
	return pfn - pci_first_uar_pfn(dev);
}

static void context_release(struct object *object)
{
	object->dev->uar_owners[container_of(object, struct context, object)->uar_page] = NULL;
}

int context_create(struct device *dev, struct command *cmd)
{
	uint64_t page = context_uar_page(dev, cmd->req.create_uc.pfn64);
	struct context *context;

	if (!page || page >= MIN(dev->settings.caps.max_uar, UAR_PAGES) || dev->uar_owners[page])
		return complain(dev, "frame %#llx is not a free doorbell page",
				cmd->req.create_uc.pfn64);
	context = object_create(dev, OBJECT_UC, ANY_HANDLE, sizeof(*context), NULL);
	if (!context)
		return ENOMEM;

	context->object.release = context_release;
	context->uar_page = page;
	dev->uar_owners[page] = context;
	cmd->resp.create_uc_resp.ctx_handle = context->object.handle;
	return 0;
}

bool context_expect(const struct device *dev, uint32_t handle)
{
	return handle == KERNEL_CONTEXT || object_expect(dev, OBJECT_UC, handle);
}

void context_hold(struct device *dev, uint32_t handle)
{
	struct context *context = object_find(dev, OBJECT_UC, handle);

	if (context)
		context->object.users++;
}

void context_put(struct device *dev, uint32_t handle)
{
	struct context *context = object_find(dev, OBJECT_UC, handle);

	if (context)
		context->object.users--;
}

static void pd_release(struct object *object)
{
	context_put(object->dev, container_of(object, struct pd, object)->context);
}

int pd_create(struct device *dev, struct command *cmd)
{
	uint32_t context = cmd->req.create_pd.ctx_handle;
	struct pd *pd;

	if (!context_expect(dev, context))
		return EINVAL;
	pd = object_create(dev, OBJECT_PD, ANY_HANDLE, sizeof(*pd), NULL);
	if (!pd)
		return ENOMEM;

	pd->object.release = pd_release;
	pd->context = context;
	context_hold(dev, context);
	cmd->resp.create_pd_resp.pd_handle = pd->object.handle;
	return 0;
}
