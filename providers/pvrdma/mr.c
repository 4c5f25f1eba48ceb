// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Memory regions. */

#include "commands.h"
#include "table.h"

#define PVRDMA_DEVICE_ACCESS                                                         \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC)
/*
 * These flags only permit or hint, so they can be dropped. The in-tree driver would pass them on to
 * the device.
 */
#define PVRDMA_IGNORED_ACCESS (IBV_ACCESS_MW_BIND | IBV_ACCESS_HUGETLB | IBV_ACCESS_OPTIONAL_RANGE)

static struct pvrdma_mr *to_mr(struct verbs_mr *vmr)
{
	return container_of(vmr, struct pvrdma_mr, verbs);
}

/* The upper limit of @length is left to the driver, which names it in the kernel log. */
static int pvrdma_mr_check(size_t length, int access)
{
	if (!check_comp_mask(access, PVRDMA_DEVICE_ACCESS | PVRDMA_IGNORED_ACCESS))
		return EOPNOTSUPP;
	return length ? 0 : EINVAL;
}

/* Registers the range that @mr describes. */
static int pvrdma_mr_create(struct pvrdma_mr *mr, struct ibv_pd *pd, int access)
{
	struct ib_uverbs_reg_mr_resp resp;
	struct ibv_reg_mr cmd;
	int err;

	err = pvrdma_mr_check(mr->length, access);
	if (err)
		return err;
	if (mr->iova != (uintptr_t)mr->addr &&
	    !(to_context(pd->context)->features & PVRDMA_FEATURE_MR_IOVA))
		return EOPNOTSUPP;
	mr->domain = pvrdma_protection_domain(pd);
	return libibverbs.ibv_cmd_reg_mr(pd, mr->addr, mr->length, mr->iova,
					 access & PVRDMA_DEVICE_ACCESS, &mr->verbs, &cmd,
					 sizeof(cmd), &resp, sizeof(resp));
}

struct ibv_mr *pvrdma_reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access)
{
	struct pvrdma_mr *mr = malloc(sizeof(*mr));
	int err;

	if (!mr)
		return NULL;
	*mr = (struct pvrdma_mr){ .addr = addr, .iova = iova, .length = length };
	err = pvrdma_mr_create(mr, pd, access);
	if (err)
		return pvrdma_fail(mr, err);

	mr->verbs.ibv_mr.pd = pd;
	pvrdma_pd_get(pd);
	pvrdma_mr_table_insert(&to_context(pd->context)->mrs, mr);
	return &mr->verbs.ibv_mr;
}

/* A dma-buf region has no address in the process, so it is not put in the MR table. */
struct ibv_mr *pvrdma_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access)
{
	int err = pvrdma_mr_check(length, access);
	struct pvrdma_mr *mr;

	if (err)
		return pvrdma_fail(NULL, err);
	mr = calloc(1, sizeof(*mr));
	if (!mr)
		return NULL;
	err = libibverbs.ibv_cmd_reg_dmabuf_mr(pd, offset, length, iova, fd,
					       access & PVRDMA_DEVICE_ACCESS, &mr->verbs, NULL);
	if (err)
		return pvrdma_fail(mr, err == EPROTONOSUPPORT ? EOPNOTSUPP : err);
	pvrdma_pd_get(pd);
	return &mr->verbs.ibv_mr;
}

static int pvrdma_mr_destroy(struct pvrdma_mr *mr)
{
	struct pvrdma_mr_table *table = &to_context(mr->verbs.ibv_mr.context)->mrs;
	int err;

	pvrdma_mr_table_remove(table, mr);
	err = libibverbs.ibv_cmd_dereg_mr(&mr->verbs);
	if (!err)
		pvrdma_pd_put(mr->verbs.ibv_mr.pd);
	else if (mr->verbs.mr_type == IBV_MR_TYPE_MR)
		pvrdma_mr_table_insert(table, mr);
	return err;
}

int pvrdma_dereg_mr(struct verbs_mr *vmr)
{
	int err = pvrdma_mr_destroy(to_mr(vmr));

	if (!err)
		free(to_mr(vmr));
	return pvrdma_result(err);
}

/* Registers the new region first, so that a failure leaves the old one as it was. */
static int pvrdma_mr_replace(struct pvrdma_mr *mr, struct pvrdma_mr *next, struct ibv_pd *pd,
			     int access)
{
	struct ibv_context *context = mr->verbs.ibv_mr.context;
	int err;

	if (!pd || pd->context != context)
		return EINVAL;
	err = pvrdma_mr_create(next, pd, access);
	if (err)
		return err;
	err = pvrdma_mr_destroy(mr);
	if (err) {
		libibverbs.ibv_cmd_dereg_mr(&next->verbs);
		return err;
	}

	*mr = *next;
	pvrdma_pd_get(pd);
	pvrdma_mr_table_insert(&to_context(context)->mrs, mr);
	return 0;
}

/*
 * The device has no command to change an MR, so a new MR replaces it. libibverbs updates the PD,
 * address and length in the ibv_mr.
 */
int pvrdma_rereg_mr(struct verbs_mr *vmr, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access)
{
	struct pvrdma_mr next = *to_mr(vmr);

	if (flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
		next.addr = addr;
		next.iova = (uintptr_t)addr;
		next.length = length;
	}
	if (!(flags & IBV_REREG_MR_CHANGE_PD))
		pd = vmr->ibv_mr.pd;
	if (!(flags & IBV_REREG_MR_CHANGE_ACCESS))
		access = vmr->access;

	return pvrdma_result(flags ? pvrdma_mr_replace(to_mr(vmr), &next, pd, access) : EINVAL);
}
