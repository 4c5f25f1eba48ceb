// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Memory regions: user MRs, the kernel's DMA MRs, and fast-registration MRs. */

#include "rdma/mr.h"
#include "rdma/translate.h"

/* The optional flags, such as relaxed ordering, only permit something, so they can be ignored. */
#define PVRDMA_USER_ACCESS                                                        \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ | \
	 IB_ACCESS_REMOTE_ATOMIC | IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL)

/* The kernel ULP chooses the low byte of a fast-registration key. */
#define PVRDMA_KEY_VARIANT_MASK 0xff

static int pvrdma_mr_create_on_device(struct pvrdma_object *object, u32 *handle)
{
	struct pvrdma_mr *mr = container_of(object, struct pvrdma_mr, object);
	struct pvrdma_mr_result result;
	int err;

	mr->params.pd_handle = mr->pd->object.handle;
	err = pvrdma_cmd_create_mr(&object->adapter->dev, &mr->params, &result);
	if (err)
		return err;

	*handle = result.handle;
	if (mr->params.flags & PVRDMA_MR_FLAG_DMA) {
		WRITE_ONCE(mr->pd->dma_lkey, result.lkey);
	} else {
		mr->ibmr.lkey = result.lkey;
		mr->ibmr.rkey = result.rkey;
	}
	return 0;
}

/*
 * Records a dead MR's keys, so that handle.c keeps them from new MRs. A key is valid only within
 * its PD, so the record is the PD's. If memory is short, the key goes unrecorded and may be reused.
 */
static void pvrdma_user_mr_fail(struct pvrdma_object *object)
{
	struct pvrdma_mr *mr = container_of(object, struct pvrdma_mr, object);

	xa_store(&mr->pd->dead_keys, mr->ibmr.lkey, object, GFP_NOIO);
	xa_store(&mr->pd->dead_keys, mr->ibmr.rkey, object, GFP_NOIO);
}

static struct pvrdma_object *pvrdma_user_mr_find_namesake(struct pvrdma_object *object, u32 handle)
{
	struct pvrdma_mr *mr = container_of(object, struct pvrdma_mr, object);

	return xa_load(&mr->pd->dead_keys, mr->ibmr.lkey) ?:
		       xa_load(&mr->pd->dead_keys, mr->ibmr.rkey);
}

static void pvrdma_user_mr_forget(struct pvrdma_object *object)
{
	struct pvrdma_mr *mr = container_of(object, struct pvrdma_mr, object);

	if (xa_empty(&mr->pd->dead_keys))
		return;

	xa_cmpxchg(&mr->pd->dead_keys, mr->ibmr.lkey, object, NULL, 0);
	xa_cmpxchg(&mr->pd->dead_keys, mr->ibmr.rkey, object, NULL, 0);
}

static const struct pvrdma_object_type pvrdma_user_mr_type = {
	.kind = PVRDMA_KIND_MR,
	.restore = PVRDMA_RESTORE_NEVER,
	.create_on_device = pvrdma_mr_create_on_device,
	.fail = pvrdma_user_mr_fail,
	.find_namesake = pvrdma_user_mr_find_namesake,
	.forget = pvrdma_user_mr_forget,
};

static const struct pvrdma_object_type pvrdma_fast_reg_mr_type = {
	.kind = PVRDMA_KIND_MR,
	.restore = PVRDMA_RESTORE_NEVER,
	.create_on_device = pvrdma_mr_create_on_device,
};

static const struct pvrdma_object_type pvrdma_dma_mr_type = {
	.kind = PVRDMA_KIND_MR,
	.restore = PVRDMA_RESTORE_AT_RESTART,
	.create_on_device = pvrdma_mr_create_on_device,
};

static struct pvrdma_mr *pvrdma_mr_new(struct ib_pd *ibpd, u32 max_mapped)
{
	struct pvrdma_mr *mr = kzalloc(struct_size(mr, mapped, max_mapped), GFP_KERNEL);

	if (!mr)
		return NULL;

	mr->pd = to_pd(ibpd);
	mr->object.context = mr->pd->object.context;
	mr->object.parents[0] = &mr->pd->object;
	return mr;
}

static void pvrdma_mr_free(struct pvrdma_mr *mr)
{
	pvrdma_memory_free(&mr->pd->object.adapter->dev, &mr->object.memory);
	kfree(mr);
}

/* Creates the MR on the device, or else frees it. */
static struct ib_mr *pvrdma_mr_register(struct pvrdma_mr *mr, const struct pvrdma_object_type *type)
{
	int err = pvrdma_object_create(mr->pd->object.adapter, &mr->object, type);

	if (err) {
		pvrdma_mr_free(mr);
		return ERR_PTR(err);
	}
	return &mr->ibmr;
}

struct ib_mr *pvrdma_get_dma_mr(struct ib_pd *ibpd, int access)
{
	struct pvrdma_mr *mr;

	if (access & ~(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_OPTIONAL))
		return ERR_PTR(-EOPNOTSUPP);

	mr = pvrdma_mr_new(ibpd, 0);
	if (!mr)
		return ERR_PTR(pvrdma_ulp_errno(-ENOMEM));

	mr->params.flags = PVRDMA_MR_FLAG_DMA;
	mr->params.access = pvrdma_encode_access(access);
	mr->ibmr.lkey = PVRDMA_DMA_LKEY;
	return pvrdma_mr_register(mr, &pvrdma_dma_mr_type);
}

static int pvrdma_user_mr_validate(struct ib_pd *ibpd, u64 length, u64 iova, int access,
				   struct ib_dmah *dmah)
{
	struct pvrdma_dev *dev = &to_adapter(ibpd->device)->dev;
	u32 offset = iova % PVRDMA_PAGE_SIZE;
	u64 max_length = pvrdma_caps_max_mr_length(&dev->caps, offset);

	if (dmah || access & ~PVRDMA_USER_ACCESS)
		return -EOPNOTSUPP;

	if (length > max_length) {
		pvrdma_limit_report(dev, PVRDMA_LIMIT_REGION_SIZE,
				    "asked for %llu bytes, but the limit is %llu at page offset %u",
				    length, max_length, offset);
		return -EINVAL;
	}
	return !length || iova + length - 1 < iova ? -EINVAL : 0;
}

/* Builds the page directory for the MR's pinned memory, and the rest of what CREATE_MR needs. */
static int pvrdma_user_mr_describe(struct pvrdma_mr *mr, u64 iova, int access)
{
	struct pvrdma_memory *memory = &mr->object.memory;
	int err;

	if (!ib_umem_find_best_pgsz(memory->umems[0], PVRDMA_PAGE_SIZE, iova))
		return -EINVAL;
	err = pvrdma_memory_build_pdir(&mr->pd->object.adapter->dev, memory);
	if (err)
		return err;
	mr->params = (struct pvrdma_mr_params){
		.access = pvrdma_encode_access(access),
		.iova = iova,
		.length = memory->umems[0]->length,
		.pdir_dma = memory->buf.pdir.directory.dma,
		.npages = memory->buf.pdir.npages,
	};
	return 0;
}

/* The new MR owns @umem. If this fails, it releases @umem. */
static struct ib_mr *pvrdma_umem_register(struct ib_pd *ibpd, struct ib_umem *umem, u64 iova,
					  int access)
{
	struct pvrdma_mr *mr = pvrdma_mr_new(ibpd, 0);
	int err;

	if (!mr) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}
	mr->object.memory.umems[0] = umem;
	err = pvrdma_user_mr_describe(mr, iova, access);
	if (err) {
		err = pvrdma_object_errno(&mr->object, err);
		pvrdma_mr_free(mr);
		return ERR_PTR(err);
	}
	return pvrdma_mr_register(mr, &pvrdma_user_mr_type);
}

struct ib_mr *pvrdma_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata)
{
	struct ib_umem *umem;
	int err;

	err = ib_no_udata_io(udata) ?: pvrdma_user_mr_validate(ibpd, length, iova, access, dmah);
	if (err)
		return ERR_PTR(err);

	umem = pvrdma_memory_pin_region(ibpd->device, udata, start, length, access);
	if (IS_ERR(umem))
		return ERR_CAST(umem);

	return pvrdma_umem_register(ibpd, umem, iova, access);
}

struct ib_mr *pvrdma_reg_user_mr_dmabuf(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova,
					int fd, int access, struct ib_dmah *dmah,
					struct uverbs_attr_bundle *attrs)
{
	struct ib_umem_dmabuf *dmabuf;
	int err;

	err = pvrdma_user_mr_validate(ibpd, length, iova, access, dmah);
	if (err)
		return ERR_PTR(err);

	dmabuf = ib_umem_dmabuf_get_pinned(ibpd->device, offset, length, fd, access);
	if (IS_ERR(dmabuf))
		return ERR_CAST(dmabuf);

	return pvrdma_umem_register(ibpd, &dmabuf->umem, iova, access);
}

struct ib_mr *pvrdma_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_num_sg)
{
	struct pvrdma_dev *dev = &to_adapter(ibpd->device)->dev;
	struct pvrdma_mr *mr;
	struct ib_mr *ibmr;
	int err;

	if (type != IB_MR_TYPE_MEM_REG || !dev->caps.max_fast_reg_pages)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_num_sg || pvrdma_limit_check(dev, PVRDMA_LIMIT_FAST_REG_PAGES, max_num_sg,
					      dev->caps.max_fast_reg_pages))
		return ERR_PTR(-EINVAL);

	mr = pvrdma_mr_new(ibpd, max_num_sg);
	if (!mr)
		return ERR_PTR(pvrdma_ulp_errno(-ENOMEM));

	mr->params.flags = PVRDMA_MR_FLAG_FRMR;
	mr->params.npages = max_num_sg;
	err = pvrdma_pdir_alloc(dev, &mr->object.memory.buf.pdir, max_num_sg);
	if (err) {
		pvrdma_mr_free(mr);
		return ERR_PTR(pvrdma_ulp_errno(err));
	}
	ibmr = pvrdma_mr_register(mr, &pvrdma_fast_reg_mr_type);
	/* With a low byte of 0xff this MR's key would be mistaken for PVRDMA_DMA_LKEY in a post. */
	if (!IS_ERR(ibmr) && (ibmr->lkey | PVRDMA_KEY_VARIANT_MASK) == PVRDMA_DMA_LKEY) {
		pvrdma_dereg_mr(ibmr, NULL);
		return ERR_PTR(pvrdma_ulp_errno(-EPROTO));
	}
	return ibmr;
}

static int pvrdma_mr_add_page(struct ib_mr *ibmr, u64 addr)
{
	struct pvrdma_mr *mr = to_mr(ibmr);

	if (mr->nmapped == mr->params.npages)
		return -ENOMEM;

	mr->mapped[mr->nmapped++] = cpu_to_le64(addr);
	return 0;
}

int pvrdma_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents, unsigned int *offset)
{
	if (ibmr->page_size != PVRDMA_PAGE_SIZE)
		return -EINVAL;

	to_mr(ibmr)->nmapped = 0;
	return ib_sg_to_pages(ibmr, sg, nents, offset, pvrdma_mr_add_page);
}

int pvrdma_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct pvrdma_mr *mr = to_mr(ibmr);

	pvrdma_object_destroy(&mr->object);
	pvrdma_mr_free(mr);
	return 0;
}
