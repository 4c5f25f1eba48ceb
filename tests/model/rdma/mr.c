// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "mr.h"

/* A key is a prefix, the handle, and a byte that fast registration lets the consumer choose. */
#define KEY_HANDLE_SHIFT 8
#define KEY_CONSUMER_MASK 0xffU
#define KEY_PREFIX 0x10000000U
#define PHYSICAL_KEY_SCRAMBLE 0x06b3d500U
#define PHYSICAL_RKEY_PREFIX 0x80000000U

static uint32_t key_scramble(const struct device *dev)
{
	return dev->settings.physical_ids ? PHYSICAL_KEY_SCRAMBLE : 0;
}

static void assign_keys(struct device *dev, struct mr *mr)
{
	mr->lkey = (KEY_PREFIX | mr->object.handle << KEY_HANDLE_SHIFT | dev->generation++) ^
		   key_scramble(dev);
	mr->rkey = mr->lkey;
	if (dev->settings.physical_ids && !mr->flags)
		mr->rkey |= PHYSICAL_RKEY_PREFIX;
}

/* Only finds the candidate: the caller compares the key. */
static struct mr *find_by_key(const struct pd *pd, uint32_t key)
{
	const struct device *dev = pd->object.dev;
	uint32_t handle = ((key ^ key_scramble(dev)) >> KEY_HANDLE_SHIFT) % MAX_HANDLES;
	struct mr *mr = object_find(dev, OBJECT_MR, handle);

	return mr && mr->pd == pd ? mr : NULL;
}

static int load_user_region(struct device *dev, const struct pvrdma_cmd_create_mr *req,
			    struct pages *pages)
{
	if (!req->length || req->length > dev->settings.caps.max_mr_size)
		return complain(dev, "a region of %llu bytes", req->length);
	if (req->start + req->length - 1 < req->start)
		return complain(dev, "a region that wraps from %#llx", req->start);
	if (req->length > (uint64_t)req->nchunks * PVRDMA_PAGE_SIZE ||
	    req->nchunks != pages_for(req->start % PVRDMA_PAGE_SIZE + req->length))
		return complain(dev, "%u pages for %llu bytes at %#llx", req->nchunks, req->length,
				req->start);
	if (req->access_flags & ~ALL_ACCESS)
		quibble(dev, "a region with access flags %#x", req->access_flags);
	return pages_load(dev, pages, req->pdir_dma, req->nchunks);
}

static int check_kernel_region(struct device *dev, const struct pvrdma_cmd_create_mr *req,
			       const struct pd *pd)
{
	if (pd->context != KERNEL_CONTEXT || req->start || req->length || req->pdir_dma)
		return complain(dev, "a region with flags %#x has a user's PD or a range",
				req->flags);

	switch (req->flags) {
	case PVRDMA_MR_FLAG_DMA:
		if (req->nchunks || (req->access_flags & ~PVRDMA_ACCESS_LOCAL_WRITE))
			return complain(dev, "a DMA region of %u pages with access flags %#x",
					req->nchunks, req->access_flags);
		return 0;
	case PVRDMA_MR_FLAG_FRMR:
		if (req->nchunks > PVRDMA_MAX_FAST_REG_PAGES)
			return complain(dev, "fast registration of %u pages (U15)", req->nchunks);
		return dev->settings.caps.bmme_flags & PVRDMA_BMME_FLAG_FAST_REG_WR ? 0 : ENOTSUP;
	default:
		return complain(dev, "a region with flags %#x", req->flags);
	}
}

static void mr_release(struct object *object)
{
	struct mr *mr = container_of(object, struct mr, object);

	pages_free(&mr->mapped);
	mr->pd->object.users--;
}

int mr_create(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_create_mr *req = &cmd->req.create_mr;
	struct pd *pd = object_expect(dev, OBJECT_PD, req->pd_handle);
	struct pages pages = {};
	struct mr *mr;
	int err;

	if (!pd)
		return EINVAL;
	err = req->flags ? check_kernel_region(dev, req, pd) : load_user_region(dev, req, &pages);
	if (err)
		return err;
	mr = object_create(dev, OBJECT_MR, ANY_HANDLE, sizeof(*mr), &pages);
	if (!mr)
		return ENOMEM;

	mr->object.release = mr_release;
	mr->pd = pd;
	pd->object.users++;
	mr->flags = req->flags;
	mr->access = req->access_flags;
	mr->start = req->start;
	mr->length = req->length;
	mr->max_pages = req->nchunks;
	mr->valid = req->flags != PVRDMA_MR_FLAG_FRMR;
	assign_keys(dev, mr);

	cmd->resp.create_mr_resp.mr_handle = mr->object.handle;
	cmd->resp.create_mr_resp.lkey = mr->lkey;
	cmd->resp.create_mr_resp.rkey = mr->rkey;
	return 0;
}

static bool covers(const struct mr *mr, uint64_t address, uint32_t length)
{
	uint64_t offset = address - mr->start;

	if (mr->flags == PVRDMA_MR_FLAG_DMA)
		return ram_find(&mr->object.dev->function.ram, address, length);
	return offset < mr->length && length <= mr->length - offset;
}

const struct mr *mr_authorize(const struct pd *pd, uint32_t key, uint64_t address, uint32_t length,
			      uint32_t access)
{
	const struct mr *mr = find_by_key(pd, key);

	if (!mr || !mr->valid || key != (access & REMOTE_ACCESS ? mr->rkey : mr->lkey))
		return NULL;
	return (mr->access & access) == access && covers(mr, address, length) ? mr : NULL;
}

void *mr_at(const struct mr *mr, uint64_t address)
{
	uint64_t offset = address - mr->start + mr->start % PVRDMA_PAGE_SIZE;

	if (mr->flags == PVRDMA_MR_FLAG_DMA)
		return dma_at(mr->object.dev, address);
	return pages_at(mr->object.dev, mr->flags ? &mr->mapped : &mr->object.pages, offset);
}

/* A region that is still valid may be registered again, which some consumers rely on. */
bool mr_fast_register(const struct pd *pd, const struct pvrdma_sq_wqe_hdr *wqe)
{
	const typeof(wqe->wr.fast_reg) *req = &wqe->wr.fast_reg;
	struct mr *mr = find_by_key(pd, req->rkey);
	struct device *dev = pd->object.dev;

	if (!mr || mr->flags != PVRDMA_MR_FLAG_FRMR || (req->rkey ^ mr->rkey) & ~KEY_CONSUMER_MASK)
		return false;
	if (req->page_shift != PVRDMA_PAGE_SHIFT || req->page_list_len > mr->max_pages ||
	    req->page_list_len < pages_for(req->iova_start % PVRDMA_PAGE_SIZE + req->length)) {
		complain(dev, "fast registration of %u bytes in %u of %u pages, with shift %u",
			 req->length, req->page_list_len, mr->max_pages, req->page_shift);
		return false;
	}
	if (req->access_flags & ~ALL_ACCESS)
		quibble(dev, "fast registration with access flags %#x", req->access_flags);

	pages_free(&mr->mapped);
	mr->valid = !pages_load(dev, &mr->mapped, req->pl_pdir_dma, req->page_list_len);
	mr->lkey = req->rkey;
	mr->rkey = req->rkey;
	mr->access = req->access_flags;
	mr->start = req->iova_start;
	mr->length = req->length;
	return mr->valid;
}

/* A region that is not valid has no current key, so any of its keys will do. */
bool mr_invalidate(const struct pd *pd, uint32_t rkey)
{
	struct mr *mr = find_by_key(pd, rkey);

	if (!mr || mr->flags != PVRDMA_MR_FLAG_FRMR || (mr->valid && mr->rkey != rkey))
		return false;
	mr->valid = false;
	return true;
}
