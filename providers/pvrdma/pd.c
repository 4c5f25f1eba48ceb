// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Protection domains, thread domains and parent domains. The kernel knows only of the first. */

#include "commands.h"
#include "provider.h"

void pvrdma_pd_get(struct ibv_pd *pd)
{
	atomic_fetch_add(&to_pd(pd)->users, 1);
}

void pvrdma_pd_put(struct ibv_pd *pd)
{
	atomic_fetch_sub(&to_pd(pd)->users, 1);
}

struct ibv_pd *pvrdma_alloc_pd(struct ibv_context *context)
{
	struct pvrdma_pd *pd = calloc(1, sizeof(*pd));
	struct pvrdma_pd_cmd_resp resp = {};
	struct ibv_alloc_pd cmd = {};
	int err;

	if (!pd)
		return NULL;
	err = libibverbs.ibv_cmd_alloc_pd(context, &pd->ibv, &cmd, sizeof(cmd), &resp.core,
					  sizeof(resp));
	if (err)
		return pvrdma_fail(pd, err);
	pd->handle = resp.driver.pdn;
	return &pd->ibv;
}

static int pvrdma_parent_domain_check(struct ibv_context *context,
				      const struct ibv_parent_domain_init_attr *attr)
{
	if (!check_comp_mask(attr->comp_mask, IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
						      IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT))
		return EOPNOTSUPP;
	if (!attr->pd || attr->pd->context != context || to_pd(attr->pd)->parent.pd)
		return EINVAL;
	if (attr->td && attr->td->context != context)
		return EINVAL;
	if ((attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS) &&
	    (!attr->alloc || !attr->free))
		return EINVAL;
	return 0;
}

struct ibv_pd *pvrdma_alloc_parent_domain(struct ibv_context *context,
					  struct ibv_parent_domain_init_attr *attr)
{
	int err = pvrdma_parent_domain_check(context, attr);
	struct pvrdma_pd *pd;

	if (err)
		return pvrdma_fail(NULL, err);
	pd = calloc(1, sizeof(*pd));
	if (!pd)
		return NULL;

	/* With the PD's handles, a command that is given the parent domain names the PD. */
	pd->ibv.context = context;
	pd->ibv.handle = attr->pd->handle;
	pd->handle = to_pd(attr->pd)->handle;
	pd->parent.pd = attr->pd;
	pd->parent.td = attr->td;
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS) {
		pd->parent.alloc = attr->alloc;
		pd->parent.free = attr->free;
	}
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)
		pd->parent.pd_context = attr->pd_context;

	pvrdma_pd_get(attr->pd);
	if (attr->td)
		atomic_fetch_add(&to_td(attr->td)->users, 1);
	return &pd->ibv;
}

int pvrdma_dealloc_pd(struct ibv_pd *ibpd)
{
	struct pvrdma_pd *pd = to_pd(ibpd);
	int err;

	if (atomic_load(&pd->users))
		return pvrdma_result(EBUSY);

	if (pd->parent.pd) {
		if (pd->parent.td)
			atomic_fetch_sub(&to_td(pd->parent.td)->users, 1);
		pvrdma_pd_put(pd->parent.pd);
	} else {
		err = libibverbs.ibv_cmd_dealloc_pd(ibpd);
		if (err)
			return err;
	}
	free(pd);
	return 0;
}

struct ibv_td *pvrdma_alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr)
{
	struct pvrdma_td *td;

	if (attr->comp_mask)
		return pvrdma_fail(NULL, EOPNOTSUPP);
	td = calloc(1, sizeof(*td));
	if (!td)
		return NULL;
	td->ibv.context = context;
	return &td->ibv;
}

int pvrdma_dealloc_td(struct ibv_td *ibtd)
{
	struct pvrdma_td *td = to_td(ibtd);

	if (atomic_load(&td->users))
		return pvrdma_result(EBUSY);
	free(td);
	return 0;
}
